/** A hook as its author wrote it, and the levels that have been written over that. */
import type { Level } from "../../../../pi-bridge/levels.ts";
import type { Offsets } from "../../finding.ts";
import { type Mark, readMarks } from "../markers/marks.ts";
import { bearsOn, readSuspensions, type Suspension } from "../markers/suspensions.ts";
import { chainOf, type Term } from "../source/frames.ts";
import { covers, rangeOf, splice } from "../source/ranges.ts";
import { bindingOf, isReference } from "../source/scope.ts";
import { parseSource, type Source, sourceOf, tryParse } from "../source/syntax.ts";
import { Tracer } from "../source/tracer.ts";
import type { Handler } from "./handler.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { findHandlers } from "./sites.ts";

/**
 * Rules are always found in the original, with every rewrite undone. So their names, their order and what belongs to
 * each stay the same at every level.
 */
export interface Outline {
  /** The entry file as it stands. */
  current: Source;
  original: Source;
  marks: Placed<Mark>[];
  suspensions: Placed<Suspension>[];
  tracer: Tracer;
  handlers: Handler[];
  passages: Passage[];
}

/** With the place of its code in the original. */
type Placed<T> = T & { place: Offsets };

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
  const suspensions = readSuspensions(current).filter((each) => !marks.some((mark) => covers(mark, each)));
  const whole = undoing(current, marks, suspensions);
  if (whole) return whole;
  const sound = marks.filter((mark) => undoing(current, [mark], []));
  const needed = suspensions.filter((each) => undoing(current, sound, [each]));
  return undoing(current, sound, needed) ?? plainOutline(current);
}

/** The outline of a source with its marks taken as comments. */
export function plainOutline(source: Source): Outline {
  const tracer = new Tracer(source);
  const handlers = findHandlers(tracer, source);
  const passages = passagesOf(tracer, handlers);
  return { current: source, original: source, marks: [], suspensions: [], tracer, handlers, passages };
}

/** The outline of the code that Pi runs, rewrites and all. */
export function asItRuns(outline: Outline): Outline {
  return outline.marks.length > 0 ? plainOutline(outline.current) : outline;
}

/** Nothing where a marker is stale: its original no longer parses, uses a name that is gone, or is no rule's. */
function undoing(current: Source, marks: Mark[], suspensions: Suspension[]): Outline | undefined {
  if (marks.length === 0) return plainOutline(current);
  const undone = [...marks, ...suspensions].map(({ start, end, original }) => ({
    start,
    end,
    text: original,
  }));
  const original = tryParse(current.file, splice(current.text, undone));
  if (!original) return undefined;

  const placed = <T extends Suspension>(marker: T): Placed<T> => {
    const earlier = undone.filter(({ start }) => start < marker.start);
    const start = earlier.reduce(
      (sum, each) => sum + each.text.length - (each.end - each.start),
      marker.start,
    );
    return { ...marker, place: { start, end: start + marker.original.length } };
  };
  const outline = {
    ...plainOutline(original),
    current,
    marks: marks.map(placed),
    suspensions: suspensions.map(placed),
  };
  const used = new Set(outline.passages.map((passage) => markOf(outline, passage)));
  const isSound =
    outline.marks.every((mark) => used.has(mark)) &&
    outline.suspensions.every(({ place }) => suspenderOf(outline, place)) &&
    !usesLostName(outline);
  return isSound ? outline : undefined;
}

function usesLostName({ current, original, marks, suspensions }: Outline): boolean {
  const markers = [...marks, ...suspensions];
  return original.nodes.some((node) => {
    if (node.type !== "Identifier") return false;
    const marker = markers.find(({ place }) => covers(place, rangeOf(node)));
    if (!marker || !isReference(node) || bindingOf(node) || node.name in globalThis) return false;
    return !current.names.get(node.name)?.some((use) => covers(marker, rangeOf(use)));
  });
}

/** The rewritten rule for whose sake the code at a place is suspended. */
export function suspenderOf(outline: Outline, place: Offsets): Passage | undefined {
  return outline.passages.find(
    (passage) => bearsOn(passage, outline.original, place) && markOf(outline, passage),
  );
}

export function markOf(outline: Outline, { sites }: Passage): Placed<Mark> | undefined {
  return outline.marks.find(({ place }) => sites.some((site) => standsIn(outline, site, place)));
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
export function currentOffset({ marks, suspensions, current }: Outline, offset: number): number {
  const mark = [...marks, ...suspensions]
    .sort((a, b) => a.start - b.start)
    .findLast(({ place }) => place.start <= offset);
  if (!mark) return offset;
  if (offset >= mark.place.end) return offset - mark.place.end + mark.end;
  const marker = /^[\s{]*(\/\/.*\s*)*/.exec(current.text.slice(mark.start, mark.end));
  return mark.start + (marker?.[0].length ?? 0);
}
