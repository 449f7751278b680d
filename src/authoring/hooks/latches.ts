/** Code that keeps a rule from speaking twice, such as `warned = true`. */
import { chainOf, type Term } from "./frames.ts";
import { bindingOf, changedBy, expansionOf, isReference } from "./scope.ts";
import {
  contains,
  functionOf,
  isCall,
  isMember,
  keyOf,
  methodOf,
  nodesIn,
  outwards,
  parentOf,
  rangeOf,
  returnsOf,
  rootOf,
  statementsOf,
  textOf,
  type Node,
} from "./syntax.ts";
import type { Test } from "./guards.ts";
import type { Tracer } from "./tracer.ts";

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

/** The latches within a helper such as `isFirstTime(path)`, which it sets on the way to the answer that a test wants. */
export function latchesBehind(tracer: Tracer, { node, frame, holds }: Test & Term): Node[] {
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
  return [...outwards(node)]
    .flatMap(([, parent]) => statementsOf(parent) ?? [])
    .filter((statement) => statement.type === "ExpressionStatement" && stateChangedBy(statement.expression));
}

function isBefore(node: Node, other: Node): boolean {
  return rangeOf(node).start < rangeOf(other).start;
}

/** The variable, from outside its function, that an expression changes. */
function stateChangedBy(node: Node): Node | undefined {
  const changed = changedBy(node);
  return changed && functionOf(changed) !== functionOf(node) ? changed : undefined;
}

export function readsBeforeChange(test: Node, statement: Node): boolean {
  const state = statement.type === "ExpressionStatement" && stateChangedBy(statement.expression);
  if (!state) return false;
  const isUse = (node: Node): boolean => isReference(node) && bindingOf(node) === state;
  const [changed] = nodesIn(statement).filter(isUse).map(fieldOf);
  const overlaps = (read: string | undefined): boolean => !read || !changed || read === changed;
  return expansionOf(test).some(
    (node) => isUse(node) && isBefore(node, statement) && overlaps(fieldOf(node)),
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
  const root = bindingOf(rootOf(node));
  return !holds && isLookUp && root !== undefined && functionOf(root) !== functionOf(node);
}

/** `Date.now() - last > PAUSE`, either way round. */
export function hasCooledDown({ node, holds }: Test): boolean {
  if (node.type !== "BinaryExpression" || !node.operator.startsWith(holds ? ">" : "<")) return false;
  const isElapsed = node.left.type === "BinaryExpression" && node.left.operator === "-";
  return isElapsed && expansionOf(node.left).some((inner) => methodOf(inner)?.name === "now");
}
