/** Code that keeps a rule from speaking twice, such as `warned = true`. */
import { targetOf } from "../source/changes.ts";
import { isCall, isMember, keyOf, methodOf, rootOf, unwrap } from "../source/expressions.ts";
import { chainOf, type Term } from "../source/frames.ts";
import { functionNamedBy, returnsOf } from "../source/functions.ts";
import { contains, rangeOf, textOf } from "../source/ranges.ts";
import {
  assignedTo,
  bindingOf,
  expansionOf,
  isDeclaredAs,
  isParameter,
  isReference,
} from "../source/scope.ts";
import { statementsOf } from "../source/statements.ts";
import {
  ancestorsOf,
  functionOf,
  known,
  type Node,
  nodesIn,
  ownNodes,
  parentOf,
  sourceOf,
} from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import type { Guard, Test } from "./guards.ts";

/** The code that keeps a site from being reached again, such as `warned = true` beside it or `count++ === 0`. */
export function latchesOf(tracer: Tracer, site: Term, guards: Guard[]): Node[] {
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
  return [...latches, ...tests.flatMap((test) => latchesBehind(tracer, test))];
}

/** The latches within a test: a count, or what a helper such as `isNew(path)` sets on the way to the answer wanted. */
export function latchesBehind(tracer: Tracer, test: Guard): Node[] {
  // An early exit guards every rule after it, so each is looked into once.
  return (test.latches ??= [...(counts(test.node) ? [test.node] : []), ...latchesInHelper(tracer, test)]);
}

function counts(test: Node): boolean {
  return nodesIn(test).some(changesState) && !textOf(test).includes(">");
}

function latchesInHelper(tracer: Tracer, { node, frame, holds }: Guard): Node[] {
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
  return ancestorsOf(node).flatMap((block) => known(node, block, changesIn));
}

function changesIn(block: Node): Node[] {
  return (
    statementsOf(block)?.filter((each) => each.type === "ExpressionStatement" && changesState(each)) ?? []
  );
}

function changesState(node: Node): boolean {
  return statesChangedBy(node).length > 0;
}

function isBefore(node: Node, other: Node): boolean {
  return rangeOf(node).start < rangeOf(other).start;
}

/** Whether an expression is `this`, or a variable from outside its function. */
function isState(node: Node): boolean {
  const binding = bindingOf(node);
  return binding ? functionOf(binding) !== functionOf(node) : node.type === "ThisExpression";
}

/** A parameter, or a constant such as `state = sessions.get(id)`, may be lasting state under another name. */
function mayBeState(node: Node): boolean {
  const binding = bindingOf(node);
  const sources = binding && isDeclaredAs("const", binding) ? assignedTo(binding) : [];
  return isState(node) || isParameter(node) || sources.some((source) => isState(rootOf(source)));
}

/** Where some code names the lasting state that it changes, by itself or in a helper that it calls. */
function statesChangedBy(node: Node): Node[] {
  const change = unwrap(node.type === "ExpressionStatement" ? node.expression : node);
  const target = targetOf(change);
  if (target) return isState(target) || (setsFlag(change) && mayBeState(target)) ? [target] : [];
  const helper = change !== node && isCall(change) ? functionNamedBy(change.callee) : undefined;
  return (helper ? ownNodes(helper.body) : []).flatMap((inner) => targetOf(inner) ?? []).filter(isState);
}

/** `state.warned = true` or `state.seen.add(path)`. A call's input is new each time, and so holds no flag. */
function setsFlag(change: Node): boolean {
  return /^(?!.*\binput\.)\w+\.(.+ = true$|([\w.]+\.)?add\()/.test(textOf(change));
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
  const states = statement.type === "ExpressionStatement" ? statesChangedBy(statement) : [];
  return states.some((state) =>
    expansionOf(test).some((node) => isUseOf(state, node) && isBefore(node, statement)),
  );
}

/** Whether code other than these readers looks at what a latch sets, as a summary of the files seen would. */
export function isReadElsewhere(latch: Node, readers: Node[]): boolean {
  const known = new Set([latch, ...readers].flatMap(expansionOf));
  const isChange = (use: Node): boolean => ancestorsOf(use).some((parent) => targetOf(parent) === use);
  return statesChangedBy(latch).some(
    (state) =>
      !isState(state) ||
      sourceOf(latch).nodes.some((node) => isUseOf(state, node) && !known.has(node) && !isChange(node)),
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
  return !holds && isLookUp && mayBeState(rootOf(node));
}

/** `Date.now() - last > PAUSE`, either way round. */
export function hasCooledDown({ node, holds }: Test): boolean {
  if (node.type !== "BinaryExpression" || !node.operator.startsWith(holds ? ">" : "<")) return false;
  const isElapsed = node.left.type === "BinaryExpression" && node.left.operator === "-";
  return isElapsed && expansionOf(node.left).some((inner) => methodOf(inner)?.name === "now");
}
