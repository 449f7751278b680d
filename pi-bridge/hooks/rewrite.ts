/** Notices when a handler changes a call's input or a tool's result, and shows the change. */
import type { HandlerRecord } from "../protocol.ts";
import { clip, textOf } from "../text.ts";

type Rewrite = NonNullable<HandlerRecord["rewrote"]>;

const SHOWN_LENGTH = 8000;
const CONTEXT_LENGTH = 1000;
const MAX_DEPTH = 16;

/** A copy that shares its strings with `value`, so that a large input costs no more than a small one. */
export function outline(value: unknown, depth = 0): unknown {
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => outline(item, depth + 1));
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) copy[key] = outline(copy[key], depth + 1);
  return copy;
}

export function inputRewrite(before: unknown, after: unknown): Rewrite | undefined {
  return same(before, after) ? undefined : rewrite("input", show(before), show(after));
}

export function resultRewrite(before: unknown, after: unknown): Rewrite | undefined {
  return same(before, after) ? undefined : rewrite("result", textOf(before), textOf(after));
}

function same(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  const entries = Object.entries(a);
  return (
    entries.length === Object.keys(b).length &&
    entries.every(([key, item]) => same(item, Reflect.get(b, key)))
  );
}

/** JSON, with the line breaks in its strings made real so that a diff can tell lines apart. */
function show(input: unknown): string {
  return JSON.stringify(input, null, 2).replace(/\\(.)/g, (escape, letter) =>
    letter === "n" ? "\n" : escape,
  );
}

/** Long texts are shown from a little before their first difference. */
function rewrite(what: Rewrite["what"], before: string, after: string): Rewrite | undefined {
  if (before === after) return undefined;
  let common = 0;
  while (before[common] === after[common]) common++;
  const from =
    Math.max(before.length, after.length) > SHOWN_LENGTH ? Math.max(common - CONTEXT_LENGTH, 0) : 0;
  const excerpt = (text: string): string => (from > 0 ? "…" : "") + clip(text.slice(from), SHOWN_LENGTH);
  return { what, before: excerpt(before), after: excerpt(after) };
}
