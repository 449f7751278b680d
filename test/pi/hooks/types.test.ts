import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "mocha";
import { LEVELS } from "../../../pi-bridge/levels.ts";
import { REPO, TestProject } from "../../support/project.ts";
import { SHAPES } from "../../unit/hooks/shapes.ts";
import { EXAMPLES, FIXTURES, Workbench } from "../../unit/hooks/workbench.ts";

describe("rewritten hooks", () => {
  it("pass a strict type check against Pi's types, with every rule at every level", () => {
    const project = new TestProject({ "package.json": '{ "type": "module" }' });
    symlinkSync(join(REPO, "node_modules"), project.path("node_modules"), "junction");
    for (const level of LEVELS) {
      const bench = new Workbench()
        .withCopy(join(EXAMPLES, "protected-paths.ts"))
        .withCopy(join(EXAMPLES, "plan-mode"));
      for (const [name, { files }] of Object.entries(SHAPES)) bench.withHook(name, files);
      for (const file of readdirSync(FIXTURES)) bench.withCopy(join(FIXTURES, file));
      for (const { name, levels } of bench.rules) if (levels.includes(level)) bench.move(name, level);
      symlinkSync(bench.extensions(), project.path(level), "junction");
    }
    const compilerOptions = {
      strict: true,
      noEmit: true,
      module: "nodenext",
      types: ["node"],
      allowImportingTsExtensions: true,
      preserveSymlinks: true,
      skipLibCheck: true,
    };
    project.write("tsconfig.json", JSON.stringify({ compilerOptions, include: LEVELS }));

    const tsc = join(REPO, "node_modules/typescript/bin/tsc");
    const { stdout, status } = spawnSync(process.execPath, [tsc, "--listFiles"], {
      cwd: project.root,
      encoding: "utf8",
    });
    assert.deepEqual(stdout.match(/^.*error TS.*$/gm), null);
    assert.equal(status, 0);
    assert.match(stdout, /soft-block\/named-handler\/index\.ts/);
  });
});
