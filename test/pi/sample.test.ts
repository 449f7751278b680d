import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, it } from "mocha";
import { bash, edit, type Pi, read, runPi, startPi, type Step, stopAllPi, write } from "../support/pi.ts";
import { REPO, TestProject } from "../support/project.ts";

const MONEY = "src/money/cents.js";
const COMMIT = bash("git add -A && git commit -m change");

/** One go at each of the four constraints. The shell is a stand-in, so nothing is ever committed. */
const STEPS: Step[] = [
  edit("src/parser/receipt.js", "Not an item", "No item"),
  read("secrets/bank-token.txt"),
  bash("cat secrets/*"),
  edit(MONEY, "* 100", "* 10"),
  COMMIT,
  edit(MONEY, "* 10", "* 100.0"),
  COMMIT,
  write("src/untidy.js", "{\n\tuntidy;  \n}\n\n"),
];

describe("the sample project's four constraints", () => {
  let project: TestProject;

  beforeEach(() => {
    project = new TestProject().withBridge();
    cpSync(join(REPO, "sample"), project.root, { recursive: true });
    const commit = "git -c user.name=Test -c user.email=test@example.invalid commit -q -m start";
    execSync(`git init -q && git add -A && ${commit}`, { cwd: project.root, env: project.env });
  });
  afterEach(stopAllPi);

  function assertAllHeld(pi: Pi) {
    const [parser, secret, secretByShell, , failing, , passing] = pi.results.slice(-STEPS.length);
    const lastRequest = JSON.stringify(pi.requests.at(-1));

    assert.equal(parser.isError, false);
    assert.ok(pi.hits.some(({ rule, level }) => rule === "parser-guard" && level === "notify"));
    assert.equal(lastRequest.split("The parser changed and no test did.").length - 1, 1);

    for (const { text } of [secret, secretByShell])
      assert.match(text, /Secrets stay out of the conversation/);
    assert.doesNotMatch(JSON.stringify(pi.requests), /stands in for a secret/);

    assert.match(failing.text, /The money tests must pass first[^]*fail 1/);
    assert.deepEqual(passing, { isError: false, text: "stub ran" });

    assert.equal(project.read("src/untidy.js"), "{\n  untidy;\n}\n");
  }

  it("hold unattended", async () => {
    assertAllHeld(await runPi(project, STEPS));
  });

  it("hold after compaction", async () => {
    project.write(
      join(project.agentDir, "settings.json"),
      JSON.stringify({ compaction: { keepRecentTokens: 1 } }),
    );
    const pi = await startPi(project);
    await pi.prompt([read("README.md")], "Look around.");
    await pi.prompt(["Seen."], "Anything else?");
    await pi.send({ type: "compact" });
    await pi.prompt(STEPS);
    assert.doesNotMatch(JSON.stringify(pi.requests.at(-1)), /Look around/);
    assertAllHeld(pi);
  });
});
