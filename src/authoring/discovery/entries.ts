/** How Pi turns a path or a pattern in its settings into extensions' entry files. */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import picomatch from "picomatch";
import { namesIn, statOf } from "../files.ts";

/** The file's text, or nothing where it cannot be read, which Pi also passes over. */
function readOptional(file: string): string {
  try {
    return existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
  } catch {
    return "";
  }
}

export function readJson(file: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(readOptional(file) || "{}")) as Record<string, unknown>;
  } catch {
    return {};
  }
}

export function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

/** The `pi` section of a folder's package.json. */
export function manifestOf(dir: string): Record<string, unknown> {
  return Object(readJson(join(dir, "package.json"))["pi"]) as Record<string, unknown>;
}

export function resolveSetting(dir: string, entry: string): string {
  const path = entry.trim();
  if (path.startsWith("file:///")) return fileURLToPath(path);
  return resolve(
    dir,
    path.replace(/^~(?=$|[\\/])/, () => homedir()),
  );
}

/** A file is its own entry. A folder is one extension if it has a manifest or an index, and else holds several. */
export function entriesAt(path: string): string[] {
  const stats = statOf(path);
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const own = folderEntries(path);
  if (own.length > 0) return own;
  const isIgnored = ignoreRules(path);
  return namesIn(path).flatMap((name) => {
    if (name.startsWith(".") || name === "node_modules") return [];
    const child = join(path, name);
    const entry = statOf(child);
    if (!entry || isIgnored(name, entry.isDirectory())) return [];
    if (entry.isDirectory()) return folderEntries(child);
    return entry.isFile() && /\.[jt]s$/.test(name) ? [child] : [];
  });
}

export function folderEntries(dir: string): string[] {
  const declared = strings(manifestOf(dir)["extensions"]).flatMap((entry) => {
    const path = resolve(dir, entry);
    return statOf(path)?.isFile() ? [path] : indexIn(path);
  });
  return declared.length > 0 ? declared : indexIn(dir);
}

function indexIn(dir: string): string[] {
  return [join(dir, "index.ts"), join(dir, "index.js")].filter((file) => existsSync(file)).slice(0, 1);
}

/** Only a folder's direct children are ever tested, so a name is all that a rule has to match. */
function ignoreRules(dir: string): (name: string, isFolder: boolean) => boolean {
  const rules = [".gitignore", ".ignore", ".fdignore"]
    .flatMap((name) => readOptional(join(dir, name)).split("\n"))
    .map((line) => line.trim())
    .flatMap((line) => {
      const glob = line.replace(/^!?\/?|\/$/g, "");
      if (!glob || line.startsWith("#")) return [];
      return {
        matches: picomatch(glob, { nocase: true }),
        keeps: line.startsWith("!"),
        foldersOnly: line.endsWith("/"),
      };
    });
  return (name, isFolder) =>
    rules.findLast((rule) => (isFolder || !rule.foldersOnly) && rule.matches(name))?.keeps === false;
}

export function isPattern(entry: string): boolean {
  return /^[!+-]|[*?]/.test(entry);
}

/** Plain globs narrow the set and `!` excludes; `+path` and then `-path` overrule both. */
export function isEnabled(file: string, patterns: string[], dir: string): boolean {
  const signed = (sign: string): boolean =>
    patterns.some((pattern) => pattern.startsWith(sign) && isAbout(pattern, file, dir));
  if (signed("-")) return false;
  if (signed("+")) return true;
  const globs = patterns.filter((pattern) => !/^[!+-]/.test(pattern));
  return !signed("!") && (globs.length === 0 || globs.some((glob) => isAbout(glob, file, dir)));
}

/** Whether a pattern, whatever its sign, is about this file. */
export function isAbout(pattern: string, file: string, dir: string): boolean {
  if (/^[+-]/.test(pattern)) return resolve(dir, pattern.slice(1)) === file;
  const glob = pattern.replace(/^!/, "").replaceAll(sep, "/");
  const spellings = [relative(dir, file), basename(file), file].map((path) => path.replaceAll(sep, "/"));
  return glob !== "" && spellings.some((path) => picomatch.isMatch(path, glob));
}
