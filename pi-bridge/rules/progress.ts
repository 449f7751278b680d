import { remembered } from "../maps.ts";
import type { Found } from "./conditions.ts";
import type { GlobIndex } from "./glob-index.ts";
import type { GlobSet } from "./globs.ts";

/** The real path of a file that the agent wrote, with forward slashes. */
export type Written = string;

/** What the agent has done since the user's prompt. */
export interface Progress {
  /** It only ever grows. */
  wrote: Written[];
  used: Set<string>;
  /** The earlier calls that were let through, and have yet to end. */
  underWay?: readonly CallUnderWay[];
}

export interface CallUnderWay {
  tool: string;
  wrote: Written[];
}

/** Each file is matched once, so that a call costs no more at the end of a long run than at its start. */
const matched = new WeakMap<Written[], WeakMap<GlobSet, { count: number; found: Found[] }>>();

/** What may excuse a call. One that is under way may yet fail, unless it is a plain write. */
export function surePart(progress: Progress): Progress {
  return { ...progress, underWay: progress.underWay?.filter(({ tool }) => tool === "write") };
}

export function wroteIn({ wrote, underWay = [] }: Progress, set: GlobSet, index: GlobIndex): Found[] {
  const bySet = remembered(matched, wrote, () => new WeakMap());
  const known = remembered(bySet, set, () => ({ count: 0, found: [] }));
  for (const found of index.matching(set, wrote.slice(known.count))) known.found.push(found);
  known.count = wrote.length;
  const pending = index.matching(
    set,
    underWay.flatMap((call) => call.wrote),
  );
  return pending.length > 0 ? known.found.concat(pending) : known.found;
}

export function usedIn({ used, underWay = [] }: Progress): string[] {
  return [...used, ...underWay.map(({ tool }) => tool)];
}
