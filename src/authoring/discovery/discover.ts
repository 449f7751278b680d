/** Finds the extensions that Pi would load, by Pi's own rules, without loading any. */
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { extensionsDir, type Layout, type Scope, SCOPES } from "../../../pi-bridge/layout.ts";
import { entriesAt, isEnabled, isPattern, readJson, resolveSetting, strings } from "./entries.ts";
import { packageEntries } from "./packages.ts";

export interface HookFile {
  /** The real path of the extension's entry file. */
  file: string;
  scope: Scope;
  /** It comes from an installed package, whose next update would undo an edit. */
  packaged: boolean;
}

type Candidate = HookFile & { enabled: boolean };

/** Every extension in load order, with Hooklens's own bridges set apart. */
export function discoverHooks(layout: Layout): { hooks: HookFile[]; bridges: HookFile[] } {
  const homes = SCOPES.map((scope) => {
    const dir = dirname(extensionsDir(layout, scope));
    return { scope, dir, settings: readJson(join(dir, "settings.json")) };
  });
  const candidates: Candidate[] = [
    ...homes.flatMap(({ scope, dir, settings }) => ownEntries(scope, dir, strings(settings["extensions"]))),
    ...packageEntries(homes).map((entry) => ({ ...entry, packaged: true })),
  ];

  const found = { hooks: [] as HookFile[], bridges: [] as HookFile[] };
  const seen = new Set<string>();
  for (const { enabled, ...candidate } of candidates) {
    const file = realpathSync.native(candidate.file);
    if (enabled && !seen.has(file))
      found[[candidate.file, file].some(isBridge) ? "bridges" : "hooks"].push({ ...candidate, file });
    seen.add(file);
  }
  return found;
}

/** The extensions that a scope's settings name, and then those in its folder. */
function ownEntries(scope: Scope, dir: string, setting: string[]): Candidate[] {
  const patterns = setting.filter(isPattern);
  const overrides = patterns.filter((pattern) => /^[!+-]/.test(pattern));
  const candidates = (path: string, filter: string[]): Candidate[] =>
    entriesAt(path).map((file) => ({
      file,
      scope,
      packaged: /[\\/]node_modules[\\/]/.test(file.slice(dirname(dir).length)),
      enabled: isEnabled(file, filter, dir),
    }));
  return [
    ...setting
      .filter((entry) => !isPattern(entry))
      .flatMap((entry) => candidates(resolveSetting(dir, entry), patterns)),
    ...candidates(join(dir, "extensions"), overrides),
  ];
}

function isBridge(file: string): boolean {
  if (basename(file) !== "index.ts") return false;
  const folder = basename(dirname(file));
  return folder === "hooklens" || (folder === "bridge" && existsSync(join(dirname(file), "bridge.cjs")));
}
