/** Which files the paths given to git stand for. */
import type { Command } from "../command.ts";
import type { Text } from "../effects.ts";
import { entryAt, realPath } from "../files/disk.ts";
import { fileStates, type FileState } from "../files/git-index.ts";
import { ignoredBelow, onDemand, workTreeOf, type Filter } from "../files/ignore.ts";
import { below, childOf, nameOf } from "../files/paths.ts";
import { hasWildcard, matchesWildcard } from "../files/wildcard.ts";
import { filesBy, listBelow } from "./listing.ts";
import { printLines } from "./printing.ts";

/** A file or folder that a pathspec names, and which of the files in it are meant. */
export interface Target {
  word: string;
  path: string;
  accepts: Filter;
  isIgnored: Filter;
  stateOf: (relative: string) => FileState;
}

/** The pattern in a pathspec that excludes. */
function exclusionIn(spec: string): string | undefined {
  const magic = [":!", ":^", ":(exclude)"].find((start) => spec.startsWith(start));
  return magic && spec.slice(magic.length, spec.endsWith("/") ? -1 : undefined);
}

export function topOf(command: Command): string {
  return workTreeOf(command.locate(".")) ?? command.locate(".");
}

export function targets(command: Command, pathspecs: readonly string[]): Target[] {
  const cwd = command.locate(".");
  const real = (path: string): string => realPath(command.analysis.host, path);
  const states = fileStates(() => real(cwd));
  const excluded = pathspecs.map(exclusionIn).filter((pattern) => pattern !== undefined);
  const included = pathspecs.filter((spec) => exclusionIn(spec) === undefined);
  return (included.length > 0 ? included : ["."]).map((magic) => {
    const spec = magic.startsWith(":/") ? childOf(topOf(command), magic.slice(2)) : magic;
    const glob = hasWildcard(spec) ? spec : undefined;
    const word = glob ? glob.slice(0, glob.lastIndexOf("/", glob.search(/[*?[]/)) + 1) || "." : spec;
    const path = command.locate(word);
    const accepts: Filter = (relative, isFolder) => {
      const name = below(cwd, childOf(path, relative)) ?? relative;
      if (nameOf(relative) === ".git" || excluded.some((pattern) => matchesWildcard(pattern, name)))
        return false;
      return isFolder || !glob || matchesWildcard(glob, word === "." ? relative : childOf(word, relative));
    };
    const stateOf = (relative: string): FileState => states(childOf(real(path), relative));
    return { word, path, accepts, isIgnored: onDemand(() => ignoredBelow(path)), stateOf };
  });
}

/** The files that git tracks or would track. */
export function unignored({ accepts, isIgnored }: Target): Filter {
  return (relative, isFolder) => accepts(relative, isFolder) && !isIgnored(relative, isFolder);
}

/** A file that git tracks counts even if it is ignored, as a `.env` that was committed by mistake often is. */
export function inState(target: Target, ...states: FileState[]): Filter {
  const isUnignored = unignored(target);
  return (relative, isFolder) => {
    if (isFolder) return isUnignored(relative, true);
    const state = target.accepts(relative, false) && target.stateOf(relative);
    return state && states.includes(state) && (state !== "untracked" || isUnignored(relative, false));
  };
}

/** The operands that are paths and not revisions: those after `--`, or else those that git would find on disk. */
export function pathsOf(command: Command, operands = command.operands): readonly string[] {
  const { beforeDashes } = command.invocation;
  if (beforeDashes !== undefined) return command.operands.slice(beforeDashes);
  return operands.filter((word) => word.includes("*") || exclusionIn(word) || entryAt(command.locate(word)));
}

export function listFiles(
  command: Command,
  chosen: readonly Target[],
  filterOf: (target: Target) => Filter,
): Text {
  return printLines(command, () =>
    chosen.flatMap((target) => {
      if (!command.analysis.isFolder(target.path)) return target.word;
      const files = listBelow(command, target.word, target.path, filesBy(filterOf(target)));
      return files.map((file) => file.replace(/^\.\//, ""));
    }),
  );
}
