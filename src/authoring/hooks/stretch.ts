/** The stretch of code that is a rule's and nothing else's. */
import type * as t from "@babel/types";
import { blocks } from "../../../pi-bridge/levels.ts";
import type { Offsets } from "../finding.ts";
import { courseAfter } from "./course.ts";
import { chainOf, type Frame } from "./frames.ts";
import type { Passage } from "./passages.ts";
import { bindingOf, referencesTo } from "./scope.ts";
import {
  contains,
  covers,
  isCall,
  isFunction,
  isLoop,
  nodesIn,
  outwards,
  parentOf,
  rangeOf,
  rootOf,
  statementsOf,
  textOf,
  unwrap,
  withoutParentheses,
  withWrappers,
  type Node,
} from "./syntax.ts";
import { isNothing } from "./texts.ts";
import type { Tracer } from "./tracer.ts";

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
  const holder = [...outwards(steps[0] ?? passage.lead.node)]
    .map(([, parent]) => parent)
    .find((node) => /Statement$|^SwitchCase$/.test(node.type) && steps.every((step) => contains(node, step)));
  if (!holder) return undefined;
  const statements: Node[] = statementsOf(holder) ?? [holder];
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

export function termsOf(test: Node, operator: "&&" | "||"): Node[] {
  return test.type === "LogicalExpression" && test.operator === operator
    ? [...termsOf(test.left, operator), test.right]
    : [test];
}

/** The run of a test's terms that is about the call and not the UI, if it has any and they stand together. */
function conditionIn({ sites }: Passage, test: Node, negated: boolean): Stretch["condition"] | "mixed" {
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

/** Grows a stretch over all else that belongs to the rule: the warning beside a block, its `hasUI` check, its latch. */
export class Widener {
  readonly #tracer: Tracer;
  readonly #passage: Passage;
  readonly #host: Frame;
  readonly #stretch: Stretch;
  readonly #steps: Node[];

  constructor(tracer: Tracer, passage: Passage, host: Frame, stretch: Stretch) {
    this.#tracer = tracer;
    this.#host = host;
    this.#passage = passage;
    this.#stretch = stretch;
    this.#steps = passage.sites.flatMap(chainOf).map(({ node }) => node);
  }

  widen(): Stretch {
    do this.#takeNeighbours();
    while (!this.#stretch.condition && this.#takeUICheck());
    return this.#stretch;
  }

  #takeNeighbours(): void {
    const stretch = this.#stretch;
    const siblings: Node[] | undefined = statementsOf(parentOf(stretch.first));
    if (!siblings || stretch.condition) return;
    let [from, to] = [siblings.indexOf(stretch.first), siblings.indexOf(stretch.last)];
    // What stands between a refusal's notice and its verdict is the refusal's bookkeeping.
    const opening = blocks(this.#passage.level)
      ? siblings.findIndex((statement) => this.#speaks(statement))
      : from;
    while (
      this.#belongs(siblings[from - 1]) ||
      (from > opening && siblings[from - 1]?.type === "ExpressionStatement")
    )
      from--;
    while (this.#belongs(siblings[to + 1])) to++;
    const exit = blocks(this.#passage.level) ? undefined : exitOf(siblings[to + 1]);
    if (exit) [stretch.exit, to] = [exit, to + 1];
    stretch.first = siblings[from] ?? stretch.first;
    stretch.last = siblings[to] ?? stretch.last;
  }

  /** Takes in a check for a UI, around the stretch or just before it. */
  #takeUICheck(): boolean {
    const stretch = this.#stretch;
    const parent = parentOf(stretch.first);
    const siblings: Node[] = statementsOf(parent) ?? [stretch.first];
    const before = siblings[siblings.indexOf(stretch.first) - 1];
    if (before?.type === "IfStatement" && this.#checksUI(before) && this.#skipsOnlyStretch(before)) {
      const condition = conditionIn(this.#passage, before.test, true);
      if (condition === "mixed") return false;
      Object.assign(stretch, { first: before, condition });
      return true;
    }

    const branch = parent?.type === "BlockStatement" ? parent : stretch.first;
    const owner = parentOf(branch);
    if (before || siblings.at(-1) !== stretch.last || owner?.type !== "IfStatement" || !this.#checksUI(owner))
      return false;
    const condition = conditionIn(this.#passage, owner.test, owner.alternate === branch);
    if (condition === "mixed" || (condition && owner.alternate)) return false;
    // Without the check, its exit would also be taken where it used not to be.
    if (stretch.exit && !(stretch.exit === "return" && courseAfter(owner).isEmpty)) return false;
    if (owner.alternate && !(this.#belongs(owner.consequent, true) && this.#belongs(owner.alternate, true)))
      return false;
    Object.assign(stretch, { first: owner, last: owner, condition });
    return true;
  }

  #checksUI(statement: t.IfStatement): boolean {
    return this.#passage.sites.some(({ guards }) =>
      guards.some(({ owner, concern }) => owner === statement && concern === "ui"),
    );
  }

  #skipsOnlyStretch({ consequent, alternate }: t.IfStatement): boolean {
    const [only, other] = statementsOf(consequent) ?? [consequent];
    const exit = other || alternate ? undefined : exitOf(only);
    const { last } = this.#stretch;
    if (exit === "return") return courseAfter(last).isEmpty;
    const block = parentOf(last);
    return (
      exit === "continue" && statementsOf(block)?.at(-1) === last && isLoop(parentOf(block ?? last) ?? last)
    );
  }

  #speaks(statement: Node): boolean {
    return this.#steps.some((step) => contains(statement, step));
  }

  /** `isFallback` allows logging too, which is how a rule speaks where there is no UI. */
  #belongs(statement: Node | null | undefined, isFallback = false): boolean {
    if (!statement) return false;
    if (statement.type === "BlockStatement")
      return statement.body.every((inner) => this.#belongs(inner, isFallback));
    if (statement.type === "IfStatement") {
      const { test, consequent, alternate } = statement;
      const isAboutUI = this.#checksUI(statement) && !conditionIn(this.#passage, test, false);
      return isAboutUI && this.#belongs(consequent, true) && (!alternate || this.#belongs(alternate, true));
    }
    if (statement.type === "ReturnStatement") return this.#speaks(statement);
    if (statement.type !== "ExpressionStatement") return false;
    if (
      this.#speaks(statement) ||
      this.#passage.latches.includes(statement) ||
      (isFallback && isLog(statement))
    )
      return true;
    const call = unwrap(statement.expression);
    const api = isCall(call) && this.#tracer.apiOf({ node: call.callee, frame: this.#host });
    return blocks(this.#passage.level) && (api === "ctx.abort" || api === "ctx.shutdown");
  }
}

export function exitOf(statement: Node | undefined): Stretch["exit"] {
  if (statement?.type === "ReturnStatement")
    return !statement.argument || isNoVerdict(statement.argument) ? "return" : undefined;
  if (statement?.type === "BreakStatement") return statement.label ? undefined : "break";
  return statement?.type === "ContinueStatement" && !statement.label ? "continue" : undefined;
}

export function isLog(statement: Node): boolean {
  return statement.type === "ExpressionStatement" && textOf(rootOf(statement.expression)) === "console";
}
