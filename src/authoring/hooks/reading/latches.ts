/** Code that keeps a rule from speaking twice, such as `warned = true`. */
import { remembered } from "../../../../pi-bridge/maps.ts";
import { targetOf } from "../source/changes.ts";
import { isCall, isMember, keyOf, methodOf, rootOf } from "../source/expressions.ts";
import { chainOf, type Term } from "../source/frames.ts";
import { returnsOf } from "../source/functions.ts";
import { contains, rangeOf, textOf } from "../source/ranges.ts";
import { bindingOf, expansionOf, isReference } from "../source/scope.ts";
import { statementsOf } from "../source/statements.ts";
import { ancestorsOf, functionOf, type Node, nodesIn, parentOf, sourceOf } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import type { Test } from "./guards.ts";

/** The code that keeps a site from being reached again, such as `warned = true` beside it or `count++ === 0`. */
export function latchesOf(tracer: Tracer, site: Term, guards: (Test & Term)[]): Node[] {
  const tests = guards.filter(({ node, owner }) => node !== owner);
  const steps = chainOf(site).map(({ node }) => node);
  const latches = steps.flatMap((step) =>
    changesAround(step).filter((statement) =>
      tests.some(({ node, owner }) => {
        const isReached =
          isBefore(statement, step) ||
          contains(owner, statement) ||
          !steps.some((each) => contains(owner, each));
        return isReached && readsBeforeChange(node, statement);
      }),
    ),
  );
  const counting = tests.filter(
    ({ node }) => nodesIn(node).some(stateChangedBy) && !textOf(node).includes(">"),
  );
  return [
    ...latches,
    ...counting.map(({ node }) => node),
    ...tests.flatMap((test) => latchesBehind(tracer, test)),
  ];
}

/** An early exit guards every rule after it, so each is looked into once. */
const behind = new WeakMap<Test, Node[]>();

/** The latches within a helper such as `isFirstTime(path)`, which it sets on the way to the answer that a test wants. */
export function latchesBehind(tracer: Tracer, test: Test & Term): Node[] {
  return remembered(behind, test, () => latchesInHelper(tracer, test));
}

function latchesInHelper(tracer: Tracer, { node, frame, holds }: Test & Term): Node[] {
  const answers = isCall(node) ? tracer.runsOf(node, frame).flatMap(({ fn }) => returnsOf(fn)) : [];
  return answers.flatMap((answer) => {
    const isFixed = answer.type === "BooleanLiteral";
    if (isFixed && answer.value !== holds) return [];
    const reader = isFixed ? (functionOf(answer) ?? answer) : answer;
    return changesAround(answer).filter(
      (change) => isBefore(change, answer) && readsBeforeChange(reader, change),
    );
  });
}

/** The statements that change lasting state, in the blocks around a node. */
function changesAround(node: Node): Node[] {
  return ancestorsOf(node)
    .flatMap((parent) => statementsOf(parent) ?? [])
    .filter((statement) => statement.type === "ExpressionStatement" && stateChangedBy(statement));
}

function isBefore(node: Node, other: Node): boolean {
  return rangeOf(node).start < rangeOf(other).start;
}

/** Whether an expression is `this`, or a variable from outside its function. */
function isState(node: Node): boolean {
  const binding = bindingOf(node);
  return binding ? functionOf(binding) !== functionOf(node) : node.type === "ThisExpression";
}

/** Where an expression names the lasting state that it changes. */
function stateChangedBy(node: Node): Node | undefined {
  const target = targetOf(node.type === "ExpressionStatement" ? node.expression : node);
  return target && isState(target) ? target : undefined;
}

/** Whether a node names the same state, and no other field of it. */
function isUseOf(state: Node, node: Node): boolean {
  if (node.type !== state.type) return false;
  if (node.type === "Identifier" && !(bindingOf(node) === bindingOf(state) && isReference(node)))
    return false;
  const [own, other] = [fieldOf(state), fieldOf(node)];
  return !own || !other || own === other;
}

export function readsBeforeChange(test: Node, statement: Node): boolean {
  const state = statement.type === "ExpressionStatement" && stateChangedBy(statement);
  return !!state && expansionOf(test).some((node) => isUseOf(state, node) && isBefore(node, statement));
}

/** Whether code other than these readers looks at what a latch sets, as a summary of the files seen would. */
export function isReadElsewhere(latch: Node, readers: Node[]): boolean {
  const state = stateChangedBy(latch);
  const known = new Set([latch, ...readers].flatMap(expansionOf));
  const isChange = (use: Node): boolean => ancestorsOf(use).some((parent) => targetOf(parent) === use);
  return sourceOf(latch).nodes.some(
    (node) => state && isUseOf(state, node) && !known.has(node) && !isChange(node),
  );
}

/** The `warned` of `state.warned`. A method's name is no field. */
function fieldOf(use: Node): string | undefined {
  const member = parentOf(use);
  if (!isMember(member) || member.object !== use) return undefined;
  const user = parentOf(member);
  return isCall(user) && user.callee === member ? undefined : keyOf(member);
}

/** `!warned`, `!seen.has(path)` and the like. */
export function isFirstTime({ node, holds }: Test): boolean {
  const isLookUp = isCall(node)
    ? /^(has|includes|get)$/.test(methodOf(node)?.name ?? "")
    : isMember(node) || node.type === "Identifier";
  return !holds && isLookUp && isState(rootOf(node));
}

/** `Date.now() - last > PAUSE`, either way round. */
export function hasCooledDown({ node, holds }: Test): boolean {
  if (node.type !== "BinaryExpression" || !node.operator.startsWith(holds ? ">" : "<")) return false;
  const isElapsed = node.left.type === "BinaryExpression" && node.left.operator === "-";
  return isElapsed && expansionOf(node.left).some((inner) => methodOf(inner)?.name === "now");
}
