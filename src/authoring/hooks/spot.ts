/** Finds the statements that a rewrite of a rule would replace, where there are such. */
import type * as t from "@babel/types";
import { blocks } from "../../../pi-bridge/levels.ts";
import type { Offsets } from "../finding.ts";
import { courseAfter } from "./course.ts";
import { standsIn, type Outline } from "./outline.ts";
import { decidingStep, type Passage } from "./passages.ts";
import { bindingOf, declarerOf, referencesIn, referencesTo } from "./scope.ts";
import { extentOf } from "./style.ts";
import {
  contains,
  isCall,
  isFunction,
  isLoop,
  ownNodes,
  parentOf,
  rangeOf,
  rootOf,
  sourceOf,
  statementsOf,
  textOf,
  unwrap,
  withoutParentheses,
  withWrappers,
  type Node,
} from "./syntax.ts";
import { isNothing } from "./texts.ts";
import { chainOf, runKey, type Frame, type Term } from "./values.ts";

export interface Spot {
  /** The run of the function that holds it: the handler, or a helper that decides for the handler. */
  host: Frame;
  /** Statements side by side, or an arrow function's expression. */
  first: Node;
  last: Node;
  message: Node | undefined;
  /** The part of a test within it that says when the rule applies, and so has to stay. */
  condition?: (Offsets & { negated: boolean }) | undefined;
  /** How it leaves its block whether or not the rule spoke, as `return` after a warning does. */
  exit?: "return" | "break" | "continue" | undefined;
}

export function spotOf(outline: Outline, passage: Passage): Spot | undefined {
  const { lead, sites, handler } = passage;
  if (lead.voice === "ask" || lead.via) return undefined;
  if (
    handler.event !== "tool_call" &&
    sites.some(({ node }) => !isCall(node) || !outline.tracer.apiOf({ node: node.callee, frame: lead.frame }))
  )
    return undefined;

  const step = decidingStep(lead);
  if (!step.frame || sourceOf(step.node) !== outline.original || !isOwnedHost(passage, step))
    return undefined;
  if (!sites.every((site) => onlyDelivers(outline, passage, site, runKey(step)))) return undefined;

  const message = lead.message && messageAt(outline, lead.message, step);
  const seed = statementAt(passage, step.node);
  if (!seed || (lead.message && !message)) return undefined;
  const spot = new Widener(outline, passage, { host: step.frame, message, ...seed }).widen();
  const extent = extentOf(spot.first, spot.last);
  const isWhole = outline.passages.every((other) =>
    other.sites.every((site) => standsIn(outline, site, extent) === (other === passage)),
  );
  return isWhole ? spot : undefined;
}

/** A helper can hold a verdict only if the handler returns it, and can be changed only if nothing else calls it. */
function isOwnedHost({ handler }: Passage, step: Term): boolean {
  return handler.deciders.has(runKey(step)) && (!step.frame?.call || isUsedOnce(step.frame.fn));
}

export function isUsedOnce(fn: t.Function): boolean {
  const holder = parentOf(withWrappers(fn));
  const id =
    fn.type === "FunctionDeclaration" ? fn.id : holder?.type === "VariableDeclarator" ? holder.id : undefined;
  return id?.type === "Identifier" ? referencesTo(id).length === 1 : !fn.type.endsWith("Method");
}

/** Whether the helpers between the host and a site do nothing that would be missed. */
function onlyDelivers({ tracer }: Outline, { sites, latches }: Passage, site: Term, host: string): boolean {
  const chain = chainOf(site);
  const depth = chain.findIndex((term) => runKey(term) === host);
  const steps = sites.flatMap(chainOf).map(({ node }) => node);
  return (
    depth >= 0 &&
    chain.slice(0, depth).every(({ frame }) => {
      const call = frame?.call;
      if (!call || !isCall(call.node) || tracer.runsOf(call.node, call.frame).length !== 1) return false;
      return ownNodes(frame.fn.body)
        .filter((node) => node.type === "ExpressionStatement")
        .every(
          (statement) =>
            latches.includes(statement) ||
            isLog(statement) ||
            steps.some((step) => contains(statement, step)),
        );
    })
  );
}

function isLog(statement: Node): boolean {
  return statement.type === "ExpressionStatement" && textOf(rootOf(statement.expression)) === "console";
}

/** The expression in the host's statement that gives the message: the message itself, or a helper's argument. */
function messageAt(outline: Outline, message: Term, step: Term): Node | undefined {
  const node = withoutParentheses(message.node);
  if (node.type === "ArrayExpression" || node.type === "SpreadElement") return undefined;
  if (contains(step.node, node) && runKey(message) === runKey(step)) return node;
  const { frame } = message;
  const parameters = new Set(
    referencesIn(node).flatMap((id) => {
      const binding = bindingOf(id);
      return binding && declarerOf(binding) === frame?.fn ? binding : [];
    }),
  );
  const [parameter, other] = parameters;
  const call = frame?.call;
  const argument =
    parameter &&
    !other &&
    isCall(call?.node) &&
    call.node.arguments[(frame?.fn.params as Node[]).indexOf(parameter)];
  return argument && call ? messageAt(outline, { node: argument, frame: call.frame }, step) : undefined;
}

type Seed = Omit<Spot, "host" | "message">;

/** The statement that a site is the whole point of. */
function statementAt(passage: Passage, site: Node): Seed | undefined {
  if (site.type === "ThrowStatement") return { first: site, last: site };
  const { lead } = passage;
  let node = withWrappers(site);
  let test: { node: Node; negated: boolean } | undefined;
  if (lead.condition) {
    if (!contains(site, lead.condition.node)) return undefined;
    test = { node: lead.condition.node, negated: false };
  }
  let parent = parentOf(node);
  if (parent?.type === "UnaryExpression" && parent.operator === "void")
    parent = parentOf((node = withWrappers(parent)));
  if (!test && parent?.type === "LogicalExpression" && parent.right === node && parent.operator !== "??")
    test = { node: parent.left, negated: parent.operator === "||" };
  else if (!test && parent?.type === "ConditionalExpression" && parent.test !== node) {
    const negated = parent.alternate === node;
    if (!isNoVerdict(negated ? parent.consequent : parent.alternate)) return undefined;
    test = { node: parent.test, negated };
  }
  if (test && !lead.condition && parent) parent = parentOf((node = withWrappers(parent)));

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

function isNoVerdict(node: Node): boolean {
  return isNothing(unwrap(node)) || /^\{(block:false,?)?\}$/.test(textOf(unwrap(node)).replace(/\s/g, ""));
}

/** The run of a test's terms that is about the call and not the UI, if it has any and they stand together. */
function conditionIn({ sites }: Passage, test: Node, negated: boolean): Spot["condition"] | "mixed" {
  const termsOf = (node: Node): Node[] =>
    node.type === "LogicalExpression" && node.operator === (negated ? "||" : "&&")
      ? [...termsOf(node.left), node.right]
      : [node];
  const terms = termsOf(withoutParentheses(test));
  const guards = sites.flatMap((site) => site.guards);
  const kept = terms.filter((term) =>
    guards.some(({ node, concern }) => concern !== "ui" && contains(term, node)),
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

/** Grows a spot over all else that belongs to the rule: the warning beside a block, its `hasUI` check, its latch. */
class Widener {
  readonly #outline: Outline;
  readonly #passage: Passage;
  readonly #spot: Spot;
  readonly #steps: Node[];

  constructor(outline: Outline, passage: Passage, spot: Spot) {
    this.#outline = outline;
    this.#passage = passage;
    this.#spot = spot;
    this.#steps = passage.sites.flatMap(chainOf).map(({ node }) => node);
  }

  widen(): Spot {
    do this.#takeNeighbours();
    while (!this.#spot.condition && this.#takeUICheck());
    return this.#spot;
  }

  #takeNeighbours(): void {
    const spot = this.#spot;
    const siblings: Node[] | undefined = statementsOf(parentOf(spot.first));
    if (!siblings || spot.condition) return;
    let [from, to] = [siblings.indexOf(spot.first), siblings.indexOf(spot.last)];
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
    if (exit) [spot.exit, to] = [exit, to + 1];
    spot.first = siblings[from] ?? spot.first;
    spot.last = siblings[to] ?? spot.last;
  }

  /** Takes in a check for a UI, around the spot or just before it. */
  #takeUICheck(): boolean {
    const spot = this.#spot;
    const parent = parentOf(spot.first);
    const siblings: Node[] = statementsOf(parent) ?? [spot.first];
    const before = siblings[siblings.indexOf(spot.first) - 1];
    if (before?.type === "IfStatement" && this.#checksUI(before) && this.#skipsOnlySpot(before)) {
      const condition = conditionIn(this.#passage, before.test, true);
      if (condition === "mixed") return false;
      Object.assign(spot, { first: before, condition });
      return true;
    }

    const branch = parent?.type === "BlockStatement" ? parent : spot.first;
    const owner = parentOf(branch);
    if (before || siblings.at(-1) !== spot.last || owner?.type !== "IfStatement" || !this.#checksUI(owner))
      return false;
    const condition = conditionIn(this.#passage, owner.test, owner.alternate === branch);
    if (condition === "mixed" || (condition && (owner.alternate || spot.exit))) return false;
    if (owner.alternate && !(this.#belongs(owner.consequent, true) && this.#belongs(owner.alternate, true)))
      return false;
    Object.assign(spot, { first: owner, last: owner, condition });
    return true;
  }

  #checksUI(statement: t.IfStatement): boolean {
    return this.#passage.sites.some(({ guards }) =>
      guards.some(({ owner, concern }) => owner === statement && concern === "ui"),
    );
  }

  #skipsOnlySpot({ consequent, alternate }: t.IfStatement): boolean {
    const [only, other] = statementsOf(consequent) ?? [consequent];
    const exit = other || alternate ? undefined : exitOf(only);
    const { last } = this.#spot;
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
    const api = isCall(call) && this.#outline.tracer.apiOf({ node: call.callee, frame: this.#spot.host });
    return blocks(this.#passage.level) && (api === "ctx.abort" || api === "ctx.shutdown");
  }
}

function exitOf(statement: Node | undefined): Spot["exit"] {
  if (statement?.type === "ReturnStatement")
    return !statement.argument || isNoVerdict(statement.argument) ? "return" : undefined;
  if (statement?.type === "BreakStatement") return statement.label ? undefined : "break";
  return statement?.type === "ContinueStatement" && !statement.label ? "continue" : undefined;
}
