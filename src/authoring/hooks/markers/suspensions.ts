/**
 * Code away from a rule that its level cannot live with, such as an early `hasUI` check, is commented out where it
 * stands. The comment is a stored format, described in docs/hooks.md.
 */
import type { Offsets } from "../../finding.ts";
import type { Passage } from "../reading/passages.ts";
import { contains, covers, rangeOf, type Replacement } from "../source/ranges.ts";
import { type Source, sourceOf } from "../source/syntax.ts";

export interface Suspension extends Offsets {
  /** The code that going back puts in its place. */
  original: string;
}

const SUSPENDED = /^ hooklens: suspended (.+) $/s;

/** Nothing where the code would end the comment early. */
export function writeSuspensions({ text }: Source, ranges: Offsets[]): Replacement[] | undefined {
  const codeIn = ({ start, end }: Offsets): string => text.slice(start, end);
  if (ranges.some((range) => codeIn(range).includes("*/"))) return undefined;
  return ranges.map((range) => ({ ...range, text: `/* hooklens: suspended ${codeIn(range)} */` }));
}

export function readSuspensions({ comments }: Source): Suspension[] {
  return comments.flatMap((comment) => {
    const original = comment.type === "CommentBlock" && SUSPENDED.exec(comment.value)?.[1];
    return original ? { ...rangeOf(comment), original } : [];
  });
}

/** Whether a place in the source holds one of a passage's guards or latches, or the `else` after its branch. */
export function bearsOn({ lead, latches }: Passage, source: Source, place: Offsets): boolean {
  const checks = [...lead.guards.map(({ node }) => node), ...latches];
  return (
    checks.some((node) => sourceOf(node) === source && covers(place, rangeOf(node))) ||
    lead.guards.some(
      ({ owner }) =>
        owner.type === "IfStatement" &&
        owner.alternate &&
        contains(owner.consequent, lead.node) &&
        covers({ start: rangeOf(owner.consequent).end, end: rangeOf(owner.alternate).start }, place),
    )
  );
}
