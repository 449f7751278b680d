/** The extensions of the packages in Pi's settings. */
import { globSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Scope } from "../../../pi-bridge/layout.ts";
import { statOf } from "../files.ts";
import {
  entriesAt,
  folderEntries,
  isAbout,
  isEnabled,
  manifestOf,
  resolveSetting,
  strings,
} from "./entries.ts";

/** The folder that holds a scope's settings and installed packages. */
interface Home {
  scope: Scope;
  dir: string;
  settings: Record<string, unknown>;
}

interface Package {
  scope: Scope;
  /** Equal for two settings that name one package, whatever their versions. */
  identity: string;
  path: string;
  filter: string[] | undefined;
  /** When false, the setting changes only the extensions that its filter names. */
  autoload: boolean;
}

interface PackageEntry {
  file: string;
  scope: Scope;
  enabled: boolean;
}

/** The project's setting of a package replaces the personal one, unless it only amends it. */
export function packageEntries(homes: Home[]): PackageEntry[] {
  const packages = homes.flatMap(packagesOf);
  return packages.flatMap((setting) => {
    const same = packages.filter(({ identity }) => identity === setting.identity);
    if (setting.autoload) return same.find(({ autoload }) => autoload) === setting ? loaded(setting) : [];
    return amended({ ...setting, path: same.at(-1)?.path ?? setting.path });
  });
}

function packagesOf({ scope, dir, settings }: Home): Package[] {
  const listed: unknown[] = Array.isArray(settings["packages"]) ? settings["packages"] : [];
  return listed.flatMap((item) => {
    const setting = (typeof item === "string" ? { source: item } : Object(item)) as Record<string, unknown>;
    const { source, extensions, autoload } = setting;
    if (typeof source !== "string") return [];
    const installed = installPath(source.trim());
    const path = installed ? join(dir, installed) : resolveSetting(dir, source);
    const filter = extensions === undefined ? undefined : strings(extensions);
    return { scope, identity: installed ?? path, path, filter, autoload: autoload !== false };
  });
}

/** Where Pi installs an npm or git source, below the scope's folder. */
function installPath(source: string): string | undefined {
  const npm = /^npm:\s*(@?[^@]+)/.exec(source);
  if (npm) return `npm/node_modules/${npm[1]}`;
  if (!/^(git|https?|ssh):/.test(source)) return undefined;
  const address = source
    .replace(/^git:(?!\/\/)\s*/, "")
    .replace(/^(\w+:\/\/)?([^@/]+@)?/, "")
    .replace(/^(github|gitlab):/, "$1.com/")
    .replace(/:(\d+\/)?/, "/")
    .replace(/(\.git)?\/?([@#].*)?$/, "");
  return `git/${/^[^/.]+\/[^/]+$/.test(address) ? "github.com/" : ""}${address}`;
}

function loaded({ scope, path, filter }: Package): PackageEntry[] {
  return filesOf(path).map((file) => ({
    file,
    scope,
    enabled: !filter || (filter.length > 0 && isEnabled(file, filter, path)),
  }));
}

function amended({ scope, path, filter = [] }: Package): PackageEntry[] {
  return filesOf(path).flatMap((file) => {
    const last = filter.findLast((pattern) => isAbout(pattern, file, path));
    return last === undefined ? [] : { file, scope, enabled: !/^[!-]/.test(last) };
  });
}

const RESOURCES = ["extensions", "skills", "prompts", "themes"];

/** A package lists its extensions in its manifest, keeps them in `extensions/`, or is one itself. */
function filesOf(root: string): string[] {
  if (!statOf(root)?.isDirectory()) return entriesAt(root);
  const manifest = manifestOf(root);
  if (RESOURCES.some((kind) => kind in manifest)) return declaredFiles(root, strings(manifest["extensions"]));
  if (RESOURCES.some((kind) => statOf(join(root, kind)))) return entriesAt(join(root, "extensions"));
  return folderEntries(root);
}

function declaredFiles(root: string, entries: string[]): string[] {
  const overrides = entries.filter((entry) => /^[!+-]/.test(entry));
  return entries
    .filter((entry) => !overrides.includes(entry))
    .flatMap((entry) => (/[*?]/.test(entry) ? globSync(entry, { cwd: root }).sort() : entry))
    .flatMap((entry) => entriesAt(resolve(root, entry)))
    .filter((file) => isEnabled(file, overrides, root));
}
