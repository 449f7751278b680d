/** How a rewritten rule ends: by falling through to the code after it, or by leaving. */
import { blocks, type Level } from "../../../../pi-bridge/levels.ts";
import type { Offsets } from "../../finding.ts";
import { excludes } from "../reading/choices.ts";
import type { Outline } from "../reading/outline.ts";
import { followersOf, isPickedOver, type Passage } from "../reading/passages.ts";
import { changedBy } from "../source/changes.ts";
import { leadsThrough } from "../source/frames.ts";
import { resultType } from "../source/functions.ts";
import { contains, textOf } from "../source/ranges.ts";
import { exits } from "../source/statements.ts";
import { type Node, nodesIn, outwards, ownNodes, parentOf } from "../source/syntax.ts";
import { isCatchAll, isInElseOf, openLink, skipsPast } from "./chains.ts";
import { type Course, courseAfter, dependants, narrowed } from "./course.ts";
import type { Spot } from "./spot.ts";

/** The statement to put after the form and any `else` to suspend, or why no rewrite is safe. */
export type Ending = { exit?: Spot["exit"]; elses?: Offsets[] } | { obstacle: string };

export function endingOf(outline: Outline, passage: Passage, spot: Spot, level: Level): Ending {
  const course = courseAfter(spot.last);
  const meetsFinally = outwards(spot.first).some(
    ([child, parent]) =>
      parent.type === "TryStatement" && (parent.finalizer === child || exits(parent.finalizer)),
  );
  if (meetsFinally) return { obstacle: "a finally block has the last word" };
  const { async, returnType } = spot.host.fn;
  if (!async && returnType && /^:\s*Promise</.test(textOf(returnType)))
    return { obstacle: "its function's type demands a promise" };

  if (level === "hard-block" && !spot.condition) {
    const unreachable = course.statements.filter((statement) => parentOf(statement) === parentOf(spot.last));
    return narrowed(outline.tracer, passage.lead, unreachable).length > 0
      ? { obstacle: "a block would cut off the code after it" }
      : {};
  }
  if (!blocks(passage.level)) return fittedToType(spot, course, spot.exit);

  const later = followersOf(passage, outline.passages);
  const isSkipped = (other: Passage): boolean =>
    isPickedOver(passage, other) || skipsPast(outline, passage, spot, other);
  if (later.some((other) => blocks(other.level) && isSkipped(other)))
    return { obstacle: "a call that gets past it would skip a later block" };
  if (spot.exit) return fittedToType(spot, course, spot.exit);

  const followers = later.filter(({ choices }) => !excludes(passage.choices, choices));
  const rivals = followers.filter((other) => blocks(other.level));
  if (rivals.some((rival) => isCatchAll(outline, passage, rival)))
    return { obstacle: "the block after it would stop the same calls" };
  const link =
    followers.some((other) => isInElseOf(passage, other)) && openLink(outline, passage, spot, course);
  if (rivals.some((rival) => isInElseOf(passage, rival) && !(link && leadsThrough(link.rest, rival.lead))))
    return { obstacle: "a later block stands in its else branch" };
  const onward = link ? { ...course, statements: [link.rest, ...course.statements], isEmpty: false } : course;
  const lowered = afterLowering(outline, passage, onward, rivals);
  const ending = "obstacle" in lowered ? lowered : fittedToType(spot, onward, lowered.exit);
  return link ? { ...ending, elses: [link.keyword] } : ending;
}

/** A lowered rule falls through, so that later rules still see the call, unless what follows counts on the block. */
function afterLowering(outline: Outline, passage: Passage, course: Course, rivals: Passage[]): Ending {
  const { loop } = course;
  if (loop && mayNotEnd(loop, course.statements)) return { obstacle: "its block is what ends a loop" };

  const relying = dependants(outline.tracer, passage.lead, course.statements);
  if (relying.length === 0) return course.entersCase ? { exit: "break" } : {};
  const staysInLoop = loop && relying.every((statement) => contains(loop, statement));
  const isSkipped = (rival: Passage): boolean =>
    !staysInLoop ||
    course.statements.some((statement) => contains(loop, statement) && leadsThrough(statement, rival.lead));
  if (rivals.some(isSkipped)) return { obstacle: "the rules after it rely on its block" };
  return { exit: staysInLoop ? "continue" : "return" };
}

/** A `while` loop goes on for ever unless its test, as in `(match = pattern.exec(text))`, or later code moves it on. */
function mayNotEnd(loop: Node, following: Node[]): boolean {
  if (loop.type !== "WhileStatement" && loop.type !== "DoWhileStatement") return false;
  return !nodesIn(loop.test).some(changedBy) && !following.some((statement) => contains(loop, statement));
}

/** Drops an exit that changes nothing, and adds the one that a declared return type asks for. */
function fittedToType(spot: Spot, course: Course, exit: Spot["exit"]): Ending {
  const type = resultType(spot.host.fn);
  if (!type || /\b(void|any|unknown)\b/.test(textOf(type)))
    return exit === "return" && course.isEmpty ? {} : { exit };
  if (!/\bundefined\b/.test(textOf(type)))
    return exit === "return" || course.runsOff
      ? { obstacle: "its function's type demands a verdict" }
      : { exit };
  if (exit === "return" || (course.isEmpty && course.runsOff)) return { exit: "return" };
  // A function with such a type must keep a `return`, whichever of its rules are lowered.
  const keepsReturn = ownNodes(spot.host.fn.body).some(
    (node) =>
      node.type === "ReturnStatement" &&
      node !== spot.last &&
      (!node.argument || textOf(node.argument) === "undefined" || courseAfter(node).isEmpty),
  );
  return keepsReturn ? { exit } : { obstacle: "its function's type demands a return" };
}
