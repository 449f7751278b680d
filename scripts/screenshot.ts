// Plays the story and saves the README's picture. `screenshot.ts <theme> <file>` saves another. Package the extension first.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { see } from "../test/support/editor/see.ts";
import { openWindow } from "../test/support/editor/window.ts";
import { Workbench } from "../test/support/editor/workbench.ts";
import { tempDir } from "../test/support/project.ts";
import { stageStory } from "./story/stage.ts";

const [theme = "Default Dark Modern", path = "media/story.png"] = process.argv.slice(2);

const launch = stageStory(tempDir());
// With this rule off, Pi stops at the refusal, which is the moment to show.
const rules = join(launch.workspace, ".pi", "extensions", "hooklens.jsonc");
writeFileSync(rules, readFileSync(rules, "utf8").replace("append-context", "off"));
const looks = {
  "workbench.colorTheme": theme,
  "breadcrumbs.enabled": false,
  "terminal.integrated.fontSize": 12,
};
const window = await openWindow({ ...launch, settings: { ...launch.settings, ...looks } });
try {
  const { page } = window;
  const code = new Workbench(page);
  await page.setViewportSize({ width: 1400, height: 780 });
  await code.showHooklens();
  await page.mouse.move(348, 400);
  await page.mouse.down();
  await page.mouse.move(450, 400);
  await page.mouse.up();

  await code.hits.press("Install Bridge");
  await code.editor.clickLens("Hard block");
  await see(code.terminal, /That edit was refused/);
  await see(code.lifecycle.rows, /Turn 3 — \d/);
  await see(code.editor.lenses, /^parser-guard \| Change level/);
  await code.run("Notifications: Clear All Notifications");
  await page.screenshot({ path });
} finally {
  await window.close();
}
