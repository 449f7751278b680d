import { oneLine } from "../text.ts";
import type { Invocation } from "./programs/invocation.ts";

/** What a call does, as far as can be told without running it. */
export interface Effects {
  runs: Run[];
  accesses: Access[];
  /** Short reasons why there may be more. */
  unsure: string[];
  /** Set when the analysis gave up: which limit was passed, and what to do instead. */
  refusal?: string;
}

/** Text that may take work to learn, such as a program's output, and so is made only when it is needed. */
export type Text = () => string;

export interface Run {
  /** The name in the program table: no folder, version or `.exe`. */
  program: string;
  invocation: Invocation;
  cwd: string;
  input: Text;
  /** The runs whose output it is given, by a pipe or a substitution. */
  feeders: readonly Run[];
  /** It leaves uncommitted changes in files that are not known, as `git stash pop` does. */
  leavesChanges?: boolean;
}

export interface Access extends Reach {
  kind: "read" | "write";
  /** Absolute, with forward slashes. */
  path: string;
  by?: Run;
}

/** How an access treats what it finds at its path. By default it opens one file, through any link. */
export interface Reach {
  /** It acts on a link itself, as `rm` does, and not on what the link points to. */
  entry?: boolean;
  /** It acts on a folder too, as `rmdir` does. */
  folder?: boolean;
  /** It only makes an empty folder. */
  hollow?: boolean;
  /** It reaches what is in a folder. */
  tree?: Tree;
  /** It changes only a file that is there, so without one it does nothing. */
  inPlace?: boolean;
  /** What is written. */
  text?: Text;
  /** The word may not be a path at all, so it counts only if the file exists. */
  ifPresent?: boolean;
  /** Whether a file that is reached would most likely keep its meaning, as under a formatter. */
  spares?: (file: string) => boolean;
}

export interface Tree {
  /** The folder whose files will be there, when that is not the folder itself: the source of a copy. */
  like?: string;
  /** Whether a file is reached, or a folder entered. Left out, all are, and so is the folder itself. */
  accepts?: (relative: string, isFolder: boolean) => boolean;
}

/** Stands in a word or text for a part that only running the command would tell. */
export const UNKNOWN = "\uFFFC";
export const unknownText: Text = () => UNKNOWN;
export const noText: Text = () => "";

export function writesOf({ accesses }: Effects): Access[] {
  return accesses.filter(({ kind }) => kind === "write");
}

export function linesOf(text: string): string[] {
  return text
    .replaceAll("\r\n", "\n")
    .split("\n")
    .filter((line) => line !== "");
}

export const LIMITS = {
  /** The characters of one command. */
  size: 4_000_000,
  /** The levels of subshells, substitutions, functions and wrappers. */
  nesting: 64,
  /** The commands and words, once loops, braces and globs are expanded. */
  steps: 200_000,
  /** The characters that all expansions yield. */
  text: 32_000_000,
  /** The folder entries that one call looks at. */
  entries: 250_000,
} as const;

const REFUSALS: Record<keyof typeof LIMITS, string> = {
  size: "the command is longer than # characters; write large content with the write tool",
  nesting: "the command nests more than # levels deep; split it into simpler commands",
  steps: "the command expands to more than # words; split it into smaller commands",
  text: "the command expands to more than # characters; split it into smaller commands",
  entries: "the call reaches more than # files; name a smaller folder",
};

export function refusalFor(limit: keyof typeof LIMITS): string {
  return REFUSALS[limit].replace("#", String(LIMITS[limit]).replace(/\B(?=(\d{3})+$)/g, ","));
}

export class LimitError extends Error {
  constructor(limit: keyof typeof LIMITS) {
    super(refusalFor(limit));
  }
}

/** A word or path as one short line, for a message. */
export function shown(text: string): string {
  return oneLine(text, 160).replaceAll(UNKNOWN, "…");
}
