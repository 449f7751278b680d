// Shares the extension host with Hooklens. Its command shows the longest stall since it last ran, and the memory in use.
const { setFlagsFromString } = require("node:v8");
const { runInNewContext } = require("node:vm");
const vscode = require("vscode");

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

exports.activate = () => {
  let last = performance.now();
  let blockMs = 0;
  setInterval(() => {
    blockMs = Math.max(blockMs, performance.now() - last);
    last = performance.now();
  }, 1);

  vscode.commands.registerCommand("probe.read", () => {
    collectGarbage();
    const { heapUsed, external } = process.memoryUsage();
    void vscode.window.showInformationMessage(
      JSON.stringify({ blockMs, megabytes: (heapUsed + external) / 2 ** 20 }),
    );
    [last, blockMs] = [performance.now(), 0];
  });
};
