import assert from "node:assert/strict";
import { describe, it } from "mocha";
import { launchOn, withEditor } from "../support/editor/fixture.ts";
import { see } from "../support/editor/see.ts";
import type { Workbench } from "../support/editor/workbench.ts";
import { startPi, write } from "../support/pi.ts";
import { TestProject } from "../support/project.ts";

const STEPS = ["Install the bridge", "Run Pi and watch", "Make a rule", "Move it up the ladder"];

describe("a first run", () => {
  let project: TestProject;
  let code: Workbench;

  withEditor(
    () => launchOn((project = new TestProject())),
    (opened) => (code = opened),
  );

  it("leads through the walkthrough to a hard block, and ticks each step only once it is done", async () => {
    const { walkthrough } = code;
    await code.run("Welcome: Open Walkthrough...", "Get started with Hooklens");
    await walkthrough.press(STEPS[0], "Install Bridge");
    await see(code.rules.rows, [/^self-guard/, /^New Rule/]);
    await walkthrough.press(STEPS[2], "New Rule");
    await see(code.choices, /generated folders/);
    await code.page.keyboard.press("Escape");
    const pi = await startPi(project);
    await see(walkthrough.done, STEPS.slice(0, 2));

    await code.rules.row("New Rule").click();
    await code.choose("Keep edits out of generated folders");
    await see(code.tab, ["hooklens.jsonc"]);
    await code.page.getByRole("tab", { name: /^Welcome|^Walkthrough/ }).click();
    await walkthrough.press(STEPS[3], "Set Rule Level");
    await code.choose("generated-folder");
    await see(code.highlighted, /^notify ?current/);
    await code.choose("hard-block");
    await see(walkthrough.done, STEPS);
    assert.equal((await pi.prompt([write("dist/app.js")]))[0].isError, true);
  });

  it("removes the bridge, keeps the rules, and does not offer it straight back", async () => {
    await code.tidy();
    await code.run("Hooklens: Remove Bridge");
    await see(code.rules.rows, /^generated-folder — not running: the bridge is not installed/);
    await see(code.notifications, [/^Removed the bridge/]);
    assert.deepEqual(
      [project.has(".pi/extensions/hooklens"), project.has(".pi/extensions/hooklens.jsonc")],
      [false, true],
    );
    await code.press("Undo");
    await see(code.rules.rows, /^generated-folder — hard-block/);
  });
});
