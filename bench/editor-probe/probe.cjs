// Shares the extension host with Hooklens. Its command shows the longest stall since it last ran, and the memory in use.
const { setFlagsFromString } = require("node:v8");
const { runInNewContext } = require("node:vm");
const vscode = require("vscode");

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/** The clock also counts time in which other processes had the cores, and the thread's own time does not. */
function now() {
  const { user, system } = process.threadCpuUsage();
  return { clock: performance.now(), own: (user + system) / 1000 };
}

exports.activate = () => {
  let last = now();
  let stall = { clock: 0, own: 0 };
  setInterval(() => {
    const next = now();
    for (const kind of ["clock", "own"]) stall[kind] = Math.max(stall[kind], next[kind] - last[kind]);
    last = next;
  }, 1);

  vscode.commands.registerCommand("probe.read", () => {
    collectGarbage();
    const { heapUsed, external } = process.memoryUsage();
    void vscode.window.showInformationMessage(
      JSON.stringify({ stall, megabytes: (heapUsed + external) / 2 ** 20 }),
    );
    [last, stall] = [now(), { clock: 0, own: 0 }];
  });
};
