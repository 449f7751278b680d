// Measures the packaged extension in the real VS Code, fed by the real Pi. Run `npm run package` first.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createVSIX } from "@vscode/vsce";
import { packagedExtension } from "../scripts/vscode/profile.ts";
import { hook, launchOn } from "../test/support/editor/fixture.ts";
import { retry, see } from "../test/support/editor/see.ts";
import { openWindow } from "../test/support/editor/window.ts";
import { Workbench } from "../test/support/editor/workbench.ts";
import { edit, type Pi, startPi, write } from "../test/support/pi.ts";
import { tempDir, TestProject } from "../test/support/project.ts";
import { median, printTable, quantile } from "./figures.ts";

const STARTS = 7;
const SAMPLES = 100;
/** A quick model's time between two calls. */
const THINKING_MS = 600;
/** Each call is six events, so this is over 100,000 of them. */
const FLOOD = { turns: 100, calls: 170, hits: 50 };

const figures = [["In the editor", "Measured"]];

interface Reading {
  stall: { clock: number; own: number };
  megabytes: number;
}

function stallOf({ stall }: Reading): string {
  return `${Math.round(stall.own)} ms of work, ${Math.round(stall.clock)} ms by the clock`;
}

async function readProbe(code: Workbench): Promise<Reading> {
  await code.run("Read the Probe");
  const reading = await retry(async () =>
    JSON.parse((await code.notifications()).find((text) => text[0] === "{")),
  );
  await code.run("Notifications: Clear All Notifications");
  return reading;
}

/** VS Code's own figure: loading the code and running `activate`, in a new extension host each time. */
async function activation(code: Workbench): Promise<void> {
  const times: number[] = [];
  while (times.length < STARTS) {
    if (times.length > 0) await code.page.reload();
    await see(code.status, /Hooklens/);
    await code.run("Developer: Show Running Extensions");
    const time = code.page
      .locator(".runtime-extensions-editor .extension", { hasText: "Hooklens" })
      .locator(".activation-time");
    times.push(Number(/(\d+)ms/.exec(await time.innerText())?.[1]));
    await code.tidy();
  }
  figures.push([`activation, first and median of ${STARTS}`, `${times[0]} ms, ${median(times)} ms`]);
}

/** From the time that the bridge stamps on a hit to its message being in the page. */
async function latency(code: Workbench, pi: Pi): Promise<void> {
  await code.open("watched.txt");
  await code.page.evaluate(() => {
    const lines = document.querySelector(".editor-instance .view-lines");
    globalThis.shownAt = {};
    new MutationObserver(() => {
      for (const span of lines.querySelectorAll("[class*='ced-']")) {
        const sample = /sample (\d+)/.exec(getComputedStyle(span, "::after").content)?.[1];
        if (sample) globalThis.shownAt[sample] ??= Date.now();
      }
    }).observe(lines, { childList: true, subtree: true });
  });
  for (let sample = 1; sample <= SAMPLES; sample++) {
    await pi.prompt([edit("watched.txt", `sample ${sample - 1}`, `sample ${sample}`)]);
    await sleep(THINKING_MS);
  }
  await see(code.editor.marks, new RegExp(`^sample ${SAMPLES} ⟵`));
  const shownAt = await code.page.evaluate(() => globalThis.shownAt);
  const times = pi.hits.map(({ at }, index) => (shownAt[index + 1] ?? Infinity) - at);
  figures.push([
    `verdict to decoration, median and p95 of ${SAMPLES}`,
    `${median(times)} ms, ${quantile(times, 0.95)} ms`,
  ]);
}

async function flood(code: Workbench, pi: Pi): Promise<void> {
  const { turns, calls, hits } = FLOOD;
  await code.run("Hooklens: Clear Hits");
  await code.open("src/0.txt");
  const before = await readProbe(code);
  for (let turn = 0; turn < turns; turn++) {
    const parallel = Array.from({ length: calls }, (_, call) =>
      call < hits
        ? write(`src/${(turn * hits + call) % 500}.txt`, `${turn}\n`)
        : { tool: "noop", input: { call } },
    );
    await pi.prompt([parallel]);
  }
  await see(code.status, new RegExp(`${turns * hits} hits`));
  const after = await readProbe(code);
  figures.push([`longest stall, ${turns * calls * 6} events and ${turns * hits} hits`, stallOf(after)]);
  figures.push(["memory added", `${Math.round(after.megabytes - before.megabytes)} MB`]);
}

/** A session that pairs late sends all of its hits at once. */
async function resume(code: Workbench, project: TestProject): Promise<void> {
  await see(code.status, /waiting for Pi/);
  const pi = await startPi(project, { args: ["--continue"] });
  await see(code.status, /1 session/);
  figures.push(["longest stall, as that session ends and resumes", stallOf(await readProbe(code))]);
  await pi.stop();
}

const project = new TestProject({
  "watched.txt": "sample 0\n",
  "src/0.txt": "",
  ".pi/extensions/watch.ts": hook(
    `if (event.toolName === "edit") ctx.ui.notify(event.input.edits[0].newText, "warning");`,
  ),
})
  .withBridge()
  .withRules({ rules: { careful: { when: { writes: "src/**" }, message: "Careful." } } });

const probe = join(tempDir(), "probe.vsix");
const lenient = {
  dependencies: false,
  allowMissingRepository: true,

  skipLicense: true,
};
await createVSIX({ cwd: join(import.meta.dirname, "editor-probe"), packagePath: probe, ...lenient });

const window = await openWindow(launchOn(project, { extensions: [packagedExtension(), probe] }));
try {
  const code = new Workbench(window.page);
  await activation(code);
  await code.showHooklens();
  const pi = await startPi(project, { stubs: ["noop"] });
  await see(code.status, /1 session/);
  await latency(code, pi);
  await flood(code, pi);
  await pi.stop();
  await resume(code, project);
  printTable(figures);
} finally {
  await window.close();
}
