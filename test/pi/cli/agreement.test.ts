import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { hooklens } from "../../support/cli.ts";
import { runPi, startPi, stopAllPi, write } from "../../support/pi.ts";
import { TestProject } from "../../support/project.ts";
import { GUARD, HOOK, wall } from "../../unit/project/samples.ts";

describe("what the command line says, against what Pi did", () => {
  afterEach(stopAllPi);

  it("backtests follow-ups and calls that never ran as the bridge judged them", async () => {
    const rules = {
      untested: { when: { finishes: true, wrote: "src/**" }, unless: { wrote: "test/**" } },
      unchecked: { when: { finishes: true }, unless: { used: "run_checks" } },
    };
    const files = new TestProject().withBridge().withRules({ rules });
    const pi = await startPi(files);
    const followUp = async (gate: string, first: string, second: string) => {
      const asked = pi.requests.length;
      const missingTool = { tool: "run_checks", input: {} };
      const run = pi.prompt([{ gate }, write(first), "done", write(second), missingTool, "done too"]);
      await pi.until(() => pi.requests.length > asked);
      await pi.send({ type: "follow_up", message: "And then this." });
      pi.script.open(gate);
      await run;
    };
    await followUp("excused", "src/a.ts", "test/a.ts");
    await followUp("not-excused", "test/b.ts", "src/b.ts");
    await pi.stop();

    for (const [name, count] of Object.entries({ untested: 1, unchecked: 2 })) {
      const { hits } = (await hooklens(files, `backtest ${name} --json`)).json;
      assert.deepEqual(
        [pi.hits.filter(({ rule }) => rule === name).length, hits.length],
        [count, count],
        name,
      );
    }
  });

  it("notes undecided trust for just as long as print mode skips the rules", async () => {
    const files = new TestProject().withBridge().withRules({ rules: { wall } });
    const outcome = async () => {
      const { results } = await runPi(files, [write("dist/a.js"), "done"], { approve: false });
      return [results[0].isError, (await hooklens(files, "doctor --json")).json.map(({ code }) => code)];
    };
    assert.deepEqual(await outcome(), [false, ["trust-undecided"]]);
    files.write(join(files.agentDir, "trust.json"), JSON.stringify({ [files.root]: true }));
    assert.deepEqual(await outcome(), [true, []]);
  });

  it("reaches a session whose project and agent directory are links", async () => {
    const files = new TestProject();
    for (const folder of ["root", "agentDir"] as const) {
      symlinkSync(files[folder], `${files[folder]}-link`, "junction");
      files[folder] += "-link";
    }
    files.write(HOOK, GUARD).withBridge("personal").withRules({ rules: { wall } }, "personal");
    files.write(join(files.extensions("personal"), "mine.ts"), GUARD.replace("src/parser/", "lib/"));
    const pi = await startPi(files);
    await pi.until(() => pi.footer);
    for (const name of ["parser-guard", "mine"])
      assert.equal((await hooklens(files, `level ${name} hard-block`)).stderr, "");
    const results = await pi.prompt([
      write("src/parser/a.ts"),
      write("lib/a.ts"),
      write("dist/a.js"),
      "done",
    ]);
    assert.deepEqual(
      results.map(({ isError }) => isError),
      [true, true, true],
    );
    const states = (await hooklens(files, "list --json")).json.map(({ state }) => state);
    assert.deepEqual(new Set(states), new Set(["live in 1 session"]));
    assert.deepEqual((await hooklens(files, "doctor --json")).json, []);
    assert.equal((await hooklens(files, "backtest wall --json")).json.hits.length, 1);
  });
});
