/**
 * Patterns with `*`, `?`, `[a-z]`, `{a,b}` and backslash escapes. The agent writes many of them, and as regular
 * expressions a few stars could take hours to fail, so they are matched directly.
 */
import { LimitError, LIMITS } from "../effects.ts";

export function hasWildcard(pattern: string): boolean {
  const bare = pattern.includes("\\") ? pattern.replace(/\\./gs, "") : pattern;
  return bare.includes("*") || bare.includes("?") || bare.includes("[");
}

/** The pattern that matches just this text. */
export function escapeWildcards(text: string): string {
  return text.replace(/[\\*?[\]{},]/g, "\\$&");
}

export function unescapeWildcards(pattern: string): string {
  return pattern.includes("\\") ? pattern.replace(/\\(.)/gs, "$1") : pattern;
}

/** Beyond this many comparisons for each character, a pattern is taken not to match. */
const EFFORT = 256;

/** Whether the pattern matches all of the text. Here a star matches slashes too. */
export function matchesWildcard(pattern: string, text: string): boolean {
  let at = 0;
  let afterStar = -1;
  let retry = 0;
  for (let index = 0, effort = EFFORT * (text.length + 1); index < text.length; effort--) {
    if (pattern[at] === "*") {
      afterStar = ++at;
      retry = index;
      continue;
    }
    at = matchOne(pattern, at, text[index++] ?? "");
    if (at >= 0) continue;
    if (afterStar < 0 || effort < 0) return false;
    at = afterStar;
    index = ++retry;
  }
  while (pattern[at] === "*") at++;
  return at === pattern.length;
}

const BRACKET = /\[([!^]?)(\]?(?:\[:\w+:\]|[^\]]){0,64})\]/y;
const CLASSES: Readonly<Record<string, string>> = {
  alpha: "a-zA-Z",
  alnum: "a-zA-Z0-9",
  digit: "0-9",
  lower: "a-z",
  upper: "A-Z",
  space: " \t\r\n",
};

/** Where the pattern goes on after matching `char` at `at`, or -1. */
function matchOne(pattern: string, at: number, char: string): number {
  const wanted = pattern[at];
  if (wanted === "?") return at + 1;
  if (wanted === "\\" && at + 1 < pattern.length) return pattern[at + 1] === char ? at + 2 : -1;
  return (wanted === "[" ? matchBracket(pattern, at, char) : undefined) ?? (wanted === char ? at + 1 : -1);
}

/** Undefined for a bracket that is never closed, and so is plain text. */
function matchBracket(pattern: string, at: number, char: string): number | undefined {
  BRACKET.lastIndex = at;
  const bracket = BRACKET.exec(pattern);
  if (!bracket) return undefined;
  const [whole, negated, members = ""] = bracket;
  const ranges = members.replace(/\[:(\w+):\]/g, (_, name: string) => CLASSES[name] ?? "");
  const isMember = [...unescapeWildcards(ranges).matchAll(/(.)(?:-(.))?/gs)].some(
    ([, first = "", last = first]) => first <= char && char <= last,
  );
  return isMember === !negated ? at + whole.length : -1;
}

/** How a path stands to a glob. */
export interface Fit {
  /** The glob matches the path. */
  exact: boolean;
  /** It matches the path or a folder above it. */
  covers: boolean;
  /** It could match something further down. */
  leads: boolean;
}

/** Compares a glob with a path, both split at their slashes. `**` stands for any number of folders. */
export function fit(glob: readonly string[], names: readonly string[]): Fit {
  let places = arrive(glob, [], 0);
  let covers = places.includes(glob.length);
  for (const name of names) {
    const next: number[] = [];
    for (const place of places) {
      const part = glob[place];
      if (part === "**") arrive(glob, next, place);
      // A name such as `[id].tsx` matches itself, as its author means it to.
      else if (part === name || (part && matchesWildcard(part, name))) arrive(glob, next, place + 1);
    }
    places = next;
    covers ||= places.includes(glob.length);
  }
  return { exact: places.includes(glob.length), covers, leads: places.some((place) => place < glob.length) };
}

function arrive(glob: readonly string[], places: number[], place: number): number[] {
  for (let next = place; !places.includes(next); next++) {
    places.push(next);
    if (glob[next] !== "**") break;
  }
  return places;
}

/** Every alternative that the braces spell out, in order. `range` gives the values of `{1..9}`. */
export function expandBraces(pattern: string, range?: (body: string) => string[] | undefined): string[] {
  if (!pattern.includes("{")) return [pattern];
  const done: string[] = [];
  const pending = [pattern];
  let size = 0;
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = innermostGroup(next, range);
    if (!group) done.push(next);
    for (const choice of group?.choices.reverse() ?? []) {
      pending.push(next.slice(0, group?.start) + choice + next.slice(group?.end));
      size += next.length + LIMITS.text / LIMITS.steps;
      if (size > LIMITS.text) throw new LimitError("steps");
    }
  }
  return [...new Set(done)];
}

function innermostGroup(
  pattern: string,
  range?: (body: string) => string[] | undefined,
): { start: number; end: number; choices: string[] } | undefined {
  const open: number[][] = [];
  for (let at = 0; at < pattern.length; at++) {
    const char = pattern[at];
    if (char === "\\") at++;
    else if (char === "{") open.push([at]);
    else if (char === ",") open.at(-1)?.push(at);
    const marks = char === "}" ? open.pop() : undefined;
    if (!marks) continue;
    const parts = marks.map((mark, index) => pattern.slice(mark + 1, marks[index + 1] ?? at));
    const choices = parts.length > 1 ? parts : range?.(parts.join(""));
    if (choices) return { start: marks[0] ?? 0, end: at + 1, choices };
  }
  return undefined;
}
