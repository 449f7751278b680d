/** How a rewritten rule ends: by falling through to the code after it, or by leaving. */
import { blocks, type Level } from "../../../pi-bridge/levels.ts";
import { courseAfter, dependants, narrowed } from "./course.ts";
import { chainOf } from "./frames.ts";
import { encloses } from "./guards.ts";
import type { Outline } from "./outline.ts";
import { followersOf, type Passage } from "./passages.ts";
import { changedBy } from "./scope.ts";
import { resultType } from "./signature.ts";
import type { Spot } from "./spot.ts";
import { contains, nodesIn, outwards, ownNodes, parentOf, textOf, type Node } from "./syntax.ts";

/** The statement to put after the form, if any, or why no rewrite is safe. */
export type Ending = { exit?: Spot["exit"] } | { obstacle: string };

export function endingOf(outline: Outline, passage: Passage, spot: Spot, level: Level): Ending {
  const course = courseAfter(spot.last);
  const isInFinally = [...outwards(spot.first)].some(
    ([child, parent]) => parent.type === "TryStatement" && parent.finalizer === child,
  );
  if (isInFinally) return { obstacle: "it stands in a finally block" };
  const { async, returnType } = spot.host.fn;
  if (!async && returnType && /^:\s*Promise</.test(textOf(returnType)))
    return { obstacle: "its function's type demands a promise" };

  if (level === "hard-block" && !spot.condition) {
    const unreachable = course.statements.filter((statement) => parentOf(statement) === parentOf(spot.last));
    return narrowed(outline.tracer, passage.lead, unreachable).length > 0
      ? { obstacle: "a block would cut off the code after it" }
      : {};
  }
  const ending =
    blocks(passage.level) && !spot.exit ? afterLowering(outline, passage, spot) : { exit: spot.exit };
  return "obstacle" in ending ? ending : fittedToType(spot, ending.exit);
}

/** A lowered rule falls through, so that later rules still see the call, unless what follows counts on the block. */
function afterLowering(outline: Outline, passage: Passage, spot: Spot): Ending {
  const course = courseAfter(spot.last);
  const rivals = followersOf(passage, outline.passages).filter(({ level }) => blocks(level));
  if (rivals.some((rival) => isInElseOf(passage, rival)))
    return { obstacle: "a later block stands in its else branch" };
  const { loop } = course;
  if (loop && mayNotEnd(loop, course.statements)) return { obstacle: "its block is what ends a loop" };

  const relying = dependants(outline.tracer, passage.lead, course.statements);
  if (relying.length === 0) return course.entersCase ? { exit: "break" } : {};
  const staysInLoop = loop && relying.every((statement) => contains(loop, statement));
  const isSkipped = ({ lead }: Passage): boolean =>
    !staysInLoop ||
    course.statements.some(
      (statement) => contains(loop, statement) && chainOf(lead).some(({ node }) => contains(statement, node)),
    );
  if (rivals.some(isSkipped)) return { obstacle: "the rules after it rely on its block" };
  return { exit: staysInLoop ? "continue" : "return" };
}

/** A `while` loop goes on for ever unless its test, as in `(match = pattern.exec(text))`, or later code moves it on. */
function mayNotEnd(loop: Node, following: Node[]): boolean {
  if (loop.type !== "WhileStatement" && loop.type !== "DoWhileStatement") return false;
  return !nodesIn(loop.test).some(changedBy) && !following.some((statement) => contains(loop, statement));
}

/** `if (a) block; else if (b) block`: a call that meets both would pass once the first is lowered. */
function isInElseOf({ lead }: Passage, rival: Passage): boolean {
  return lead.guards.some(({ owner }) => {
    const branch = owner.type === "IfStatement" ? owner.alternate : undefined;
    if (!branch || chainOf(lead).some(({ node }) => contains(branch, node))) return false;
    const inside = chainOf(rival.lead).findIndex(({ node }) => contains(branch, node));
    return (
      inside > 0 ||
      (inside === 0 &&
        rival.lead.guards.some((guard) => encloses(guard, rival.lead) && contains(branch, guard.owner)))
    );
  });
}

/** Drops an exit that changes nothing, and adds the one that a declared return type asks for. */
function fittedToType(spot: Spot, exit: Spot["exit"]): Ending {
  const course = courseAfter(spot.last);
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
      (!node.argument || textOf(node.argument) === "undefined" || courseAfter(node).isEmpty),
  );
  return keepsReturn ? { exit } : { obstacle: "its function's type demands a return" };
}
