/** Which files the paths given to git stand for. */
import type { Command } from "../command.ts";
import type { Text } from "../effects.ts";
import { entryAt, realPath } from "../files/disk.ts";
import { fileStates, type FileState } from "../files/git-index.ts";
import { ignoredBelow, workTreeOf, type Filter } from "../files/ignore.ts";
import { below, childOf, nameOf, type Host } from "../files/paths.ts";
import { hasWildcard, matchesWildcard } from "../files/wildcard.ts";
import { filesBy, listBelow, splitAtGlob } from "./listing.ts";
import { printLines } from "./printing.ts";

/** The pattern in a pathspec that excludes. */
function exclusionIn(spec: string): string | undefined {
  if (!spec.startsWith(":")) return undefined;
  const magic = [":!", ":^", ":(exclude)"].find((start) => spec.startsWith(start));
  return magic && spec.slice(magic.length, spec.endsWith("/") ? -1 : undefined);
}

export function topOf(command: Command): string {
  return workTreeOf(command.locate(".")) ?? command.locate(".");
}

/** What the pathspecs of one command have in common. */
interface Repository {
  host: Host;
  cwd: string;
  excluded: string[];
  states?: (file: string) => FileState;
}

export function targets(command: Command, pathspecs: readonly string[]): Target[] {
  const repository: Repository = { host: command.analysis.host, cwd: command.locate("."), excluded: [] };
  const included = pathspecs.filter((spec) => {
    const pattern = exclusionIn(spec);
    if (pattern !== undefined) repository.excluded.push(pattern);
    return pattern === undefined;
  });
  return (included.length > 0 ? included : ["."]).map((spec) => new Target(command, spec, repository));
}

/** A file or folder that a pathspec names, and which of the files in it are meant. */
export class Target {
  readonly word: string;
  readonly path: string;
  readonly #glob: string | undefined;
  readonly #repository: Repository;
  #ignored: Filter | undefined;

  constructor(command: Command, magic: string, repository: Repository) {
    const spec = magic.startsWith(":/") ? childOf(topOf(command), magic.slice(2)) : magic;
    this.#glob = hasWildcard(spec) ? spec : undefined;
    this.#repository = repository;
    this.word = this.#glob ? splitAtGlob(spec).start : spec;
    this.path = command.locate(this.word);
  }

  accepts(relative: string, isFolder: boolean): boolean {
    const { cwd, excluded } = this.#repository;
    const name = below(cwd, childOf(this.path, relative)) ?? relative;
    if (nameOf(relative) === ".git" || excluded.some((pattern) => matchesWildcard(pattern, name)))
      return false;
    if (isFolder || !this.#glob) return true;
    return matchesWildcard(this.#glob, this.word === "." ? relative : childOf(this.word, relative));
  }

  isIgnored(relative: string, isFolder: boolean): boolean {
    return (this.#ignored ??= ignoredBelow(this.path))(relative, isFolder);
  }

  stateOf(relative: string): FileState {
    const { host, cwd } = this.#repository;
    const states = (this.#repository.states ??= fileStates(realPath(host, cwd)));
    return states(childOf(realPath(host, this.path), relative));
  }

  /** The files that git tracks or would track. */
  unignored(): Filter {
    return (relative, isFolder) => this.accepts(relative, isFolder) && !this.isIgnored(relative, isFolder);
  }

  /** A file that git tracks counts even if it is ignored, as a `.env` that was committed by mistake often is. */
  inState(...states: FileState[]): Filter {
    return (relative, isFolder) => {
      if (!this.accepts(relative, isFolder)) return false;
      const state = isFolder ? undefined : this.stateOf(relative);
      if (state && !states.includes(state)) return false;
      return state === "changed" || state === "unchanged" || !this.isIgnored(relative, isFolder);
    };
  }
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
