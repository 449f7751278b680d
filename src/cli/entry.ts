/** What the shell runs. Each command keeps the bytecode of its first run that went well, and loads no other's. */
import { join } from "node:path";
import { warmLoad } from "../../pi-bridge/warm-load.ts";
import type * as cli from "./main.ts";

const args = process.argv.slice(2);
const loaded = warmLoad(join(__dirname, "cli-main.cjs"), args[0]);
void (loaded.exports as typeof cli).main(args, loaded.cache).then((code) => {
  process.exitCode = code;
  if (code < 2 && !loaded.wasWarm) loaded.remember();
});
