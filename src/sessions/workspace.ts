import { realpathSync } from "node:fs";
import { posix, win32 } from "node:path";
import { remembered } from "../../pi-bridge/maps.ts";

/** Windows and macOS ignore the case of a name, and macOS also how its accents are composed. */
export function foldName(name: string, platform: NodeJS.Platform = process.platform): string {
  if (platform === "darwin") return name.normalize().toLowerCase();
  return platform === "win32" ? name.toLowerCase() : name;
}

/**
 * The way from `folder` down to `path`, with forward slashes and as `path` spells it. It is empty for the folder
 * itself, and undefined for a path outside it. Links are not followed.
 */
export function pathWithin(folder: string, path: string, platform = process.platform): string | undefined {
  const paths = platform === "win32" ? win32 : posix;
  const relative = paths.relative(foldName(folder, platform), foldName(path, platform));
  const steps = relative.split(paths.sep);
  if (steps[0] === ".." || paths.isAbsolute(relative)) return undefined;
  return relative && paths.resolve(path).split(paths.sep).slice(-steps.length).join("/");
}

/** Whether `path` is `folder` or lies below it. */
export function liesIn(folder: string, path: string, platform = process.platform): boolean {
  return pathWithin(folder, path, platform) !== undefined;
}

export function isSamePath(a: string, b: string, platform = process.platform): boolean {
  return pathWithin(a, b, platform) === "";
}

/** The folders whose sessions a client may see. */
export class Workspace {
  /** Each folder as it was opened, and as it really is. */
  readonly folders: readonly string[];
  /** Thousands of session files share a few working directories. */
  readonly #held = new Map<string, boolean>();

  constructor(folders: readonly string[]) {
    this.folders = [...new Set(folders.flatMap(spellings))];
  }

  holds(cwd: string): boolean {
    return remembered(this.#held, cwd, () =>
      spellings(cwd).some((path) => this.folders.some((folder) => liesIn(folder, path))),
    );
  }
}

function spellings(path: string): string[] {
  try {
    return [path, realpathSync.native(path)];
  } catch {
    // A past session's folder may be gone.
    return [path];
  }
}
