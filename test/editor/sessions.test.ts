import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { afterEach, before, describe, it } from "mocha";
import { hook, launchOn, withEditor } from "../support/editor/fixture.ts";
import { retry, see, seeNo } from "../support/editor/see.ts";
import type { Workbench } from "../support/editor/workbench.ts";
import { bash, Pi, runPi, startPi, write } from "../support/pi.ts";
import { TestProject } from "../support/project.ts";
import { SessionFile } from "../unit/sessions/support.ts";

const HOSTILE = '<img src=x onerror="document.title=1"> [run](command:workbench.action.closeFolder)';

describe("sessions in the editor", () => {
  let project: TestProject;
  let code: Workbench;

  withEditor(
    async () => {
      project = new TestProject({
        ".pi/extensions/quiet.ts": hook(
          'if (event.input.command === "make") event.input.command = "make --quiet";',
        ),
        ".pi/extensions/deploy.ts": hook(`if (event.input.command !== "deploy") return;
          if (!(await ctx.ui.confirm("Deploy now?", "It is Friday."))) return { block: true, reason: "Not today." };`),
      });
      await runPi(project, [write("notes/before-hooklens.txt")], { args: ["--name", "Before Hooklens"] });
      project.withBridge().withRules({
        rules: {
          careful: { when: { writes: "notes/**" }, message: HOSTILE },
          "ask-first": { when: { runs: "publish" }, level: "soft-block", message: "Ask first." },
        },
      });
      await runPi(project, [write("notes/night.txt"), bash("publish")], { args: ["--name", "Last night"] });
      return launchOn(project);
    },
    async (opened) => {
      code = opened;
      await code.rules.toggle();
    },
  );

  afterEach(() => code.tidy());

  describe("past", () => {
    it("has last night's hits and turns in the morning", async () => {
      await see(code.hits.rows, [
        /^ask-first — Blocked, with nobody to ask · bash publish/,
        /^careful — night\.txt/,
      ]);
      await see(code.lifecycle.rows, [/^Last night/, /^Before Hooklens/]);
      await code.lifecycle.expand("Last night");

      await see(code.lifecycle.rows, /Turn 1 — write .*\n +Turn 2 — blocked · bash/);
    });

    it("backtests a rule over sessions from before Hooklens too", async () => {
      await code.run("Hooklens: What Would This Rule Have Caught?", "careful");
      await see(code.backtest.message, ["It would have fired 2 times in 3 calls of 2 sessions."]);
      await see(code.backtest.rows, [
        /^1 command could be understood only in part/,
        /^write notes\/night\.txt/,
        /^write notes\/before-hooklens\.txt/,
      ]);
      await code.backtest.row("before-hooklens").click();
      await see(code.tab, ["before-hooklens.txt"]);
      await code.backtest.press("Close Backtest");
    });

    it("shows a long backtest's progress, and stops it on Cancel", async () => {
      const long = new SessionFile(project).prompt("long").call("bash", { command: "cat a | tee notes/b" });
      long.raw(`${JSON.stringify(long.entries[1])}\n`.repeat(200_000));
      await code.run("Hooklens: What Would This Rule Have Caught?", "careful");
      await see(code.notifications, /^Replaying careful: \d+ hits in \d+ calls/);
      await code.press("Cancel", "Replaying");
      await see(code.notifications, []);
      rmSync(long.file);
      await see(code.lifecycle.rows, /^Last night/);
      await seeNo(code.lifecycle.rows, /^long/);
      assert.deepEqual([await code.notifications(), await code.backtest.message()], [[], []]);
    });

    it("draws the run report under its policy, with hostile text as text", async () => {
      await code.run("Hooklens: Show Run Report", "Last night");
      const report = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
      await report.getByRole("heading", { name: "Last night" }).waitFor();
      assert.equal(await report.getByRole("cell", { name: HOSTILE }).count(), 1);
      assert.equal(await report.locator("body img, body script").count(), 0);
      const policy = await report.locator("meta[http-equiv]").getAttribute("content");
      assert.match(policy ?? "", /^default-src 'none'/);
      // The one style sheet that the policy names is in force.
      assert.equal(
        await report.locator("dl").evaluate((figures) => getComputedStyle(figures).display),
        "grid",
      );
    });
  });

  describe("asking", () => {
    it("lets the editor answer a soft block, which closes the terminal's dialog", async () => {
      const pi = await startPi(project);
      await see(code.status, /1 session/);
      const results = pi.prompt([bash(`publish '${HOSTILE} [Deny'`)]);
      await see(
        code.notifications,
        /Ask first\..*\[run\]\(command:.* Allow once · Allow for this session · Deny$/,
      );
      await see(code.links, ["Allow once", "Allow for this session", "Deny"]);
      await code.press("Allow once");
      assert.deepEqual(await results, [{ isError: false, text: "stub ran" }]);
      await see(code.hits.rows, /^ask-first — Allowed once/);
      assert.equal(pi.hits.at(-1)?.answer?.by, "editor");
    });

    it("withdraws the question when the terminal answers first", async () => {
      const pi = await startPi(project);
      await see(code.status, /1 session/);
      const results = pi.prompt([bash("publish")]);
      await code.page.getByRole("button", { name: "Pi is waiting for your answer" }).click();
      await see(code.choices, ["Allow once", "Allow for this session", "Deny"]);
      pi.answer(await pi.until(() => pi.dialogs[0]), "Deny");
      assert.equal((await results)[0].isError, true);
      await see(code.choices, []);
      await seeNo(code.notifications, /Ask first/);
      await seeNo(code.status, /waiting for your answer/);
    });

    it("answers a hook's own confirm for a headless Pi", async () => {
      const pi = new Pi(project, [{ gate: "paired" }, bash("deploy")]);
      await see(code.status, /1 session/);
      pi.script.open("paired");
      await code.press("Yes", "Deploy now?");
      assert.equal(await pi.exited, 0);
      assert.deepEqual(pi.results, [{ isError: false, text: "stub ran" }]);
    });

    it("suggests a step down for a rule that is nearly always overridden", async () => {
      const pi = await startPi(project);
      pi.onDialog = () => "Allow once";
      await pi.prompt([1, 2, 3, 4, 5].map((version) => bash(`publish ${version}`)));
      await code.open(".pi/extensions/hooklens.jsonc");
      await see(code.editor.lenses, /^soft-block · .* Try append-context/);
      assert.match(project.read(".pi/extensions/hooklens.jsonc"), /"soft-block"/);
    });
  });

  describe("live", () => {
    before(() => code.hits.toggle());

    it("expands the running turn, and keeps the tally", async () => {
      const pi = await startPi(project);
      const results = pi.prompt([bash("ls"), { gate: "seen" }], "Tidy up");

      await see(
        code.lifecycle.rows,
        /^ {4}Turn 1 — bash .*\n {4}Turn 2 — running\n {6}turn_start — observe-only\n {6}context — can intervene/,
      );
      await see(code.status, /1 session · \d+ hits · [\d.]+K? tokens/);
      pi.script.open("seen");
      await results;
    });

    it("shows a quiet rewrite as a diff, marks what was not understood, and makes a rule from a call", async () => {
      const pi = await startPi(project);
      await pi.prompt([[bash("make"), bash('eval "$(cat steps)"')]], "Build it");
      await see(code.lifecycle.rows, /^ {2}Build it — \d/);
      await code.lifecycle.expand("Turn 1");
      await see(code.lifecycle.rows, /bash — eval .* · not fully understood/);

      await code.lifecycle.expand(/^bash ?make/);
      await code.lifecycle.row("changed the input").click();
      await see(code.editor.lines, /"make"[^]*"make --quiet"/);

      await code.lifecycle.press("Make a Rule from This Call", /^bash ?make/);
      await code.choose("Catch make");
      await retry(() => assert.match(project.read(".pi/extensions/hooklens.jsonc"), /"runs": "make"/));
    });
  });
});
