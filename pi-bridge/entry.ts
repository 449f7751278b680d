/**
 * The file that Pi loads. Pi transpiles whatever an extension imports, which is slow for a bundle, so this only hands
 * Pi's exports to the bundle beside it. It is installed as `index.ts`: in a package of `"type": "module"`, Node would
 * import a `.js` itself and resolve a second copy of Pi.
 */
import * as host from "@earendil-works/pi-coding-agent";
import type * as Main from "./main.ts";
import { warmLoad } from "./warm-load.ts";

const file = process.getBuiltinModule("node:url").fileURLToPath(import.meta.url);
const { exports: main, cache, rememberWhole } = warmLoad(file.replace(/index\.ts$/, "bridge.cjs"));

export default function hooklens(pi: host.ExtensionAPI): void {
  (main as typeof Main).activate(host, pi, file, cache);
  pi.on("session_shutdown", ({ reason }) => {
    if (reason === "quit") rememberWhole();
  });
}
