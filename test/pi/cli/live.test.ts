import assert from "node:assert/strict";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { reverse } from "../../../src/authoring/change.ts";
import { hooklens } from "../../support/cli.ts";
import { runPi, startPi, stopAllPi, write } from "../../support/pi.ts";
import { eventually, TestProject } from "../../support/project.ts";
import { GUARD, HOOK, open, wall } from "../../unit/project/samples.ts";

const onPosix = process.platform === "win32" ? it.skip : it;
const guarded = () => new TestProject({ [HOOK]: GUARD, "src/app.ts": "" }).withBridge();

async function isBlocked(pi, path = "src/parser/lexer.ts") {
  const [result] = await pi.prompt([write(path), "done"]);
  return result.isError;
}

/** Starts Pi, and waits until it has announced itself. */
async function startPaired(files: TestProject, options = {}) {
  const pi = await startPi(files, options);
  await pi.until(() => pi.footer);
  return pi;
}

async function stateOf(files: TestProject, name: string) {
  return (await hooklens(files, "list --json")).json.find((rule) => rule.name === name)?.state;
}

describe("the command line beside a running Pi", () => {
  afterEach(stopAllPi);

  it("has a hook's new level in force in every session when it returns", async () => {
    const files = guarded();
    const sessions = [await startPaired(files), await startPaired(files)];
    assert.equal(await stateOf(files, "parser-guard"), "live in 2 sessions");
    for (const [level, blocked] of [
      ["hard-block", true],
      ["off", false],
      ["hard-block", true],
    ] as const) {
      const { code, stderr } = await hooklens(files, `level parser-guard ${level}`);
      assert.deepEqual([code, stderr], [0, ""]);
      for (const pi of sessions) assert.equal(await isBlocked(pi), blocked, level);
    }
    assert.equal(await stateOf(files, "parser-guard"), "live in 2 sessions");
  });

  it("takes an undo to the session too", async () => {
    const files = guarded();
    const pi = await startPaired(files);
    const project = open(files);
    const change = project.planLevel(project.find("parser-guard"), "hard-block");
    assert.deepEqual(await project.apply(change), []);
    assert.equal(await isBlocked(pi), true);
    assert.deepEqual(await project.apply(reverse(change)), []);
    assert.equal(await isBlocked(pi), false);
  });

  it("takes a personal change to another project's session", async () => {
    const files = new TestProject({ "../other/.git/HEAD": "" }).withBridge("personal");
    files.write(join(files.extensions("personal"), "parser-guard.ts"), GUARD);
    const pi = await startPaired(files, { cwd: files.path("../other") });
    await hooklens(files, "level parser-guard hard-block");
    assert.equal(await isBlocked(pi), true);
  });

  it("lists and moves a hook that was loaded with -e", async () => {
    const files = new TestProject({ "tools/extra.ts": GUARD }).withBridge();
    const pi = await startPaired(files, { args: ["-e", "tools/extra.ts"] });
    assert.equal(await stateOf(files, "extra"), "live in 1 session");
    await hooklens(files, "level extra hard-block");
    assert.equal(await isBlocked(pi), true);
  });

  it("says that a hook edited by hand waits for a reload", async () => {
    const files = guarded();
    await startPaired(files);
    files.write(HOOK, GUARD.replace("src/parser/", "src/lexer/"));
    assert.equal(await stateOf(files, "parser-guard"), "pending a reload");
    assert.match((await hooklens(files, "level parser-guard hard-block")).stderr, /waits for a reload/);
  });

  onPosix("writes the change, and says so, when a session is frozen; asking again reaches it", async () => {
    const files = guarded();
    const pi = await startPaired(files);
    pi.child.kill("SIGSTOP");
    const { code, stderr } = await hooklens(files, "level parser-guard hard-block");
    pi.child.kill("SIGCONT");
    assert.equal(code, 0);
    assert.match(stderr, /did not answer/);
    assert.equal(await stateOf(files, "parser-guard"), "pending a reload");
    await hooklens(files, "level parser-guard hard-block");
    assert.equal(await isBlocked(pi), true);
  });

  it("tells why a session in a subfolder, or one without trust, runs no project rule", async () => {
    const files = guarded().withBridge("personal").withRules({ rules: { wall } });
    const codes = async () => (await hooklens(files, "doctor --json")).json.map(({ code }) => code);
    const below = await startPaired(files, { cwd: files.path("src") });
    assert.deepEqual(await codes(), ["subfolder"]);
    assert.equal(await stateOf(files, "parser-guard"), "not running: Pi was started in a subfolder");
    assert.equal(await stateOf(files, "wall"), "live in 1 session");
    await below.stop();

    await startPaired(files, { approve: false });
    await eventually(async () => (await codes()).join() === "untrusted");
    assert.equal(await stateOf(files, "wall"), "not running: Pi does not trust this project");
  });

  it("moves a hook to the personal scope, where it holds with no trust and no bridge", async () => {
    const files = new TestProject({ [HOOK]: GUARD });
    await hooklens(files, "level parser-guard hard-block");
    const project = open(files);
    await project.apply(project.planMove(project.find("parser-guard"), "personal"));
    const pi = await runPi(files, [write("src/parser/a.ts"), "done"], { approve: false });
    assert.equal(pi.results[0].isError, true);
  });

  it("goes from an empty project to a backtested wall, and back to no bridge", async () => {
    const files = new TestProject();
    await runPi(files, [write("dist/a.js"), write("src/a.js"), "done"]);
    await hooklens(files, "new generated-folder");
    const { json } = await hooklens(files, "backtest generated-folder --json");
    assert.deepEqual([json.calls, json.hits.map(({ summary }) => summary)], [2, ["dist/a.js"]]);
    await hooklens(files, "level generated-folder hard-block");
    assert.equal((await runPi(files, [write("dist/b.js"), "done"])).results[0].isError, true);
    await hooklens(files, "remove");
    assert.equal((await runPi(files, [write("dist/b.js"), "done"])).results[0].isError, false);
  });
});
