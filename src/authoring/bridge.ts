/** Installing, upgrading and removing the bridge. Nothing here touches a rule. */
import { existsSync, lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { bridgeDir, type Layout, rulesFile, type Scope } from "../../pi-bridge/layout.ts";
import { compareVersions, VERSION } from "../../pi-bridge/version.ts";
import { type Change, changeOf, type FileEdit, Refusal } from "./change.ts";
import { readText, statOf } from "./files.ts";
import type { HookFile } from "./discovery/discover.ts";

const ENTRY = "index.ts";
const BUNDLE = "bridge.cjs";

export interface Bridge {
  /** Its entry file. */
  file: string;
  version: string;
  /** Older than the one that this release installs. */
  outdated: boolean;
  /** Its bundle is gone, so Pi fails to load it. */
  damaged: boolean;
  /** Installed with `pi install`, and so Pi's to upgrade. */
  packaged: boolean;
}

/** Undefined for an extension that only shares the bridge's name. */
export function readBridge({ file, packaged }: HookFile): Bridge | undefined {
  const version = versionIn(file);
  if (!version) return undefined;
  const damaged = !existsSync(join(dirname(file), BUNDLE));
  return { file, version, outdated: compareVersions(version, VERSION) < 0, damaged, packaged };
}

/** Whether the bridge's folder holds a bridge, whether or not Pi's settings let it load. */
export function isInstalled(layout: Layout, scope: Scope): boolean {
  const folder = bridgeDir(layout, scope);
  return isOurs(folder) && existsSync(join(folder, ENTRY));
}

export function planInstall(layout: Layout, scope: Scope, shipped: string): Change {
  const folder = bridgeDir(layout, scope);
  if (!isOurs(folder))
    throw new Refusal(
      `${folder} is not the Hooklens bridge, so it was left as it is. Rename it and try again.`,
    );
  const version = versionIn(join(shipped, ENTRY));
  if (!version) throw new Refusal(`There is no bridge to install in ${shipped}. Install Hooklens again.`);
  const installed = versionIn(join(folder, ENTRY));
  if (installed && compareVersions(installed, version) > 0)
    return changeOf(
      `The bridge in ${folder} is ${installed}, newer than this Hooklens (${version}), so it stays.`,
    );

  // Pi loads the folder once it has an entry, so the bundle must be there first.
  const edits = [BUNDLE, ENTRY].map((name) => replacement(join(folder, name), readText(join(shipped, name))));
  if (edits.every(({ before, after }) => before?.replaceAll("\r\n", "\n") === after))
    return changeOf(`The bridge in ${folder} is up to date (${version}).`);
  const summary =
    installed && installed !== version
      ? `Upgraded the bridge in ${folder} from ${installed} to ${version}.`
      : `Installed the bridge (${version}) in ${folder}.`;
  return { ...changeOf(summary, edits), concerns: { scope, bridge: true } };
}

export function planRemoval(layout: Layout, scope: Scope): Change {
  const folder = bridgeDir(layout, scope);
  if (!isOurs(folder)) throw new Refusal(`${folder} is not the Hooklens bridge, so it was left as it is.`);
  const edits = [ENTRY, BUNDLE].map((name) => replacement(join(folder, name), undefined));
  if (edits.every(({ before }) => before === undefined)) return changeOf(`There is no bridge in ${folder}.`);
  if (lstatSync(folder).isSymbolicLink())
    throw new Refusal(`${folder} is a link, and others may use what it points to. Remove the link itself.`);
  const rules = rulesFile(layout, scope);
  const notes = existsSync(rules) ? [`${rules} stays, but only a bridge enforces what is in it.`] : [];
  const summary = `Removed the bridge from ${folder}. Hand-written hooks run without it.`;
  return { ...changeOf(summary, edits, notes), concerns: { scope, bridge: true } };
}

function replacement(file: string, after: string | undefined): FileEdit {
  return { file, before: readText(file), after };
}

/** A folder is ours if it holds a bridge, or nothing but what an interrupted installation leaves. */
function isOurs(folder: string): boolean {
  if (!existsSync(folder)) return true;
  if (!statSync(folder).isDirectory()) return false;
  const names = readdirSync(folder).filter((name) => !name.startsWith("."));
  const marked = (name: string): boolean => versionIn(join(folder, name)) !== undefined;
  return names.includes(ENTRY) ? marked(ENTRY) : names.every((name) => name === BUNDLE && marked(name));
}

/** The header is the first line, unless a merge conflict has pushed it down. Damage further on must not hide it. */
function versionIn(file: string): string | undefined {
  const text = statOf(file)?.isFile() ? readFileSync(file, "utf8") : "";
  return /^\uFEFF?\/\/ Hooklens bridge (\S+)\.\s/m.exec(text)?.[1];
}
