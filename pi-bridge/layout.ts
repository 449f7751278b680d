import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, parse, resolve } from "node:path";
import { isSameEntry, readText } from "./shell/files/disk.ts";

export const SCOPES = ["project", "personal"] as const;
export type Scope = (typeof SCOPES)[number];

/** The two folders that everything else is found from. */
export interface Layout {
  /** The project's root. */
  root: string;
  /** Pi's agent directory. */
  agentDir: string;
}

/** Pi's agent directory, found as Pi finds it. */
export function defaultAgentDir(): string {
  const configured = process.env["PI_CODING_AGENT_DIR"];
  if (!configured) return join(homedir(), ".pi", "agent");
  return resolve(configured.replace(/^~(?=$|[\\/])/, () => homedir()));
}

/**
 * The nearest folder at or above `cwd` that has Pi extensions or is a git work tree, or else `cwd`. A submodule with
 * no extensions of its own is a part of the project above it, if that has any.
 */
export function projectRoot(cwd: string): string {
  let workTree: string | undefined;
  let outermost: string | undefined;
  for (const dir of foldersUpFrom(cwd)) {
    // A home folder kept in git is a store of dotfiles, not the project of everything below it.
    if (dir !== cwd && isSameEntry(dir, homedir())) break;
    if (outermost && !hasSubmodule(dir, outermost)) continue;
    if (existsSync(join(dir, ".pi", "extensions"))) return dir;
    if (existsSync(join(dir, ".git"))) workTree ??= dir;
    if (workTree) outermost = dir;
  }
  return workTree ?? cwd;
}

function hasSubmodule(dir: string, inner: string): boolean {
  const file = join(dir, ".gitmodules");
  const paths = readText(file)?.matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]*)/gm) ?? [];
  return [...paths].some(([, path = ""]) => resolve(dir, path.trim()) === inner);
}

/** The path itself, and then each folder above it. */
export function foldersUpFrom(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...foldersUpFrom(dirname(path))];
}

export function extensionsDir({ root, agentDir }: Layout, scope: Scope): string {
  return scope === "project" ? join(root, ".pi", "extensions") : join(agentDir, "extensions");
}

export function rulesFile(layout: Layout, scope: Scope): string {
  return join(extensionsDir(layout, scope), "hooklens.jsonc");
}

export function bridgeDir(layout: Layout, scope: Scope): string {
  return join(extensionsDir(layout, scope), "hooklens");
}

/** The owner-only folder in which running sessions announce themselves. */
export function pairingDir(agentDir: string): string {
  return join(agentDir, "hooklens", "sessions");
}

/** A hook is named after its file, or after its folder or package where the file is only an entry point. */
export function hookName(file: string): string {
  const { name, dir } = parse(file);
  if (name !== "index") return name;
  let folder = dir;
  while (/^(src|dist|lib|build|pi|extensions?)$/.test(basename(folder))) folder = dirname(folder);
  return basename(folder) === ".pi" || basename(folder) === "" ? name : basename(folder);
}
