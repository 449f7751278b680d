// Plays the story and saves the README's picture. `screenshot.ts <theme> <file>` saves another. Package the extension first.
import { see } from "../test/support/editor/see.ts";
import { openWindow } from "../test/support/editor/window.ts";
import { Workbench } from "../test/support/editor/workbench.ts";
import { tempDir } from "../test/support/project.ts";
import { stageStory } from "./story/stage.ts";

const [theme = "Default Dark Modern", path = "media/story.png"] = process.argv.slice(2);

const launch = stageStory(tempDir());
const looks = {
  "workbench.colorTheme": theme,
  "breadcrumbs.enabled": false,
  "terminal.integrated.fontSize": 12,
};
const window = await openWindow({ ...launch, settings: { ...launch.settings, ...looks } });
try {
  const { page } = window;
  const code = new Workbench(page);
  await code.showHooklens();
  await page.mouse.move(348, 400);
  await page.mouse.down();
  await page.mouse.move(480, 400);
  await page.mouse.up();

  await code.hits.press("Install Bridge");
  await code.editor.clickLens("Hard block");
  await see(code.terminal, /That is the story/);
  await see(code.lifecycle.rows, /live · 3 calls/);
  await code.run("Notifications: Clear All Notifications");
  await page.screenshot({ path });
} finally {
  await window.close();
}
