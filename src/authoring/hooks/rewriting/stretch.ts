/** The stretch of code that is a rule's and nothing else's. */
import type * as t from "@babel/types";
import { blocks } from "../../../../pi-bridge/levels.ts";
import type { Offsets } from "../../finding.ts";
import type { Passage } from "../reading/passages.ts";
import { isNothing, termsOf, unwrap, withoutParentheses, withWrappers } from "../source/expressions.ts";
import { contains, covers, rangeOf, textOf } from "../source/ranges.ts";
import { bindingOf, referencesTo } from "../source/scope.ts";
import { bodyOf } from "../source/statements.ts";
import { ancestorsOf, isFunction, type Node, nodesIn, parentOf } from "../source/syntax.ts";

export interface Stretch {
  /** Statements side by side, or an arrow function's expression. */
  first: Node;
  last: Node;
  /** The part of a test within it that says when the rule applies, and so has to stay. */
  condition?: (Offsets & { negated: boolean }) | undefined;
  /** How it leaves its block whether or not the rule spoke, as `return` after a warning does. */
  exit?: "return" | "break" | "continue" | undefined;
}

/** The statement that a site is the whole point of. */
export function statementAt(passage: Passage, site: Node): Stretch | undefined {
  if (site.type === "ThrowStatement") return { first: site, last: site };
  const { lead } = passage;
  const own = lead.condition && { node: lead.condition.node, negated: false, whole: site };
  if (own && !contains(site, own.node)) return undefined;
  const test = own ?? testAround(asStated(site));
  const node = asStated(test?.whole ?? site);
  const parent = parentOf(node);

  const condition = test && conditionIn(passage, test.node, test.negated);
  if (condition === "mixed") return undefined;
  if (parent?.type === "ExpressionStatement") return { first: parent, last: parent, condition };
  if (isFunction(parent) && parent.body === node) return { first: node, last: node, condition };
  if (parent?.type !== "ReturnStatement") return undefined;
  return {
    first: parent,
    last: parent,
    condition,
    exit: test || !blocks(passage.level) ? "return" : undefined,
  };
}

/** The statements that hold a dialog and its outcomes, given the steps that lead to them, if they decide nothing else. */
export function dialogAt(passage: Passage, steps: Node[], message: Node | undefined): Stretch | undefined {
  const holder = ancestorsOf(steps[0] ?? passage.lead.node).find(
    (node) => /Statement$|^SwitchCase$/.test(node.type) && steps.every((step) => contains(node, step)),
  );
  if (!holder) return undefined;
  const statements: Node[] = bodyOf(holder);
  const speaking = statements.filter((statement) => steps.some((step) => contains(statement, step)));
  const [first = holder, last = holder] = [speaking[0], speaking.at(-1)];
  const code = statements.slice(statements.indexOf(first), statements.indexOf(last) + 1).flatMap(nodesIn);

  const test = first === last && first.type === "IfStatement" && !first.alternate ? first.test : undefined;
  const condition = test && conditionIn(passage, test, false);
  if (condition === "mixed") return undefined;
  const stays = (node: Node): boolean =>
    !code.includes(node) || (!!condition && covers(condition, rangeOf(node)));
  const conditions = passage.sites.flatMap(({ guards }) =>
    guards.filter(({ concern }) => concern === "call"),
  );
  const declared = code.filter((node): node is t.Identifier => bindingOf(node) === node);
  const isNeeded = (use: Node): boolean => stays(use) || (!!message && contains(message, use));
  const isOwn = conditions.every(({ node }) => stays(node)) && !declared.flatMap(referencesTo).some(isNeeded);
  return isOwn ? { first, last, condition } : undefined;
}

/** An expression with all around it that adds nothing, such as parentheses or `void`. */
function asStated(expression: Node): Node {
  const node = withWrappers(expression);
  const parent = parentOf(node);
  return parent?.type === "UnaryExpression" && parent.operator === "void" ? asStated(parent) : node;
}

/** The test of `test && site`, or of a `?:` whose other branch says nothing. */
function testAround(site: Node): { node: Node; negated: boolean; whole: Node } | undefined {
  const whole = parentOf(site);
  if (whole?.type === "LogicalExpression" && whole.right === site && whole.operator !== "??")
    return { node: whole.left, negated: whole.operator === "||", whole };
  if (whole?.type !== "ConditionalExpression" || whole.test === site) return undefined;
  const negated = whole.alternate === site;
  return isNoVerdict(negated ? whole.consequent : whole.alternate)
    ? { node: whole.test, negated, whole }
    : undefined;
}

function isNoVerdict(node: Node): boolean {
  return isNothing(unwrap(node)) || /^\{(block:false,?)?\}$/.test(textOf(unwrap(node)).replace(/\s/g, ""));
}

/** The run of a test's terms that is about the call and not the UI, if it has any and they stand together. */
export function conditionIn(
  { sites }: Passage,
  test: Node,
  negated: boolean,
): Stretch["condition"] | "mixed" {
  const terms = termsOf(withoutParentheses(test), negated ? "||" : "&&");
  const guards = sites.flatMap((site) => site.guards);
  const kept = terms.filter((term) =>
    guards.some(({ node, concern }) => (concern === "call" || concern === "once") && contains(term, node)),
  );
  const [first, last] = [kept[0], kept.at(-1)];
  if (!first || !last) return undefined;
  if (terms.indexOf(last) - terms.indexOf(first) >= kept.length) return "mixed";
  if (first !== last) return { start: rangeOf(first).start, end: rangeOf(last).end, negated };
  const only = withoutParentheses(first);
  if (negated && only.type === "UnaryExpression" && only.operator === "!")
    return { ...rangeOf(withoutParentheses(only.argument)), negated: false };
  return { ...rangeOf(only), negated };
}

export function exitOf(statement: Node | undefined): Stretch["exit"] {
  if (statement?.type === "ReturnStatement")
    return !statement.argument || isNoVerdict(statement.argument) ? "return" : undefined;
  if (statement?.type === "BreakStatement") return statement.label ? undefined : "break";
  return statement?.type === "ContinueStatement" && !statement.label ? "continue" : undefined;
}
