import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "mocha";
import { stageStory } from "../../scripts/story/stage.ts";
import type { Launch } from "../../scripts/vscode/profile.ts";
import { withEditor } from "../support/editor/fixture.ts";
import { see } from "../support/editor/see.ts";
import type { Workbench } from "../support/editor/workbench.ts";
import { edit, runPi } from "../support/pi.ts";
import { tempDir, TestProject } from "../support/project.ts";

const HOOK = ".pi/extensions/parser-guard.ts";
const WARNING = "The parser is fragile: ask before you change it.";
const PATTERN = String.raw`const ITEM = /^(.+?)\s+(\d+[.,]\d\d)$/;`;

describe("the story, with the packaged extension and Pi in VS Code's terminal", () => {
  let launch: Launch;
  let code: Workbench;
  const read = (file: string) => readFileSync(join(launch.workspace, file), "utf8");

  withEditor(
    () => (launch = stageStory(tempDir())),
    (opened) => (code = opened),
  );

  it("lists the hook before Pi has run", async () => {
    await see(code.rules.rows, /^parser-guard — notify · no hits · project/);
    await see(code.status, ["Hooklens: no bridge"]);
  });

  it("installs the bridge with one button, and pairs with Pi", async () => {
    await code.hits.press("Install Bridge");
    await see(code.status, /Hooklens: 1 session/);
  });

  it("shows the warning on the line that Pi edited", async () => {
    await see(code.editor.marks, [`${PATTERN} ⟵ ${WARNING}`]);
    await see(code.editor.gutter, ["notify"]);
    await see(code.editor.lenses, ["parser-guard | Hard block | Change level | Dismiss"]);
  });

  it("makes the hook's own file block when Hard block is clicked", async () => {
    await code.editor.clickLens("Hard block");
    await see(code.notifications, /parser-guard from notify to hard-block/);
    assert.ok(read(HOOK).includes(`return { block: true, reason: "${WARNING}" };`));
  });

  it("refuses the very next parser edit, in the same run", async () => {
    await see(code.terminal, /That is the story/);
    await see(code.editor.marks, [
      / ⟵ The parser changed and no test did/,
      `${PATTERN} ⟵ ${WARNING}`,
      `return { name, cents: toCents(price) }; ⟵ Blocked: ${WARNING}`,
    ]);
    assert.match(read("src/parser/receipt.js"), /toCents\(price\)/);
    await see(code.rules.rows, /^parser-guard — hard-block · 2 hits, .* · live in 1 session/);
  });

  it("blocks for a teammate who has no Hooklens", async () => {
    const teammate = new TestProject({ [HOOK]: read(HOOK), "src/parser/receipt.js": "old" });
    const pi = await runPi(teammate, [edit("src/parser/receipt.js", "old", "new")]);
    assert.deepEqual(pi.results, [{ isError: true, text: WARNING }]);
  });
});
