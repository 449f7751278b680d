/** What the shell runs. Each command keeps the bytecode of its first run that went well, and loads no other's. */
import { join } from "node:path";
import { warmLoad } from "../../pi-bridge/warm-load.ts";

const loaded = warmLoad(join(__dirname, "cli-main.cjs"), process.argv[2]);
process.on("exit", (code) => code < 2 && !loaded.wasWarm && loaded.remember());
