/** What the programs that list or search files have in common. */
import type { Command } from "../command.ts";
import type { Reach } from "../effects.ts";
import { walk } from "../files/disk.ts";
import type { Filter } from "../files/ignore.ts";
import { childOf } from "../files/paths.ts";
import { hasWildcard } from "../files/wildcard.ts";

const MAX_LISTED = 2000;
const MAX_VISITED = 20_000;
/** A longer line is no path, and is never given to the agent's regular expressions. */
export const MAX_TESTED = 300;

export interface Selection {
  enters: (relative: string) => boolean;
  lists: (relative: string, kind: "f" | "d" | "l") => boolean;
  spares?: Reach["spares"];
}

/** The files that pass a filter. */
export function filesBy(accepts: Filter, spares?: Reach["spares"]): Selection {
  return {
    enters: (relative) => accepts(relative, true),
    lists: (relative, kind) => kind === "f" && accepts(relative, false),
    spares,
  };
}

/**
 * The selected paths below `start`, whose real place is `folder`. In a large tree the list ends with one word that
 * stands for them all, so that only the parts which some rule guards are searched further.
 */
export function listBelow(
  { analysis }: Command,
  start: string,
  folder: string,
  selection: Selection,
  cost = 1,
): string[] {
  const { enters, lists, spares } = selection;
  const found: string[] = [];
  const allowed = Math.min(MAX_VISITED, (MAX_VISITED * 50) / cost, analysis.budget.entries);
  const budget = { entries: allowed };
  const finished = walk(folder, budget, (relative, entry) => {
    if (lists(relative, entry.isDirectory() ? "d" : entry.isSymbolicLink() ? "l" : "f")) {
      if (found.push(childOf(start, relative)) === MAX_LISTED) budget.entries = 0;
      if (spares) (analysis.doubtful ??= new Map()).set(childOf(folder, relative), spares);
    }
    return entry.isDirectory() && enters(relative);
  });
  analysis.budget.entries -= allowed - Math.max(budget.entries, 0);
  if (finished) return found;
  const accepts: Filter = (relative, isFolder) => (isFolder ? enters(relative) : lists(relative, "f"));
  return [...found, analysis.standIn(start, { tree: { accepts }, spares })];
}

/** The folder or file that a word starts from, and the parts of a glob that follow. Go writes `./...` for a folder. */
export function splitAtGlob(word: string): { start: string; glob: string[] } {
  const parts = word.split("/");
  if (parts.at(-1) === "...") parts.pop();
  const wild = parts.findIndex(hasWildcard);
  const glob = wild < 0 ? [] : parts.splice(wild);
  return { start: parts.join("/") || ".", glob };
}

/** The agent's regular expression, if it is plain enough to be quick on a path and to mean the same here. */
export function plainRegExp(
  source: string,
  dialect: "basic" | "extended" | "fixed",
  flags = "",
): RegExp | undefined {
  const swapped =
    dialect === "basic" ? source.replace(/\\?[(){}|+?]/g, (mark) => mark[1] ?? `\\${mark}`) : source;
  const pattern = dialect === "fixed" ? source.replace(/[^\w\s]/g, "\\$&") : swapped;
  const syntax = pattern.replace(/\\[^1-9<>]/g, "");
  const count = (marks: RegExp): number => syntax.match(marks)?.length ?? 0;
  if (source.length > 200 || /\)[*+{]|\[:|\\|\uFFFC/.test(syntax)) return undefined;
  if (count(/[*+{]/g) > 2 || count(/[(?]/g) > 4) return undefined;
  try {
    return new RegExp(pattern, flags);
  } catch {
    return undefined;
  }
}
