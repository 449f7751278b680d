// Where the programs that the demo and the tests need are found. Plain JavaScript, since it runs before Node 22 is at hand.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** conda-forge's code-server, which brings its own Node 22. */
export const CODE_SERVER = join(ROOT, ".tools", "code-server");
export const CODE_SERVER_NODE = join(CODE_SERVER, "bin", "node");

/** Whether desktop VS Code can open a window. Set HOOKLENS_HEADLESS to use code-server regardless. */
export function hasDisplay() {
  const { DISPLAY, WAYLAND_DISPLAY, HOOKLENS_HEADLESS } = process.env;
  return !HOOKLENS_HEADLESS && (process.platform !== "linux" || Boolean(DISPLAY || WAYLAND_DISPLAY));
}

/** The full path of the first of `names` that is on PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export function findChromium() {
  return process.env.CHROMIUM || findProgram("chromium", "chromium-browser", "google-chrome");
}
