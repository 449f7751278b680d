/**
 * The packaged extension in the real VS Code. Run `npm run package` first.
 * `node bench/editor.ts [activation] [start] [latency] [flood] [crowd] [hooks] [--scale N] [--no-pi]`
 * With `--no-pi`, the first two open a folder in which Pi has never run.
 */
import { cpSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { packagedExtension } from "../scripts/vscode/profile.ts";
import { hook, launchOn } from "../test/support/editor/fixture.ts";
import { retry, see } from "../test/support/editor/see.ts";
import { openWindow } from "../test/support/editor/window.ts";
import { Workbench } from "../test/support/editor/workbench.ts";
import { edit, startPi, stopAllPi, write } from "../test/support/pi.ts";
import { REPO, tempDir, TestProject } from "../test/support/project.ts";
import { StandInBridge } from "../test/unit/sessions/support.ts";
import { median, printTable, quantile } from "./figures.ts";
import { HITS, runSessions } from "./store.ts";

const STARTS = 7;
const SAMPLED_STARTS = 4;
const SAMPLES = 100;
/** A quick model's time between two calls. */
const THINKING_MS = 300;
/** Each call is six events, so this is over 100,000 of them. */
const FLOOD = { turns: 100, calls: 170, hits: 50 };
const HOOKS = 200;
/** VS Code's own extensions go on starting for a while, in the same host. */
const SETTLING_MS = 4000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scale: { type: "string", default: "1" }, "no-pi": { type: "boolean" } },
});
const scale = Number(values.scale);
const figures = [["In the editor", "Measured"]];

async function readProbe(code: Workbench, command = "Read the Probe") {
  await code.run(command);
  const reading = await retry(async () =>
    JSON.parse((await code.notifications()).find((text) => text[0] === "{")),
  );
  await code.run("Notifications: Clear All Notifications");
  return reading;
}

/** Notes the host's longest stall during `work`, and the memory that it leaves in use. */
async function watchHost(code: Workbench, name: string, work: () => Promise<void>) {
  await sleep(SETTLING_MS);
  const before = await readProbe(code);
  await work();
  const { stall, megabytes } = await readProbe(code);
  const [own, held, clock, added] = [stall.own, stall.held, stall.clock, megabytes - before.megabytes].map(
    Math.round,
  );
  figures.push([
    name,
    `stalls ${own} ms in work, ${held} with its waits and ${clock} ms by the clock, adds ${added} MB`,
  ]);
}

/** Takes a reading in each of several new extension hosts. */
async function overStarts<T>(code: Workbench, count: number, read: () => Promise<T>) {
  const readings: T[] = [];
  while (readings.length < count) {
    if (readings.length > 0) await code.page.reload();
    await code.hooklensTab.waitFor();
    await sleep(SETTLING_MS);
    readings.push(await read());
    await code.tidy();
  }
  return readings;
}

const spread = (times: number[]) =>
  `median ${Math.round(median(times))} ms of ${times.map(Math.round).join(", ")}`;

/** VS Code's own figure: loading the code and running `activate`. The first start has no bytecode. */
async function activation(code: Workbench) {
  const times = await overStarts(code, STARTS, async () => {
    await code.run("Developer: Show Running Extensions");
    const time = code.page
      .locator(".runtime-extensions-editor .extension", { hasText: "Hooklens" })
      .locator(".activation-time");
    return Number(/(\d+)ms/.exec(await time.innerText())?.[1]);
  });
  figures.push([`activation, ${STARTS} starts`, spread(times)]);
}

/** All that Hooklens does in the host until the window has settled, whether or not VS Code counts it. */
async function start(code: Workbench) {
  const [first, ...later] = await overStarts(code, SAMPLED_STARTS, () => readProbe(code, "Read the Start"));
  figures.push(
    ["the first start", `${Math.round(first.total)} ms, at most ${Math.round(first.longest)} ms at once`],
    ["later starts", spread(later.map(({ total }) => total))],
  );
}

/** From the time that the bridge stamps on a hit to its message being in the page. */
async function latency(code: Workbench, project: TestProject) {
  const pi = await pair(code, project);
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
    `verdict to decoration, ${SAMPLES} hits`,
    `median ${median(times)} ms, p95 ${quantile(times, 0.95)} ms`,
  ]);
}

/** One long session of the real Pi, which then ends and resumes, and so sends all of its hits at once. */
async function flood(code: Workbench, project: TestProject) {
  const { turns, calls, hits } = FLOOD;
  const pi = await pair(code, project);
  await code.open("src/parser/f0.txt");
  await watchHost(code, `one session, ${turns * calls * 6} events and ${turns * hits} hits`, async () => {
    for (let turn = 0; turn < turns; turn++) {
      const parallel = Array.from({ length: calls }, (_, call) =>
        call < hits
          ? write(`src/parser/f${(turn * hits + call) % 500}.txt`, `${turn}\n`)
          : { tool: "noop", input: { call } },
      );
      await pi.prompt([parallel]);
    }
    await see(code.status, new RegExp(`${turns * hits} hits`));
  });
  await watchHost(code, "that session ends and resumes", async () => {
    await pi.stop();
    await see(code.status, /waiting for Pi/);
    await pair(code, project, ["--continue"]);
  });
}

/** Stand-ins, since the real Pi takes too long to make ten times the events. */
async function crowd(code: Workbench, project: TestProject) {
  await code.open("src/parser/f0.txt");
  await watchHost(code, `20 sessions, ${105_000 * scale} events and ${HITS * scale} hits`, async () => {
    await runSessions(project, { scale });
    await see(code.status, new RegExp(`${HITS * scale} hits`));
  });
}

/** As after a switch of branch. It is the same reading as when a window opens, which the probe would miss. */
async function hooks(code: Workbench, project: TestProject) {
  const folder = join(REPO, "test/fixtures/hook-shapes");
  const shapes = readdirSync(folder).filter((name) => name.endsWith(".ts"));
  await code.hits.toggle();
  await watchHost(code, `reading ${HOOKS * scale} hooks`, async () => {
    for (let n = 0; n < HOOKS * scale; n++)
      cpSync(join(folder, shapes[n % shapes.length]), join(project.extensions(), `hook-${n}.ts`));
    project.withRules({ rules: { last: { when: { tool: "none" } } } });
    await see(code.rules.rows, /^last/);
  });
}

async function pair(code: Workbench, project: TestProject, args: string[] = []) {
  const pi = await startPi(project, { stubs: ["noop"], args });
  await see(code.status, /1 session/);
  return pi;
}

const parts = { activation, start, latency, flood, crowd, hooks };

const probe = join(tempDir(), "probe.vsix");
const lenient = {
  dependencies: false,
  allowMissingRepository: true,
  skipLicense: true,
  allowStarActivation: true,
};
await createVSIX({ cwd: join(import.meta.dirname, "editor-probe"), packagePath: probe, ...lenient });

const temporary = tmpdir();
for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) {
  const project = new TestProject({
    "watched.txt": "sample 0\n",
    "src/parser/f0.txt": "",
    ".pi/extensions/watch.ts": hook(
      `if (event.toolName === "edit") ctx.ui.notify(event.input.edits[0].newText, "warning");`,
    ),
  })
    .withBridge()
    .withRules({ rules: { guard: { when: { writes: "src/**" }, message: "Careful." } } });
  // The editor then starts with an empty cache, as it does after an install.
  process.env.TMPDIR = project.home;
  const window = await openWindow(
    launchOn(values["no-pi"] ? new TestProject() : project, {
      extensions: [packagedExtension(), probe],
      settings: { "probe.sampleStart": name === "start" },
    }),
  );
  try {
    const code = new Workbench(window.page);
    if (name !== "activation" && name !== "start") await code.showHooklens();
    await parts[name](code, project);
  } finally {
    for (const bridge of StandInBridge.all) bridge.close();
    await stopAllPi();
    await window.close();
    process.env.TMPDIR = temporary;
  }
}
printTable(figures);
