import assert from "node:assert/strict";
import { afterEach, describe, it } from "mocha";
import { bash, edit, runPi, startPi, stopAllPi, write } from "../../support/pi.ts";
import { projectWith, timesSaid } from "./fixtures.ts";

const COMMIT = bash("git commit -am x");
const NUDGE = "No test has changed.";
const withRule = (rule) => projectWith({ rules: { rule: { level: "hard-block", message: NUDGE, ...rule } } });
const noCommit = { when: { runs: "git commit", wrote: "src" } };
const needsTest = { when: { finishes: true, wrote: "src" }, unless: { wrote: "test" } };
const errors = (pi) => pi.results.map(({ isError }) => isError);
const script = (code: string) => [
  [{ tool: "codemode", input: { code } }],
  { args: ["--tools", "codemode,write,bash"] },
];

describe("what the agent has done since the prompt", () => {
  afterEach(stopAllPi);

  it("takes in the earlier calls of the same reply", async () => {
    assert.deepEqual(errors(await runPi(withRule(noCommit), [[COMMIT, write("src/a"), COMMIT]])), [
      false,
      false,
      true,
    ]);
    const testFirst = withRule({ when: { writes: "src" }, unless: { wrote: "test" } });
    assert.deepEqual(errors(await runPi(testFirst, [[write("test/a"), write("src/a")]])), [false, false]);
  });

  it("lets no call excuse another while it may yet fail", async () => {
    const testFirst = withRule({ when: { writes: "src" }, unless: { wrote: "test" } });
    assert.deepEqual(errors(await runPi(testFirst, [[edit("test/none", "a", "b"), write("src/a")]])), [
      true,
      true,
    ]);
  });

  it("takes in the calls of a script, past the number that Pi records", async () => {
    const code = `for (let n = 0; n < 260; n++) await tools.bash({ command: "ls" });
      await tools.write({ path: "src/a", content: "" });
      await tools.bash({ command: "git commit -am x" });`;
    const pi = await runPi(withRule(noCommit), ...script(code));
    assert.deepEqual(
      pi.hits.map(({ outcome }) => outcome),
      ["blocked"],
    );
  });

  it("counts a command that failed only for the files that it changed", async () => {
    const pi = await startPi(withRule(needsTest).write("test/old", ""), { stubs: [] });
    await pi.prompt([write("src/a"), bash("false && echo > test/a")]);
    assert.equal(pi.hits.length, 1);
    await pi.prompt([write("src/a"), bash("echo > test/a && false")]);
    assert.equal(pi.hits.length, 1);
  });

  it("goes on past a steering message that comes as the agent stops", async () => {
    const pi = await startPi(withRule(noCommit));
    const run = pi.prompt([write("src/a"), { gate: "queued" }, "finished", COMMIT, "refused", COMMIT]);
    await pi.until(() => pi.requests.length === 2);
    await pi.send({ type: "follow_up", message: "Commit after all." });
    await pi.send({ type: "steer", message: "And commit." });
    pi.script.open("queued");
    assert.deepEqual(
      (await run).map(({ isError }) => isError),
      [false, true, false],
    );
  });

  it("starts anew at a follow-up that replaces a steering message", async () => {
    const pi = await startPi(withRule(noCommit));
    const run = pi.prompt([write("src/a"), { gate: "queued" }, "finished", COMMIT]);
    await pi.until(() => pi.requests.length === 2);
    for (const type of ["steer", "clear_queue", "follow_up"]) await pi.send({ type, message: "Commit." });
    pi.script.open("queued");
    assert.equal((await run)[1].isError, false);
  });

  it("goes on past a hook's follow-up, which is no prompt of the user's", async () => {
    const hook = `export default (pi) => pi.on("tool_result", ({ toolName }) => {
      if (toolName === "write") pi.sendUserMessage("Now commit.", { deliverAs: "followUp" });
    });`;
    const project = withRule(noCommit).write(".pi/extensions/auto-commit.ts", hook);
    assert.deepEqual(errors(await runPi(project, [write("src/a"), "finished", COMMIT])), [false, true]);
  });

  it("sends the agent back once for a prompt that is steered afterwards", async () => {
    const pi = await startPi(withRule(needsTest));
    const run = pi.prompt([write("src/a"), "finished", { gate: "steered" }, "none is needed"]);
    await pi.until(() => pi.requests.length === 3);
    await pi.send({ type: "steer", message: "Skip the test." });
    pi.script.open("steered");
    await run;
    assert.equal(timesSaid(pi.requests.at(-1), NUDGE), 1);
  });

  it("is read from the session for a rule that arrives in the middle of a run", async () => {
    const project = projectWith({ rules: {} });
    const pi = await startPi(project);
    const run = pi.prompt([write("src/a"), { gate: "ruled" }, COMMIT]);
    await pi.until(() => pi.requests.length === 2);
    project.withRules({ rules: { rule: { ...noCommit, level: "hard-block" } } });
    pi.script.open("ruled");
    assert.equal((await run)[1].isError, true);
  });
});
