import { join } from "node:path";
import { warmLoad } from "../../pi-bridge/warm-load.ts";

process.on("exit", warmLoad(join(__dirname, "cli-main.cjs")).remember);
