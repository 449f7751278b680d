/** What VS Code loads. Compiling the extension is most of what activation costs, so its bytecode is kept between runs. */
import { join } from "node:path";
import { warmLoad } from "../pi-bridge/warm-load.ts";
import type * as extension from "./extension.ts";

/** By then, all that a start needs has been compiled. */
const WARM_AFTER_MS = 1000;

const loaded = warmLoad(join(__dirname, "extension-main.cjs"));
setTimeout(() => loaded.wasWarm || loaded.remember(), WARM_AFTER_MS).unref();

export const { activate } = loaded.exports as typeof extension;
