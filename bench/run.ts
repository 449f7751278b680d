/** `npm run bench -- [pi] [store] [authoring] [editor] [--seed N] [--rounds N] [--scale N]` */
import { execFileSync, execSync } from "node:child_process";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { benchAuthoring } from "./authoring.ts";
import { benchPi } from "./pi.ts";
import { benchStore } from "./store.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    // A new seed each time, so that nothing can be tuned to the calls.
    seed: { type: "string", default: String(Date.now() % 100_000) },
    rounds: { type: "string", default: "12" },
    scale: { type: "string", default: "1" },
  },
});
const options = { seed: Number(values.seed), rounds: Number(values.rounds), scale: Number(values.scale) };

const parts = {
  pi: benchPi,
  store: benchStore,
  authoring: benchAuthoring,
  editor: () =>
    execFileSync(process.execPath, [join(import.meta.dirname, "editor.ts"), "--scale", values.scale], {
      stdio: "inherit",
    }),
};

execSync("npm run package", { stdio: "ignore" });
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, ${JSON.stringify(options)}\n`);
for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await parts[name](options);
// The stand-in bridges of the store benchmark are still listening.
process.exit();
