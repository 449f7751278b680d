/** What VS Code loads. The extension itself is loaded only in a window that has a use for it. */
import { join } from "node:path";
import type * as vscode from "vscode";
import { type Loaded, warmLoad } from "../pi-bridge/warm-load.ts";
import type * as extension from "./extension.ts";
import { hasPiFolder } from "./sessions/presence.ts";
import { openFolders, stayDormant } from "./views/dormancy.ts";

/** By then, all that a start needs has been compiled. */
const WARM_AFTER_MS = 2000;

const load = (): Loaded => warmLoad(join(__dirname, "extension-main.cjs"));

/** VS Code loads and activates in two turns, so this halves the time for which a start holds the thread. */
const loadedAhead = openFolders().some(hasPiFolder) && load();

export function activate(context: vscode.ExtensionContext): void {
  if (loadedAhead) start(context, loadedAhead);
  else stayDormant(context, () => start(context, load()));
}

function start(context: vscode.ExtensionContext, loaded: Loaded): void {
  (loaded.exports as typeof extension).start(context, loaded);
  setTimeout(() => loaded.wasWarm || loaded.remember(), WARM_AFTER_MS).unref();
}
