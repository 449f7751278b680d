/** What would keep a raised rule silent at times: a check for a UI, or a latch, that stands outside its spot. */
import type * as t from "@babel/types";
import { blocks, type Level, rank } from "../../../../pi-bridge/levels.ts";
import type { Offsets } from "../../finding.ts";
import { type Guard, hidesUICheck } from "../reading/guards.ts";
import {
  hasCooledDown,
  isFirstTime,
  isReadElsewhere,
  latchesBehind,
  readsBeforeChange,
} from "../reading/latches.ts";
import type { Outline } from "../reading/outline.ts";
import { type Passage, wantsUI } from "../reading/passages.ts";
import { changedBy } from "../source/changes.ts";
import { isCall, termsOf, unwrap, withoutParentheses } from "../source/expressions.ts";
import { chainOf } from "../source/frames.ts";
import { isUsedOnce, returnsOf } from "../source/functions.ts";
import { contains, covers, extentOf, rangeOf } from "../source/ranges.ts";
import { isParameter } from "../source/scope.ts";
import { bodyOf, isLog } from "../source/statements.ts";
import { functionOf, type Node, ownNodes, sourceOf } from "../source/syntax.ts";
import { courseAfter } from "./course.ts";
import type { Spot } from "./spot.ts";
import { exitOf } from "./stretch.ts";

/** The code to suspend so that the rule speaks on every call that it applies to, or why that is not safe. */
export function silencersOf(
  outline: Outline,
  passage: Passage,
  spot: Spot,
  level: Level,
): Offsets[] | { obstacle: string } {
  if (rank(level) <= Math.max(rank(passage.level), rank("notify"))) return [];
  const silencers = new Silencers(outline, passage, spot);
  const checks = silencers.uiChecks();
  if (!checks) return { obstacle: "other code relies on its check for a UI" };
  const latches = blocks(level) ? silencers.latches() : [];
  return latches ? [...checks, ...latches] : { obstacle: "it speaks only once" };
}

class Silencers {
  readonly #outline: Outline;
  readonly #passage: Passage;
  readonly #others: Passage[];
  readonly #spot: Spot;
  readonly #extent: Offsets;

  constructor(outline: Outline, passage: Passage, spot: Spot) {
    this.#outline = outline;
    this.#passage = passage;
    this.#others = outline.passages.filter((other) => other !== passage);
    this.#spot = spot;
    this.#extent = extentOf(spot.first, spot.last);
  }

  uiChecks(): Offsets[] | undefined {
    const { lead, needsUI } = this.#passage;
    if (needsUI && lead.guards.some((guard) => hidesUICheck(this.#outline.tracer, guard))) return undefined;
    const checks = lead.guards.filter((guard) => wantsUI(guard) && !this.#isReplaced(guard.node));
    const ranges: Offsets[] = [];
    for (const owner of new Set(checks.map((guard) => guard.owner))) {
      if (!this.#guardsOnlyRule(owner) || covers(this.#extent, rangeOf(owner))) return undefined;
      const own = checks.filter((guard) => guard.owner === owner);
      const found = rangesOfChecks(owner, own, contains(owner, this.#spot.first));
      if (!found) return undefined;
      ranges.push(...found);
    }
    return ranges;
  }

  /** The latch goes and its test stays, so whatever else sets the flag, such as reading a file first, still counts. */
  latches(): Offsets[] | undefined {
    const { lead, latches } = this.#passage;
    const readersOf = (latch: Node): Guard[] =>
      lead.guards.filter(({ node, owner }) => node !== owner && readsBeforeChange(node, latch));
    const isShared = this.#others.some((other) =>
      other.latches.some((latch) => !latches.includes(latch) && readersOf(latch).some(isFirstTime)),
    );
    const apart = latches.filter((latch) => !this.#isReplaced(latch));
    const isOwn = (latch: Node): boolean => {
      if (functionOf(latch) !== this.#spot.host.fn) return this.#isInOwnHelper(latch);
      const readers = readersOf(latch);
      return (
        readers.every(
          (guard) => (isFirstTime(guard) || hasCooledDown(guard)) && this.#guardsOnlyRule(guard.owner),
        ) &&
        !isReadElsewhere(
          latch,
          readers.map(({ node }) => node),
        )
      );
    };
    const canGo = (latch: Node): boolean =>
      latch.type === "ExpressionStatement" &&
      !this.#others.some((other) => other.latches.includes(latch)) &&
      isOwn(latch);
    return !isShared && apart.every(canGo) ? apart.map((latch) => extentOf(latch, latch)) : undefined;
  }

  /** Whether a latch is in a helper that only answers yes or no, and only for this rule. */
  #isInOwnHelper(latch: Node): boolean {
    const { tracer, original } = this.#outline;
    const helper = functionOf(latch);
    const caller = this.#passage.lead.guards.find((guard) => latchesBehind(tracer, guard).includes(latch));
    if (!helper || !caller || sourceOf(helper) !== original || !isUsedOnce(helper)) return false;
    return (
      returnsOf(helper).every(({ type }) => type === "BooleanLiteral") &&
      ownNodes(helper.body).every((node) => node === latch || node.type !== "ExpressionStatement") &&
      !isReadElsewhere(latch, [helper]) &&
      this.#guardsOnlyRule(caller.owner)
    );
  }

  /** Whether the rewrite does away with a node anyway, in the spot or in a helper that the spot calls. */
  #isReplaced(node: Node): boolean {
    const { host, condition } = this.#spot;
    for (let frame = this.#passage.lead.frame; frame && frame.fn !== host.fn; frame = frame.call?.frame)
      if (frame.fn === functionOf(node)) return true;
    return (
      functionOf(node) === host.fn &&
      covers(this.#extent, rangeOf(node)) &&
      !(condition && covers(condition, rangeOf(node)))
    );
  }

  /** Whether all that an `if` holds back is this rule, and the working out of whether it applies. */
  #guardsOnlyRule(owner: Node): owner is t.IfStatement {
    if (owner.type !== "IfStatement" || owner.alternate || functionOf(owner) !== this.#spot.host.fn)
      return false;
    if (this.#passage.handler.unseen) return false;
    const course = courseAfter(owner);
    const isAround = contains(owner, this.#spot.first);
    const [only, other] = bodyOf(owner.consequent);
    if (!isAround && (other || !exitOf(only))) return false;
    // An exit within the branch decides whether the code after it runs, too.
    const holdsBackRest =
      !isAround || ownNodes(owner).some(({ type }) => /^(Return|Break|Continue)/.test(type));
    const held = [owner.consequent, ...(holdsBackRest ? course.statements : [])].flatMap(ownNodes);
    const steps = new Set(
      this.#others.flatMap(({ sites }) => sites.flatMap(chainOf)).map(({ node }) => node),
    );
    return held.every((node) => !steps.has(node) && (this.#isReplaced(node) || !this.#hasEffect(node)));
  }

  #hasEffect(node: Node): boolean {
    if (node.type !== "ExpressionStatement" || isLog(node) || this.#passage.latches.includes(node))
      return false;
    const { host } = this.#spot;
    const expression = unwrap(node.expression);
    const changed = changedBy(expression);
    if (changed) return functionOf(changed) !== host.fn || isParameter(changed) || this.#isPis(changed);
    if (contains(node, this.#spot.first)) return false;
    // With no UI, Pi makes these do nothing.
    const api = isCall(expression) && this.#outline.tracer.apiOf({ node: expression.callee, frame: host });
    return !api || !api.startsWith("ctx.ui.");
  }

  #isPis(node: Node): boolean {
    return this.#outline.tracer.apiOf({ node, frame: this.#spot.host }) !== undefined;
  }
}

/** The checks within an `if`, each with its operator. Where it tests nothing else, the `if` itself goes. */
function rangesOfChecks(owner: t.IfStatement, checks: Guard[], isAround: boolean): Offsets[] | undefined {
  // `strict && !ctx.hasUI` is a choice of the author's, and no mere check.
  if (checks.some(({ node }) => node.type === "LogicalExpression")) return undefined;
  const terms = termsOf(withoutParentheses(owner.test), isAround ? "&&" : "||");
  const dropped = terms.filter((term) => checks.some(({ node }) => node === withoutNegation(term)));
  if (dropped.length < checks.length) return undefined;

  const lastKept = terms.findLastIndex((term) => !dropped.includes(term));
  const { start } = rangeOf(owner);
  if (lastKept < 0 && isAround) return [trimmed(owner, start, rangeOf(owner.consequent).start)];
  if (lastKept < 0) return [extentOf(owner, owner)];
  return dropped.map((term) => {
    const index = terms.indexOf(term);
    return index < lastKept
      ? trimmed(owner, rangeOf(term).start, rangeOf(terms[index + 1] ?? term).start)
      : trimmed(owner, rangeOf(terms[index - 1] ?? term).end, rangeOf(term).end);
  });
}

function withoutNegation(term: Node): Node {
  const node = unwrap(term);
  return node.type === "UnaryExpression" && node.operator === "!" ? withoutNegation(node.argument) : node;
}

function trimmed(within: Node, start: number, end: number): Offsets {
  const code = sourceOf(within).text.slice(start, end);
  return { start: end - code.trimStart().length, end: start + code.trimEnd().length };
}
