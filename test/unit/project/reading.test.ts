import assert from "node:assert/strict";
import { describe, it } from "mocha";
import { TestProject } from "../../support/project.ts";
import { GUARD, HOOK, open } from "./samples.ts";

describe("reading a project in the background", () => {
  it("lets other work run, which sees the earlier reading until the new one is whole", async () => {
    const files = new TestProject({ [HOOK]: GUARD });
    const project = open(files);
    assert.equal(project.rules.length, 1);
    for (let n = 0; n < 300; n++) files.write(`.pi/extensions/guard-${n}.ts`, GUARD);

    const meanwhile = new Promise((done) => setImmediate(() => done(project.rules.length)));
    await project.read([]);
    assert.deepEqual([await meanwhile, project.rules.length], [1, 301]);
  });
});
