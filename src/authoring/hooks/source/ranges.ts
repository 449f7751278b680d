/** Places in a text, and changes to it. */
import type * as t from "@babel/types";
import type { Offsets } from "../../finding.ts";
import { type Node, sourceOf } from "./syntax.ts";

export type Replacement = Offsets & { text: string };

export function rangeOf(node: Node | t.Comment): Offsets {
  return { start: node.start ?? 0, end: node.end ?? 0 };
}

export function textOf(node: Node): string {
  return sourceOf(node).text.slice(node.start ?? 0, node.end ?? 0);
}

export function covers(outer: Offsets, inner: Offsets): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function contains(outer: Node, inner: Node): boolean {
  return sourceOf(outer) === sourceOf(inner) && covers(rangeOf(outer), rangeOf(inner));
}

/** The extent of some statements. Without semicolons, one that opens the next line (`;[a, b].map`) is not theirs. */
export function extentOf(first: Node, last: Node): Offsets {
  const code = textOf(last);
  const before = code.slice(0, -1).trimEnd();
  const isNextLine = code.endsWith(";") && code.slice(before.length).includes("\n");
  return { start: rangeOf(first).start, end: rangeOf(last).start + (isNextLine ? before : code).length };
}

/** The indentation of the line that holds an offset. */
export function indentAt(text: string, offset: number): string {
  const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);
  return line.slice(0, line.length - line.trimStart().length);
}

/** Applies replacements that do not overlap. Insertions at one place keep their order. */
export function splice(text: string, replacements: Replacement[]): string {
  let result = "";
  let position = 0;
  for (const replacement of replacements.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(position, replacement.start) + replacement.text;
    position = replacement.end;
  }
  return result + text.slice(position);
}

/** A function from an offset in the text to its line, from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const ends: number[] = [];
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) ends.push(end);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}
