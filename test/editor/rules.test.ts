import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { hook, launchOn, withEditor } from "../support/editor/fixture.ts";
import { retry, see, seeNo } from "../support/editor/see.ts";
import type { Workbench } from "../support/editor/workbench.ts";
import { startPi, write } from "../support/pi.ts";
import { REPO, TestProject } from "../support/project.ts";

const RULES = ".pi/extensions/hooklens.jsonc";
const NUDGE = ".pi/extensions/nudge.ts";
const NUDGE_SOURCE = hook(`if (event.input.path !== "price.txt") return;
  ctx.ui.notify("Mind the prices.", "warning");`);

describe("changing rules in the editor", () => {
  let project: TestProject;
  let code: Workbench;

  const reset = () =>
    project.write(NUDGE, NUDGE_SOURCE).withRules({
      rules: { wall: { when: { writes: "vault/**" }, level: "soft-block", message: "Keep out." } },
    });

  withEditor(
    () => {
      project = new TestProject({ "data/keep.txt": "" }).withBridge();
      return launchOn(reset());
    },
    async (opened) => {
      code = opened;
      await code.lifecycle.toggle();
    },
  );

  afterEach(async () => {
    await code.tidy();
    await code.showHooklens();
    rmSync(reset().path(".pi/extensions/extra.ts"), { force: true });
    await see(code.rules.rows, [/^wall — soft-block/, /^nudge — notify/, /^self-guard/]);
  });

  it("raises and lowers a hook from its row, in force at once, and restores its bytes", async () => {
    const pi = await startPi(project);
    await see(code.rules.rows, /^nudge — notify · no hits · project · live in 1 session/);
    await code.rules.press("Raise Level", "nudge");
    await see(code.rules.rows, /^nudge — append-context .* live in 1 session/);
    await pi.prompt([write("price.txt")]);
    assert.match(JSON.stringify(pi.requests.at(-1)), /Mind the prices/);

    await code.rules.press("Lower Level", "nudge");
    await see(code.rules.rows, /^nudge — notify · 1 hit, just now/);
    assert.equal(project.read(NUDGE), NUDGE_SOURCE);
  });

  it("switches a rule off with its checkbox, and back on at the level that it had", async () => {
    await code.rules.row("wall").getByRole("checkbox").click();
    await see(code.rules.rows, /^wall — off/);
    assert.match(project.read(RULES), /"level": "off"/);
    await code.run("Hooklens: Toggle Rule", "wall");
    await see(code.rules.rows, /^wall — soft-block/);
  });

  it("takes two quick clicks one after the other", async () => {
    await code.rules.row("wall").hover();
    await code.rules.row("wall").getByRole("button", { name: "Lower Level" }).dblclick();
    await see(code.rules.rows, /^wall — notify/);
  });

  it("reports a change with Show Diff and Undo", async () => {
    await code.run("Hooklens: Escalate to Hard Block", "nudge");
    await code.press("Show Diff", "nudge from notify to hard-block");
    await see(code.editor.lines, /return \{ block: true, reason: "Mind the prices\." \}/);
    await code.run("Hooklens: Undo Last Rule Change");
    await see(code.notifications, /^Undone: /);
    assert.equal(project.read(NUDGE), NUDGE_SOURCE);

    await code.run("Hooklens: Set Rule Level", "wall", "hard-block");
    await code.press("Undo", "wall from soft-block to hard-block");
    await retry(() => assert.match(project.read(RULES), /"soft-block"/));
  });

  it("keeps unsaved changes: it writes nothing until they are saved", async () => {
    await code.open(NUDGE);
    await code.page.keyboard.type("/* Not saved yet. */ ");
    await code.run("Hooklens: Escalate to Hard Block", "nudge");
    await see(code.dialog, /nudge\.ts has unsaved changes/);
    await code.confirm("Cancel");
    assert.equal(project.read(NUDGE), NUDGE_SOURCE);

    await code.run("Hooklens: Escalate to Hard Block", "nudge");
    await code.confirm("Save and Continue");
    await retry(() => assert.match(project.read(NUDGE), /Not saved yet[^]*block: true/));
    await see(code.editor.lenses, /^hard-block · /);
  });

  it("refuses to undo over an edit made since", async () => {
    await code.run("Hooklens: Escalate to Hard Block", "nudge");
    await see(code.rules.rows, /^nudge — hard-block/);
    project.write(NUDGE, `${project.read(NUDGE)}// Added since.\n`);
    await code.run("Hooklens: Undo Last Rule Change");
    await see(code.notifications, /has changed since it was read/);
    assert.match(project.read(NUDGE), /block: true[^]*Added since/);
  });

  it("asks first when other rules would move too", async () => {
    const table = readFileSync(join(REPO, "test/fixtures/hook-shapes/09-table-shared-return.ts"), "utf8");
    project.write(".pi/extensions/extra.ts", table);
    await see(code.rules.rows, /^extra/);
    await code.rules.press("Lower Level", "extra");
    await see(code.dialog, /This also moves extra/);
    await code.confirm("Cancel");
    assert.equal(project.read(".pi/extensions/extra.ts"), table);
  });

  it("shows a hand edit as pending, until Reload Pi", async () => {
    const pi = await startPi(project);
    await see(code.rules.rows, /^nudge .* live in 1 session/);
    project.write(NUDGE, NUDGE_SOURCE.replace("price.txt", "cost.txt"));
    await see(code.rules.rows, /^nudge — pending a reload/);
    await code.rules.press("Reload Pi", "nudge");
    await see(code.rules.rows, /^nudge — notify .* live in 1 session/);
    await pi.prompt([write("cost.txt")]);
    assert.ok(pi.notices.includes("Mind the prices."));
  });

  it("puts a level in force that a session has missed, when it is set again", async () => {
    await startPi(project);
    await see(code.rules.rows, /^nudge .* live in 1 session/);
    const blocking = 'return { block: true, reason: "Mind the prices." };';
    project.write(NUDGE, NUDGE_SOURCE.replace(/ctx\.ui\.notify.*/, blocking));
    await see(code.rules.rows, /^nudge — pending a reload/);
    await code.run("Hooklens: Set Rule Level", "nudge", "hard-block");
    await see(code.rules.rows, /^nudge — hard-block .* live in 1 session/);
  });

  it("finds a mistake in a hook, saved or not, and mends it with a quick fix", async () => {
    project.write(
      ".pi/extensions/extra.ts",
      hook('ctx.ui.notify("Started.", "warning");', "execution_start"),
    );
    await see(code.rules.rows, /execution_start/);
    await code.open(".pi/extensions/extra.ts");
    await code.page.keyboard.type("\n\n");
    await code.run("View: Focus Problems (Errors, Warnings, Infos)");
    await see(code.problems, /execution_start.* at line 4 /);
    await code.editor.goTo("execution_start");
    await code.editor.quickFix("tool_execution_start");
    await code.page.keyboard.press("ControlOrMeta+S");
    await retry(() =>
      assert.match(project.read(".pi/extensions/extra.ts"), /pi\.on\("tool_execution_start"/),
    );
    await seeNo(code.problems, /execution_start/);
  });

  it("keeps an invalid rule in the list, with the reason and no checkbox", async () => {
    project.write(RULES, project.read(RULES).replace("soft-block", "sort-block"));
    await see(code.rules.rows, /^wall — not running/);
    await see(code.rules.rows, /^nudge — notify/);
    assert.equal(
      await code.rules
        .row(/^wall ?not running/)
        .getByRole("checkbox")
        .count(),
      0,
    );
  });

  it("completes keys in the rules file from its schema, and offers a backtest of what was typed", async () => {
    await code.open(RULES);
    await see(code.editor.lenses, /^soft-block/);
    await code.editor.goTo('"writes"');
    await retry(async () => {
      await code.page.keyboard.press("Escape");
      await code.page.keyboard.press("Control+Space");
      await code.page.locator(".suggest-widget").getByText("uncommitted").waitFor({ timeout: 3000 });
    });
    await code.page.keyboard.press("Escape");
    await code.page.keyboard.insertText('"tool": "edit",');
    await code.page.keyboard.press("ControlOrMeta+S");
    await see(code.notifications, /What would wall have caught/);
  });

  it("makes a rule from a preset, and tests calls against it", async () => {
    await code.run("Hooklens: New Rule", "Catch a force push");
    await see(code.rules.rows, /^force-push — notify/);
    await see(code.tab, ["hooklens.jsonc"]);
    await code.run("Hooklens: Test a Call");
    await code.type("sudo git push origin main -f");
    await see(code.choices, [/^force-push ?notify · /]);
    await code.type('git commit -m "no git push --force"');
    await see(code.choices, [/^No declared rule would fire/]);
    await code.type("write vault/a.txt");
    await see(code.choices, [/^wall ?soft-block/]);
  });

  it("guards a folder from the Explorer", async () => {
    await code.run("View: Show Explorer");
    await code.menu(code.page.getByRole("treeitem", { name: "data" }), "Guard This File or Folder");
    await code.choose("Catch changes to data");
    await retry(() => assert.match(project.read(RULES), /"writes": "data\/\*\*"/));
  });

  it("moves a hook to the personal folder and back, and adds its message to AGENTS.md", async () => {
    await code.menu(code.rules.row("nudge"), "Move to Personal");
    await see(code.rules.rows, /^nudge — .* personal/);
    assert.ok(existsSync(join(project.extensions("personal"), "nudge.ts")));
    await code.run("Hooklens: Move to Project", "nudge");
    await see(code.rules.rows, /^nudge — .* project/);
    assert.equal(project.read(NUDGE), NUDGE_SOURCE);

    await code.run("Hooklens: Add to AGENTS.md", "nudge");
    await retry(() => assert.match(project.read("AGENTS.md"), /Mind the prices\./));
  });
});
