/** Finds the lines that a call changes, as anchors that hold none of the file's text. */
import { readFileSync, statSync } from "node:fs";
import { diffArrays } from "diff";
import { linePrint, type Anchor, type Span } from "../hit.ts";
import type { Call } from "../rules/call.ts";
import type { Rulebook } from "../rules/rulebook.ts";

/** A larger file is marked as a whole, so that a hit never makes Pi wait. */
const MAX_FILE_BYTES = 2 ** 20;
/** Beyond this many added and removed lines, all from the first change to the last is one span. */
const MAX_DIFF_LINES = 60;

/** The files that a call writes, or the one that it reads, whose path resolves in the same way. */
export function filesOf(call: Call, { evaluator }: Rulebook): string[] {
  return evaluator
    .written(call.tool === "read" ? { ...call, tool: "edit" } : call)
    .filter((file) => !file.startsWith("/dev/"));
}

/** A file's text; empty if it does not exist yet, and nothing if it is too large or cannot be read. */
export function textAt(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return "";
    return stats.isFile() && stats.size <= MAX_FILE_BYTES
      ? normalised(readFileSync(file, "utf8"))
      : undefined;
  } catch {
    return undefined;
  }
}

/** The lines that a `write` or an `edit` changes. What any other call changes can be seen only once it has run. */
export function spansOf(call: Call, file: string, hasRun: boolean): Span[] {
  const text = call.tool === "edit" || call.tool === "write" ? textAt(file) : undefined;
  if (text === undefined) return [];
  const [before, after] = hasRun ? [textBefore(call, text), text] : [text, textAfter(call, text)];
  return before === undefined || after === undefined ? [] : spansBetween(before, after);
}

/** The text that a `write` or an `edit` would leave, which is known before it runs. */
function textAfter(call: Call, before: string): string | undefined {
  const { content } = call.input;
  if (call.tool !== "write") return edited(call, before, "oldText", "newText");
  return typeof content === "string" && content.length <= MAX_FILE_BYTES ? normalised(content) : undefined;
}

/** The text that an `edit` started from, for a rule that fires once it has run. */
function textBefore(call: Call, after: string): string | undefined {
  return edited(call, after, "newText", "oldText");
}

function edited(
  { tool, input: { edits } }: Call,
  text: string,
  from: string,
  to: string,
): string | undefined {
  if (tool !== "edit" || !Array.isArray(edits)) return undefined;
  const found = edits
    .map(
      (edit?: Record<string, unknown>) =>
        [normalised(String(edit?.[from])), normalised(String(edit?.[to]))] as const,
    )
    .map(([old, next]) => ({ at: text.indexOf(old), length: old.length, next }))
    .sort((a, b) => b.at - a.at);
  // Pi also matches loosely. Such an edit is placed once it has run.
  if (found.some(({ at }) => at < 0)) return undefined;
  return found.reduce(
    (result, { at, length, next }) => result.slice(0, at) + next + result.slice(at + length),
    text,
  );
}

export function spansBetween(beforeText: string, afterText: string): Span[] {
  const [before, after] = [beforeText.split("\n"), afterText.split("\n")];
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const [removed, added] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const mayFit = Math.abs(removed.length - added.length) <= MAX_DIFF_LINES;
  const parts = mayFit && diffArrays(removed, added, { maxEditLength: MAX_DIFF_LINES });
  if (!parts)
    return [{ before: anchor(before, head, removed.length), after: anchor(after, head, added.length) }];

  const spans: Span[] = [];
  let [beforeLine, afterLine] = [head, head];
  let open: Span | undefined;
  for (const part of parts) {
    if (part.added || part.removed) {
      if (!open)
        spans.push((open = { before: anchor(before, beforeLine, 0), after: anchor(after, afterLine, 0) }));
      open[part.added ? "after" : "before"].count += part.count;
    } else open = undefined;
    if (!part.added) beforeLine += part.count;
    if (!part.removed) afterLine += part.count;
  }
  return spans;
}

function anchor(lines: string[], line: number, count: number): Anchor {
  const within = Math.min(line, lines.length - 1);
  return { line: within, count, print: linePrint(lines[within] ?? "") };
}

function normalised(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}
