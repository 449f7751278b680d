import type { Analysis } from "../analysis.ts";
import { entryAt, isFolder, list, walk } from "./disk.ts";
import { hasWildcard, matchesWildcard, unescapeWildcards } from "./wildcard.ts";

/**
 * The existing paths that a shell glob names, spelled as the glob is. Whoever types `**` means any depth, so it is
 * taken so whether or not the shell has `globstar` set.
 */
export function expandGlob(pattern: string, cwd: string, analysis: Analysis): string[] {
  const locate = (spelled: string): string => analysis.locate(cwd, spelled || ".");
  const parts = pattern.split("/");

  function step(prefix: string, part: string, isLast: boolean): string[] {
    const end = isLast ? "" : "/";
    analysis.spend("entries", 1);
    if (!hasWildcard(part)) return [prefix + unescapeWildcards(part) + end];
    if (part === "**") return descend(prefix, isLast);
    const entries = list(locate(prefix));
    analysis.spend("entries", entries.length);
    const found: string[] = [];
    entries.forEach((entry) => {
      const { name } = entry;
      const isShown = part.startsWith(".") || !name.startsWith(".");
      if (isShown && (isLast || !entry.isFile()) && matchesWildcard(part, name))
        found.push(prefix + name + end);
    });
    return found;
  }

  function descend(prefix: string, isLast: boolean): string[] {
    const found = isLast ? [] : [prefix];
    walk(locate(prefix), analysis.budget, (relative, entry) => {
      if (entry.name.startsWith(".")) return false;
      if (isLast || entry.isDirectory()) found.push(prefix + relative + (isLast ? "" : "/"));
      return true;
    });
    analysis.spend("entries", 0);
    return found;
  }

  const paths = parts.reduce(
    (prefixes, part, index) => prefixes.flatMap((prefix) => step(prefix, part, index === parts.length - 1)),
    [""],
  );
  if (hasWildcard(parts.at(-1) ?? "")) return paths;
  return paths.filter((path) => path !== "" && (pattern.endsWith("/") ? isFolder : entryAt)(locate(path)));
}
