/** Rules of which a call meets only the first, such as the links of an `if … else if` chain. */
import type * as t from "@babel/types";
import { blocks } from "../../../../pi-bridge/levels.ts";
import type { Offsets } from "../../finding.ts";
import { excludes, picksTool } from "../reading/choices.ts";
import type { Guard } from "../reading/guards.ts";
import type { Outline } from "../reading/outline.ts";
import type { Guarded, Passage } from "../reading/passages.ts";
import { chainOf, leadsThrough } from "../source/frames.ts";
import { contains, covers, rangeOf } from "../source/ranges.ts";
import { bodyOf, exits, exitsWithout, statementsOf } from "../source/statements.ts";
import { type Node, parentOf, sourceOf } from "../source/syntax.ts";
import { type Course, dependants, isIdle } from "./course.ts";
import type { Spot } from "./spot.ts";

/** `if (a) block; else if (b) block`: a call that meets both would pass once the first is lowered. */
export function isInElseOf({ lead }: Passage, rival: Passage): boolean {
  return lead.guards.some(({ owner }) => {
    const branch = owner.type === "IfStatement" ? owner.alternate : undefined;
    if (!branch || leadsThrough(branch, lead)) return false;
    const inside = chainOf(rival.lead).findIndex(({ node }) => contains(branch, node));
    return (
      inside > 0 ||
      (inside === 0 &&
        rival.lead.guards.some(
          (guard) => leadsThrough(guard.owner, rival.lead) && contains(branch, guard.owner),
        ))
    );
  });
}

/** Whether the branch around a lowered rule would still lead a call past a later one, by an exit or as a `case` does. */
export function skipsPast(
  { tracer }: Outline,
  { lead, choices }: Passage,
  spot: Spot,
  rival: Passage,
): boolean {
  const gone = spot.exit ? undefined : { start: rangeOf(spot.first).start, end: rangeOf(spot.last).end };
  return rival.lead.guards.some(({ owner, frame }) => {
    if (owner.type === "SwitchCase") {
      const choice = parentOf(owner) as t.SwitchStatement;
      const isChain = choice.discriminant.type === "BooleanLiteral";
      return isChain && leadsThrough(choice, lead) && !leadsThrough(owner, lead);
    }
    if (owner.type !== "IfStatement" || leadsThrough(owner, rival.lead)) return false;
    const goesOn = bodyOf(owner.consequent).at(-1)?.type === "ContinueStatement";
    return (
      !(goesOn && excludes(choices, rival.choices)) &&
      leadsThrough(owner.consequent, lead) &&
      exitsWithout(gone, owner.consequent) &&
      !picksTool(tracer, { node: owner.test, frame })
    );
  });
}

/** Whether a later block has no test but that those before it did not fire, and so would take all that this one lets by. */
export function isCatchAll({ passages }: Outline, { lead }: Passage, rival: Passage): boolean {
  const testsOf = ({ guards }: Guarded): Guard[] => guards.filter(({ concern }) => concern === "call");
  const firesBlock = ({ owner }: Guard): boolean =>
    !leadsThrough(owner, rival.lead) &&
    passages.some((each) => each.level === "hard-block" && testsOf(each.lead)[0]?.owner === owner);
  const further = testsOf(rival.lead).filter(({ key }) => !lead.guards.some((own) => own.key === key));
  return rival.level === "hard-block" && further.every(firesBlock);
}

/**
 * The `else` after a block's branch, where the chain means the same without it: every branch so far leaves, and every
 * later one has a test of its own that does not count on this one.
 */
export function openLink(
  { tracer, passages }: Outline,
  passage: Passage,
  spot: Spot,
  course: Course,
): { keyword: Offsets; rest: Node } | undefined {
  const block = parentOf(spot.last);
  const branch = block?.type === "BlockStatement" && block.body.at(-1) === spot.last ? block : spot.last;
  const link = parentOf(branch);
  if (link?.type !== "IfStatement" || link.consequent !== branch || !link.alternate) return undefined;
  const rest = link.alternate;
  if (spot.condition || course.entersCase || !contains(branch, passage.lead.node)) return undefined;
  if (!isAllTested(rest) || dependants(tracer, passage.lead, [rest]).length > 0) return undefined;

  // A warning's `return` may go when it is rewritten, so it cannot be counted on.
  const leaves = ({ consequent }: t.IfStatement): boolean =>
    exits(consequent) &&
    passages.every((other) => blocks(other.level) || !leadsThrough(consequent, other.lead));
  const isOpenUpTo = (statement: t.IfStatement): boolean => {
    const parent = parentOf(statement);
    const isLinked = parent?.type === "IfStatement" && parent.alternate === statement;
    return leaves(statement) && (isLinked ? isOpenUpTo(parent) : statementsOf(parent) !== undefined);
  };
  const keyword = isOpenUpTo(link) && elseBetween(branch, rest);
  return keyword ? { keyword, rest } : undefined;
}

/** A last plain `else` means "none of the above", which a call that falls through is not. */
function isAllTested(rest: Node | null | undefined): boolean {
  if (!rest) return true;
  return rest.type === "IfStatement" ? isAllTested(rest.alternate) : bodyOf(rest).every(isIdle);
}

function elseBetween(branch: Node, rest: Node): Offsets | undefined {
  const { text, comments } = sourceOf(branch);
  const { end } = rangeOf(branch);
  return [...text.slice(end, rangeOf(rest).start).matchAll(/else/g)]
    .map(({ index }) => ({ start: end + index, end: end + index + "else".length }))
    .find((word) => !comments.some((comment) => covers(rangeOf(comment), word)));
}
