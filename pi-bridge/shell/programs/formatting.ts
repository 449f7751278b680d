/** Formatters and linters, which go through folders for the files of their language. */
import { extname } from "node:path";
import type { Command } from "../command.ts";
import { ignoredBelow, listing, onDemand, type Filter } from "../files/ignore.ts";
import { below, childOf, namesIn } from "../files/paths.ts";
import { expandBraces, fit } from "../files/wildcard.ts";
import { isListed } from "../names.ts";
import { splitAtGlob } from "./listing.ts";

interface Formatter {
  /** The extensions of the files that it takes from a folder. */
  takes: string;
  /** The options with which it writes. Left out, it writes unless one of `checks` is given. */
  writes?: string;
  checks?: string;
  ignoreFile?: string;
}

export function formatter(tool: Formatter): (command: Command) => void {
  return (command) => {
    const { operands } = command;
    const isWrite = tool.writes ? command.has(tool.writes) : !(tool.checks && command.has(tool.checks));
    const words = operands.length > 0 || command.has("stdin-filepath stdin") ? operands : ["."];
    for (const word of words.flatMap((pattern) => (pattern.startsWith("!") ? [] : expandBraces(pattern)))) {
      const { start, glob } = splitAtGlob(word);
      const places = { cwd: command.locate("."), folder: command.locate(start) };
      const tree = { accepts: onDemand(() => filterFor(tool, exclusionsOf(command), places, glob)) };
      if (isWrite) command.write(start, { tree, folder: true, spares: () => true });
      else command.read(start, { tree });
    }
  };
}

function exclusionsOf(command: Command): string[] {
  const negated = command.operands.filter((word) => word.startsWith("!")).map((word) => word.slice(1));
  return ["node_modules", ".git", ...negated, ...command.values("exclude")];
}

function filterFor(
  { takes, ignoreFile }: Formatter,
  exclusions: readonly string[],
  { cwd, folder }: { cwd: string; folder: string },
  glob: readonly string[],
): Filter {
  const isIgnored = ignoredBelow(folder, ignoreFile ? [ignoreFile] : []);
  const isExcluded = listing(exclusions);
  return (relative, isFolder) => {
    if (!isFolder && !isListed(takes, extname(relative).slice(1))) return false;
    if (glob.length > 0 && !fit(glob, namesIn(relative))[isFolder ? "leads" : "exact"]) return false;
    return (
      !isExcluded(below(cwd, childOf(folder, relative)) ?? relative, isFolder) &&
      !isIgnored(relative, isFolder)
    );
  };
}
