import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { afterEach, describe, it } from "mocha";
import { launchOn, withEditor } from "../support/editor/fixture.ts";
import { see, seeNo } from "../support/editor/see.ts";
import type { Workbench } from "../support/editor/workbench.ts";
import { bash, edit, runPi, startPi, write } from "../support/pi.ts";
import { TestProject } from "../support/project.ts";

const LINES = "alpha\nbeta\ngamma\ndelta\n";
const HOSTILE =
  "[run](command:workbench.action.closeFolder) $(bug) <b>bold</b> **stars** https://example.invalid";

describe("hits in the editor", () => {
  let project: TestProject;
  let code: Workbench;

  withEditor(
    () => {
      project = new TestProject().withBridge().withRules({
        rules: {
          careful: { when: { writes: "notes/**" }, message: "Careful." },
          wall: { when: { writes: "vault/**" }, level: "hard-block", message: "Keep out." },
          "no-force": { when: { runs: "git push --force" }, level: "hard-block", message: "Push gently." },
          hostile: { when: { writes: "hostile.txt" }, message: HOSTILE },
        },
      });
      for (const name of ["follow", "typed", "hover", "fix", "twice", "before", "plain", "racing"])
        project.write(`notes/${name}.txt`, LINES);
      return launchOn(project.write("vault/ledger.txt", LINES).write("hostile.txt", LINES));
    },
    (opened) => (code = opened),
  );

  afterEach(async () => {
    await code.run("Hooklens: Clear Hits");
    await see(code.hits.message, /No hits to show/);
    await code.tidy();
  });

  it("marks each changed place, and follows the agent's later edits", async () => {
    await code.open("notes/follow.txt");
    const edits = [
      { oldText: "beta", newText: "one\ntwo" },
      { oldText: "delta", newText: "three" },
    ];
    await runPi(project, [{ tool: "edit", input: { path: "notes/follow.txt", edits } }]);
    await see(code.editor.marks, ["one ⟵ Careful.", "three ⟵ Careful."]);
    await see(code.editor.squiggled, ["one", "three"]);

    project.write("notes/follow.txt", `new first line\n${project.read("notes/follow.txt")}new last line\n`);
    await see(code.editor.lines, /new first line/);
    await see(code.editor.marks, ["one ⟵ Careful.", "three ⟵ Careful."]);
    // A reload slides the squiggles, also where the marks stay on their lines.
    project.write("notes/follow.txt", project.read("notes/follow.txt").replace(/(first|last) line/g, "line"));
    await seeNo(code.editor.lines, /first line/);
    await see(code.editor.squiggled, ["one", "three"]);
  });

  it("stays on its line while the user types above it and in it", async () => {
    await runPi(project, [edit("notes/typed.txt", "gamma", "changed")]);
    await code.hits.row("careful").click();
    await see(code.editor.cursor, /^Ln 3,/);
    await see(code.editor.lenses, /^careful/);
    await code.editor.goTo("alpha");
    await code.page.keyboard.type("changed\n\n");
    await code.editor.goTo("beta");
    await code.page.keyboard.press("ArrowDown");
    await code.page.keyboard.type("much ");
    await see(code.editor.marks, ["much changed ⟵ Careful."]);
    await code.run("File: Revert File");
  });

  it("marks the lines that a blocked call would have changed", async () => {
    await code.open("vault/ledger.txt");
    await runPi(project, [edit("vault/ledger.txt", "gamma", "changed")]);
    await see(code.editor.marks, ["gamma ⟵ Blocked: Keep out."]);
    await see(code.editor.gutter, ["hard-block"]);
    await see(code.editor.lenses, ["wall | Change level | Dismiss"]);
  });

  it("gives the rule, the call and the reason in a hover, whose links work", async () => {
    await code.open("notes/hover.txt");
    await runPi(project, [edit("notes/hover.txt", "beta", "changed")]);
    await see(code.editor.marks, ["changed ⟵ Careful."]);
    await code.editor.pointAt("changed");
    await see(
      code.editor.hover,
      /careful · notify · just now Careful\. Call edit notes\/hover\.txt Why .*notes\/\*\*/,
    );
    await code.page.locator(".monaco-hover").getByText("hooklens.jsonc:").click();
    await see(code.tab, ["hooklens.jsonc"]);
    await see(code.editor.lenses, /^notify · 1 hit \| Backtest/);
  });

  it("is in Problems with quick fixes, and is a badge in the Explorer, until it is dismissed", async () => {
    await runPi(project, [edit("notes/fix.txt", "beta", "changed")]);
    await code.open("notes/fix.txt");
    await code.run("File: Reveal Active File in Explorer View");
    await see(code.explorer, /fix\.txt.*Hooklens: 1 hit/);
    await code.run("View: Focus Problems (Errors, Warnings, Infos)");
    await see(code.problems, /Careful\. at line 2 .*Hooklens/);

    await see(code.editor.lenses, /^careful/);
    await code.editor.goTo("changed");
    await code.editor.quickFix("Dismiss (careful)");
    await see(code.editor.marks, []);
    await seeNo(code.problems, /Careful/);
    await seeNo(code.explorer, /Hooklens: 1 hit/);
    await code.showHooklens();
    await see(code.hits.rows, ["careful — fix.txt · just now · dismissed"]);
  });

  it("lists hits newest first, and takes one with no file to its rule", async () => {
    await runPi(project, [write("vault/new.txt"), bash("git push -f")]);
    await see(code.hits.rows, [
      "no-force — Blocked · bash git push -f · just now",
      "wall — Blocked · new.txt · just now",
    ]);
    await see(code.status, /2 hits/);

    const lineOf = (name: string) =>
      project.read(".pi/extensions/hooklens.jsonc").split(`"${name}"`)[0].split("\n").length;
    for (const name of ["wall", "no-force"]) {
      await code.hits.row(name).click();
      await see(code.editor.cursor, new RegExp(`^Ln ${lineOf(name)},`));
    }
    assert.equal(project.has("vault/new.txt"), false);
  });

  it("takes a click on a row while that row, or its whole list, is being redrawn", async () => {
    const pi = await startPi(project);
    await pi.prompt([edit("notes/racing.txt", "beta", "changed")]);
    for (const [row, opens] of [
      [code.rules.row("wall"), "hooklens.jsonc"],
      [code.hits.row("racing.txt"), "racing.txt"],
    ] as const) {
      // While the window is held, a new hit makes the extension host forget rows that are still on the screen.
      const clicked = (await row.elementHandle()).evaluate((element: HTMLElement) => {
        for (const until = Date.now() + 2000; Date.now() < until;);
        element.click();
      });
      await pi.prompt([write("vault/meanwhile.txt")]);
      await clicked;
      await see(code.tab, [opens]);
    }
  });

  it("counts repeats on a line, and brings cleared hits back on Undo", async () => {
    await code.open("notes/twice.txt");
    await runPi(project, [edit("notes/twice.txt", "beta", "one"), edit("notes/twice.txt", "one", "two")]);
    await see(code.editor.marks, ["two ⟵ Careful. ×2"]);
    await code.run("Hooklens: Clear Hits");
    await see(code.editor.marks, []);
    await code.press("Undo");
    await see(code.editor.marks, ["two ⟵ Careful. ×2"]);
  });

  it("follows a file that is renamed, and goes to the rule once it is deleted", async () => {
    await runPi(project, [edit("notes/before.txt", "gamma", "changed")]);
    await code.open("notes/before.txt");
    await code.run("File: Reveal Active File in Explorer View");
    await code.menu(code.page.getByRole("treeitem", { name: "before.txt", exact: true }), "Rename...");
    await code.page.locator(".explorer-item input").fill("after.txt");
    await code.page.keyboard.press("Enter");
    await see(code.tab, ["after.txt"]);
    await see(code.editor.marks, ["changed ⟵ Careful."]);

    await code.showHooklens();
    await code.run("View: Focus Problems (Errors, Warnings, Infos)");
    await see(code.problems, /after\.txt/);
    rmSync(project.path("notes/after.txt"));
    await see(code.problems, [/hooklens\.jsonc/, /Careful\. \(edit notes\/before\.txt\)/]);
    await code.hits.row("after.txt").click();
    await see(code.tab, ["hooklens.jsonc"]);
  });

  it("obeys its settings as they change", async () => {
    const set = (settings: object) => project.write(".vscode/settings.json", JSON.stringify(settings));
    await code.open("notes/plain.txt");
    await runPi(project, [edit("notes/plain.txt", "beta", "changed")]);
    await see(code.editor.lenses, /^careful/);
    set({ "hooklens.marks.message": false, "hooklens.codeLens": false });
    await see(code.editor.lenses, []);
    await see(code.editor.marks, []);
    await see(code.editor.gutter, ["notify"]);
    set({ "hooklens.marks.hours": 0 });
    await see(code.editor.gutter, []);
    await see(code.hits.rows, [/^careful — plain\.txt/]);
    set({});
    await see(code.editor.marks, ["changed ⟵ Careful."]);
  });

  it("shows a long list a page at a time", async () => {
    await runPi(project, [Array.from({ length: 105 }, (_, n) => write(`vault/${n}.txt`))]);
    await see(code.hits.rows, /^wall — Blocked · 104\.txt/);
    await code.hits.end();
    await see(code.hits.rows, /· 5\.txt.*\nShow more — 5 not shown/);
    await code.hits.row("Show more").click();
    await see(code.hits.rows, /· 4\.txt/);
    await code.hits.end();
    await see(code.hits.rows, /· 0\.txt/);
  });

  it("shows markup in a message as text", async () => {
    await code.open("hostile.txt");
    await runPi(project, [edit("hostile.txt", "beta", "changed")]);
    await see(code.editor.marks, [`changed ⟵ ${HOSTILE}`]);
    await code.editor.pointAt("changed");
    await see(code.editor.hover, /hostile · notify/);
    assert.ok((await code.editor.hover()).find((text) => text.startsWith("hostile"))?.includes(HOSTILE));
    const markup = code.page
      .locator(".monaco-hover")
      .locator(".codicon-bug, b, [data-href*='closeFolder'], [data-href*='invalid']");
    assert.equal(await markup.count(), 0);
  });
});
