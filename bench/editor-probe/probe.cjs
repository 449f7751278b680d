// Shares the extension host with Hooklens. Its command shows the longest stall since it last ran, and the memory in use.
const { readFileSync } = require("node:fs");
const { setFlagsFromString } = require("node:v8");
const { runInNewContext } = require("node:vm");
const vscode = require("vscode");
const { sampleStart } = require("./start.cjs");

const show = (reading) => void vscode.window.showInformationMessage(JSON.stringify(reading));

// Here, because Hooklens may be loaded before this is activated.
if (vscode.workspace.getConfiguration("probe").get("sampleStart")) {
  const stop = sampleStart();
  vscode.commands.registerCommand("probe.readStart", async () => show(await stop()));
}

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/** How long the thread has been ready to run while other processes had the cores. Only Linux tells. */
function queued() {
  return process.platform === "linux"
    ? readFileSync("/proc/thread-self/schedstat", "utf8").split(" ")[1] / 1e6
    : 0;
}

/** `own` is the thread's work. `held` adds its waits for the disk or the collector, and `clock` those for a core. */
function now() {
  const { user, system } = process.threadCpuUsage();
  const clock = performance.now();
  return { clock, held: clock - queued(), own: (user + system) / 1000 };
}

let last;
let stall;

function tick() {
  const next = now();
  for (const kind of ["clock", "held", "own"]) stall[kind] = Math.max(stall[kind], next[kind] - last[kind]);
  last = next;
}

vscode.commands.registerCommand("probe.read", () => {
  if (!stall) setInterval(tick, 1);
  // Dead buffers are freed in the background, and count as in use until the next collection.
  collectGarbage();
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  show({ stall, megabytes: (heapUsed + external) / 2 ** 20 });
  [last, stall] = [now(), { clock: 0, held: 0, own: 0 }];
});
