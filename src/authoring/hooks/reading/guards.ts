/** The conditions under which a site is reached. */
import type * as t from "@babel/types";
import { remembered } from "../../../../pi-bridge/maps.ts";
import { isCall, isMember, isNothing, methodOf, nameOf, unwrap } from "../source/expressions.ts";
import { chainOf, runKey, type Term } from "../source/frames.ts";
import { returnsOf } from "../source/functions.ts";
import { textOf } from "../source/ranges.ts";
import {
  assignedTo,
  bindingOf,
  expansionOf,
  isDeclaredAs,
  isParameter,
  isReference,
} from "../source/scope.ts";
import { bodyOf, entriesOf, exits, isLoop, statementsOf } from "../source/statements.ts";
import { functionOf, known, type Node, nodesIn, outwards, parentOf, sourceOf } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import type { Site } from "./handler.ts";
import { isFirstTime, readsBeforeChange } from "./latches.ts";

/**
 * What a condition is about. Only `call` says when a rule applies. The others say how it speaks: with a UI or without,
 * after an `answer`, or only `once`.
 */
type Concern = "call" | "ui" | "answer" | "once";

/** An expression that is true, or false, whenever the site is reached. A loop, `case` or `catch` is its own test. */
export interface Guard extends Term {
  holds: boolean;
  /** The statement or expression that branches on it. */
  owner: Node;
  concern: Concern;
  /** The dialog whose answer it reads. */
  dialog?: Site | undefined;
  /** Equal for equal conditions. */
  key: number;
  /** The latches within it, once they have been looked for. */
  latches?: Node[];
}

export type Test = Pick<Guard, "node" | "holds" | "owner">;

export class Guards {
  readonly #tracer: Tracer;
  readonly #dialogs: Site[];
  /** A handler's early exits guard every site after them, so each is judged once. */
  readonly #judged = new Map<string, Map<Test, Guard>>();
  readonly #keys = new Map<string, number>();

  constructor(tracer: Tracer, sites: Site[]) {
    this.#tracer = tracer;
    this.#dialogs = sites.filter(({ voice }) => voice === "ask");
  }

  of(site: Term & Pick<Site, "condition">): Guard[] {
    const { condition } = site;
    const own = condition ? this.#judge(split(condition.node, true, site.node), condition) : [];
    const around = chainOf(site).flatMap((term) => this.#judge(testsAround(term.node), term));
    // Whether Pi is idle only decides how a message is delivered.
    return [...own, ...around.filter(({ node }) => methodOf(node)?.name !== "isIdle")];
  }

  #judge(tests: Test[], { node, frame }: Term): Guard[] {
    const run = runKey({ node, frame });
    const judged = remembered(this.#judged, run, () => new Map<Test, Guard>());
    return tests.map((test) =>
      remembered(judged, test, (): Guard => {
        const isBlock = test.node === test.owner;
        const spelling = `${run} ${test.holds} ${isBlock ? test.node.start : textOf(test.node)}`;
        const key = remembered(this.#keys, spelling, () => this.#keys.size);
        return {
          ...test,
          frame,
          key,
          ...(isBlock ? { concern: "call" } : this.#concern(test, { node: test.node, frame })),
        };
      }),
    );
  }

  #concern(test: Test, term: Term): Pick<Guard, "concern" | "dialog"> {
    const dialog = this.#dialogBehind(term);
    if (dialog) return { concern: "answer", dialog };
    const readsUI = (node: Node): boolean =>
      (isMember(node) || isReference(node)) &&
      /^ctx(\.hasUI|\.mode|\.ui(\.\w+)?)?$/.test(this.#tracer.apiOf({ node, frame: term.frame }) ?? "") &&
      !isMember(parentOf(node));
    const isAboutUI = (node: Node): boolean => {
      const inner = unwrap(node);
      if (inner.type === "UnaryExpression") return isAboutUI(inner.argument);
      if (inner.type === "BinaryExpression") return isAboutUI(inner.left);
      // What is left of `if (risky && !ctx.hasUI) return` says nothing more about the call.
      if (inner.type === "LogicalExpression")
        return [inner.left, inner.right][test.holds ? "every" : "some"](isAboutUI);
      return readsUI(inner);
    };
    if (isAboutUI(test.node)) return { concern: "ui" };

    const isOnce =
      isFirstTime(test) && governedBy(test).some((statement) => readsBeforeChange(test.node, statement));
    return { concern: isOnce ? "once" : "call" };
  }

  /** The dialog whose answer an expression reads, be it awaited or handed to a `then`. */
  #dialogBehind(term: Term): Site | undefined {
    if (this.#dialogs.length === 0) return undefined;
    const code = expansionOf(term.node);
    const dialog = this.#dialogs.findLast((site) =>
      chainOf(site).some((step) => code.includes(step.node) && runKey(step) === runKey(term)),
    );
    const call = term.frame?.call;
    const method = methodOf(call?.node);
    if (dialog || method?.name !== "then" || !code.some(isParameter)) return dialog;
    return this.#dialogBehind({ node: method.receiver, frame: call?.frame });
  }
}

/** The statements that run directly because of a test. */
function governedBy({ node, owner, holds }: Test): Node[] {
  if (owner.type !== "IfStatement") return [];
  const isFirstBranch = split(owner.test, true, owner).some(
    (test) => test.node === node && test.holds === holds,
  );
  const branch = isFirstBranch ? owner.consequent : owner.alternate;
  if (branch) return bodyOf(branch);
  return statementsOf(parentOf(owner))?.filter(({ start }) => (start ?? 0) > (owner.start ?? 0)) ?? [];
}

function testsAround(node: Node): Test[] {
  return outwards(node).flatMap(([child, parent]): Test[] => {
    if (parent.type === "IfStatement" || parent.type === "ConditionalExpression")
      return child === parent.test ? [] : split(parent.test, child === parent.consequent, parent);
    if (parent.type === "LogicalExpression")
      return child === parent.right ? split(parent.left, parent.operator === "&&", parent) : [];
    const own = [{ node: parent, holds: true, owner: parent }];
    if (parent.type === "CatchClause" || (isLoop(parent) && child === parent.body)) return own;
    const before = statementsOf(parent)?.filter(({ end }) => (end ?? 0) <= (child.start ?? 0)) ?? [];
    const passed = before.flatMap((statement) => known(statement, statement, testsPassed));
    if (parent.type !== "SwitchCase") return passed;
    const { discriminant } = parentOf(parent) as t.SwitchStatement;
    const readsAnswer = expansionOf(discriminant).some((inner) =>
      /^(select|confirm|input|custom)$/.test(methodOf(inner)?.name ?? ""),
    );
    return [...passed, ...(readsAnswer ? [{ node: discriminant, holds: true, owner: parent }] : own)];
  });
}

/** What is known once a statement has run without leaving. */
function testsPassed(statement: Node): Test[] {
  const leaves = statement.type === "IfStatement" && exits(statement.consequent);
  return leaves ? split(statement.test, false, statement) : [];
}

/** Breaks a test into the parts that must each hold. */
function split(test: Node, holds: boolean, owner: Node): Test[] {
  const node = unwrap(test);
  if (node.type === "UnaryExpression" && node.operator === "!") return split(node.argument, !holds, owner);
  if (node.type === "LogicalExpression" && node.operator === (holds ? "&&" : "||"))
    return [...split(node.left, holds, owner), ...split(node.right, holds, owner)];
  return [{ node, holds, owner }];
}

/** Whether a condition on the call is computed from `hasUI` too, in a variable or a helper, where no edit can take that out. */
export function hidesUICheck(tracer: Tracer, { node, owner, frame, concern }: Guard): boolean {
  if (concern !== "call" || node === owner || !sourceOf(node).names.has("hasUI")) return false;
  const code = expansionOf(node);
  const deciding = code
    .filter(isCall)
    .flatMap((call) => tracer.runsOf(call, frame))
    .flatMap(({ fn }) => returnsOf(fn))
    .flatMap((answer) => [
      answer,
      ...testsAround(answer).flatMap((test) => (test.node === test.owner ? [] : test.node)),
    ]);
  return [...code, ...deciding.flatMap(nodesIn)].some((inner) => nameOf(inner) === "hasUI");
}

/** Whether the author has switched a site off with a constant, as in `const STRICT = false`. */
export function isSwitchedOff(tracer: Tracer, guard: Guard): boolean {
  const isSetting = (use: Node): boolean => {
    const binding = bindingOf(use);
    const isShared = binding && isDeclaredAs("const", binding) && functionOf(binding) !== functionOf(use);
    return !!isShared && assignedTo(binding).every((value) => unwrap(value).type.endsWith("Literal"));
  };
  const subject = guard.node.type === "BinaryExpression" ? guard.node.left : guard.node;
  return isSetting(unwrap(subject)) && fails(tracer, guard);
}

/** Whether a guard is known to fail, as `row.level === "block"` does for a row at another level. */
export function fails(tracer: Tracer, { node, frame, holds, owner }: Guard): boolean {
  const constant = (inner: Node): unknown => {
    const [value, other] = tracer.values({ node: inner, frame });
    if (!value)
      return isMember(inner) && tracer.values({ node: inner.object, frame }).length === 1 ? false : undefined;
    if (other || value.api) return undefined;
    if (isNothing(value.node)) return false;
    if (value.node.type === "TSEnumMember") return value.node;
    return /^(String|Boolean|Numeric)Literal$/.test(value.node.type) && "value" in value.node
      ? value.node.value
      : undefined;
  };
  if (node.type === "SwitchCase") {
    const { cases, discriminant } = parentOf(node) as t.SwitchStatement;
    const value = constant(discriminant);
    if (value === undefined) return false;
    const entry =
      cases.find(({ test }) => test && constant(test) === value) ?? cases.find(({ test }) => !test);
    return !entry || !entriesOf(node).includes(entry);
  }
  if (node === owner) return false;
  if (node.type !== "BinaryExpression")
    return constant(node) !== undefined && Boolean(constant(node)) !== holds;
  if (!/^[=!]==?$/.test(node.operator)) return false;
  const [left, right] = [constant(node.left), constant(node.right)];
  return (
    left !== undefined &&
    right !== undefined &&
    (left === right) !== (node.operator.startsWith("=") === holds)
  );
}
