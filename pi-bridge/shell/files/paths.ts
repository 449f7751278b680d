/** Paths as text. Here every path is absolute and has forward slashes, on Windows too: `C:/app/a.ts`. */
import { posix, win32 } from "node:path";

/** The path rules of the machine that a call runs on. */
export interface Host {
  windows: boolean;
  /** Names that differ only in letter case, or in how an accent is encoded, are one file. */
  foldsCase: boolean;
  home: string;
}

/** Where `text` leads from `cwd`, going by its spelling alone. */
export function resolvePath(host: Host, cwd: string, text: string): string {
  if (host.windows) return resolveOnWindows(cwd, text);
  const path = text.startsWith("/") ? text : `${cwd}/${text}`;
  return path.includes("/.") || path.includes("//") || path.endsWith("/") ? posix.resolve(path) : path;
}

function resolveOnWindows(cwd: string, text: string): string {
  const native = text
    .replaceAll("\\", "/")
    .replace(/^\/\/[?.]\/(UNC\/)?/, (_, share) => (share ? "//" : ""))
    .replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)/i, "$1:/")
    .replace(/::\$DATA$/i, "");
  return win32
    .resolve(cwd, native)
    .replaceAll("\\", "/")
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase())
    .replace(/\/$/, "");
}

export function expandHome(host: Host, text: string): string {
  const atHome = text === "~" || text.startsWith("~/") || (host.windows && text.startsWith("~\\"));
  return atHome ? host.home + text.slice(1) : text;
}

/** The path as the operating system and its users write it. */
export function nativePath(host: Host, path: string): string {
  return host.windows ? path.replaceAll("/", "\\") : path;
}

/** Equal for two spellings of one name. */
export function pathKey(host: Host, path: string): string {
  return host.foldsCase ? path.normalize("NFC").toLowerCase() : path;
}

export function childOf(folder: string, name: string): string {
  if (name === "") return folder;
  return folder.endsWith("/") ? folder + name : `${folder}/${name}`;
}

/** The top of a file system is its own parent. */
export function parentOf(path: string): string {
  const slash = path.lastIndexOf("/");
  const isServer = slash === 1 && path.startsWith("/");
  return slash < 0 || isServer ? path : path.slice(0, slash) || "/";
}

export function nameOf(path: string): string {
  let end = path.length;
  while (path[end - 1] === "/") end--;
  return path.slice(path.lastIndexOf("/", end - 1) + 1, end);
}

export function namesIn(path: string): string[] {
  return path.split("/").filter((name) => name !== "");
}

/** The way from `folder` down to `path`: empty for the folder itself, and undefined for a path outside it. */
export function below(folder: string, path: string): string | undefined {
  if (path === folder) return "";
  const prefix = folder.endsWith("/") ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}
