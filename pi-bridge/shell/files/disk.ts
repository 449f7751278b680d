/** Looks at the disk. What cannot be looked at counts as absent, so nothing here throws. */
import { lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import type { Dirent, Stats } from "node:fs";
import { homedir } from "node:os";
import { LIMITS } from "../effects.ts";
import { childOf, nameOf, parentOf, resolvePath, type Host } from "./paths.ts";

const QUIET = { throwIfNoEntry: false } as const;
/** Operating systems give up on a path at about this many links, and this many characters. */
const MAX_LINKS = 40;
const MAX_PATH = 4096;

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** What is at the path, without following a link there. */
export function entryAt(path: string): Stats | undefined {
  return attempt(() => lstatSync(path, QUIET));
}

export function targetAt(path: string): Stats | undefined {
  return attempt(() => statSync(path, QUIET));
}

/** Whether two paths lead to one file or folder. */
export function isSameEntry(one: string, other: string): boolean {
  return attempt(() => realpathSync.native(one) === realpathSync.native(other)) ?? false;
}

export function isFolder(path: string): boolean {
  return targetAt(path)?.isDirectory() ?? false;
}

export function list(folder: string): Dirent[] {
  return attempt(() => readdirSync(childOf(folder, "."), { withFileTypes: true })) ?? [];
}

/** Only a regular file of a known, bounded size is read: a pipe, a device or a file in /proc could block for good. */
export function readBytes(file: string, maxSize: number = LIMITS.size): Buffer | undefined {
  const stats = targetAt(file);
  if (!stats?.isFile() || stats.size > maxSize) return undefined;
  return stats.size === 0 ? Buffer.alloc(0) : attempt(() => readFileSync(file));
}

export function readText(file: string, maxSize?: number): string | undefined {
  const text = readBytes(file, maxSize)?.toString();
  return text?.startsWith("\uFEFF") ? text.slice(1) : text;
}

/**
 * The path with every link followed, also where its end, or a link's target, does not exist yet. An error costs more
 * than a look, so one that is not `likely` to exist is looked for first.
 */
export function realPath(host: Host, path: string, likely = false, links = 0): string {
  if (path.length > MAX_PATH || parentOf(path) === path) return path;
  const isAbsent = !likely && !entryAt(path);
  const real = !isAbsent && attempt(() => realpathSync.native(path));
  if (real) return host.windows ? resolvePath(host, path, real) : real;
  const folder = realPath(host, parentOf(path), isAbsent, links);
  const target =
    !isAbsent && entryAt(path)?.isSymbolicLink() && links < MAX_LINKS && attempt(() => readlinkSync(path));
  return target
    ? realPath(host, resolvePath(host, folder, target), false, links + 1)
    : childOf(folder, nameOf(path));
}

/** The real path of the entry itself: a link at the end is not followed. */
export function realEntry(host: Host, path: string): string {
  return childOf(realPath(host, parentOf(path), true), nameOf(path));
}

/**
 * Visits what is below a folder, nearest first, and enters each folder for which `visit` returns true.
 * Links are not followed. Returns false if it ran out of `budget` first.
 */
export function walk(
  folder: string,
  budget: { entries: number },
  visit: (relative: string, entry: Dirent) => boolean,
): boolean {
  const queue = [""];
  for (const inner of queue) {
    for (const entry of list(childOf(folder, inner))) {
      if (--budget.entries < 0) return false;
      const relative = inner === "" ? entry.name : `${inner}/${entry.name}`;
      if (visit(relative, entry) && entry.isDirectory()) queue.push(relative);
    }
  }
  return true;
}

/** This machine's rules. Case is a matter of the volume and not of the system, so the root is asked. */
export function hostAt(root: string): Host {
  const windows = process.platform === "win32";
  const name = nameOf(root);
  const otherCase = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  const entry = otherCase === name ? undefined : entryAt(root);
  const foldsCase =
    windows ||
    (entry ? entry.ino === entryAt(childOf(parentOf(root), otherCase))?.ino : process.platform === "darwin");
  return { windows, foldsCase, home: windows ? homedir().replaceAll("\\", "/") : homedir() };
}
