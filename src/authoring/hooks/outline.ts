/** A hook as its author wrote it, and the levels that have been written over that. */
import type * as t from "@babel/types";
import type { Level } from "../../../pi-bridge/levels.ts";
import type { Offsets } from "../finding.ts";
import { chainOf, type Term } from "./frames.ts";
import type { Handler } from "./handler.ts";
import { readMarks, type Mark } from "./marks.ts";
import { passagesOf, type Passage } from "./passages.ts";
import { bindingOf, referencesIn } from "./scope.ts";
import { findHandlers } from "./sites.ts";
import { covers, parseSource, rangeOf, sourceOf, splice, tryParse, type Source } from "./syntax.ts";
import { Tracer } from "./tracer.ts";

/**
 * Rules are always found in the original, with every rewrite undone. So their names, their order and what belongs to
 * each stay the same at every level.
 */
export interface Outline {
  /** The entry file as it stands. */
  current: Source;
  original: Source;
  /** Each mark, with the place of its rule in the original. */
  marks: (Mark & { place: Offsets })[];
  tracer: Tracer;
  handlers: Handler[];
  passages: Passage[];
}

/** Throws the parser's `SyntaxError`. */
export function outlineOf(file: string, text: string): Outline {
  return outlineOfSource(parseSource(file, text));
}

export function tryOutline(file: string, text: string): Outline | undefined {
  const source = tryParse(file, text);
  return source && outlineOfSource(source);
}

function outlineOfSource(current: Source): Outline {
  const marks = readMarks(current);
  const sound = (): Mark[] => marks.filter((mark) => undoing(current, [mark]));
  return undoing(current, marks) ?? undoing(current, sound()) ?? plainOutline(current);
}

/** The outline of a source with its marks taken as comments. */
export function plainOutline(source: Source): Outline {
  const tracer = new Tracer(source);
  const handlers = findHandlers(tracer, source);
  const passages = handlers.flatMap((handler) => passagesOf(tracer, handler));
  return { current: source, original: source, marks: [], tracer, handlers, passages };
}

/** Nothing where a mark is stale: its original no longer parses, uses a name that is gone, or is no rule. */
function undoing(current: Source, found: Mark[]): Outline | undefined {
  if (found.length === 0) return plainOutline(current);
  const undone = found.map(({ start, end, original }) => ({ start, end, text: original }));
  const original = tryParse(current.file, splice(current.text, undone));
  if (!original) return undefined;

  let shift = 0;
  const marks = found.map((mark) => {
    const place = { start: mark.start + shift, end: mark.start + shift + mark.original.length };
    shift = place.end - mark.end;
    return { ...mark, place };
  });
  const outline = { ...plainOutline(original), current, marks };
  const isLost = (id: t.Identifier): boolean => {
    const mark = marks.find(({ place }) => covers(place, rangeOf(id)));
    if (!mark || bindingOf(id) || id.name in globalThis) return false;
    return !current.names.get(id.name)?.some((use) => covers(mark, rangeOf(use)));
  };
  const used = new Set(outline.passages.map((passage) => markOf(outline, passage)));
  return marks.every((mark) => used.has(mark)) && !referencesIn(original.program).some(isLost)
    ? outline
    : undefined;
}

export function markOf(outline: Outline, { lead }: Passage): Outline["marks"][number] | undefined {
  return outline.marks.find(({ place }) => standsIn(outline, lead, place));
}

/** Whether a term, or a call that led to it, is in this part of the original. */
export function standsIn({ original }: Outline, term: Term, range: Offsets): boolean {
  return chainOf(term).some(({ node }) => sourceOf(node) === original && covers(range, rangeOf(node)));
}

/** The level that the file gives a passage by itself, with no bridge. */
export function writtenLevel(outline: Outline, passage: Passage): Level {
  return markOf(outline, passage)?.level ?? passage.level;
}

export function levelsOf(outline: Outline): Level[] {
  return outline.passages.map((passage) => writtenLevel(outline, passage));
}

/** Where an offset in the original is now. One in a rewritten rule is at the code that took its place. */
export function currentOffset({ marks, current }: Outline, offset: number): number {
  const mark = marks.findLast(({ place }) => place.start <= offset);
  if (!mark) return offset;
  if (offset >= mark.place.end) return offset - mark.place.end + mark.end;
  const marker = /^[\s{]*(\/\/.*\s*)*/.exec(current.text.slice(mark.start, mark.end));
  return mark.start + (marker?.[0].length ?? 0);
}
