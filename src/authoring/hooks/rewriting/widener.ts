import type * as t from "@babel/types";
import { blocks } from "../../../../pi-bridge/levels.ts";
import type { Passage } from "../reading/passages.ts";
import { isCall, unwrap } from "../source/expressions.ts";
import { chainOf, type Frame } from "../source/frames.ts";
import { contains, textOf } from "../source/ranges.ts";
import { bodyOf, isLog, isLoop, statementsOf } from "../source/statements.ts";
import { type Node, parentOf } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import { courseAfter } from "./course.ts";
import { conditionIn, exitOf, type Stretch } from "./stretch.ts";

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
    const [only, other] = bodyOf(consequent);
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
    if (this.#speaks(statement) || (isFallback && isLog(statement))) return true;
    // Without its `phase = "told"`, the type checker would reject the test of that variable.
    if (this.#passage.latches.includes(statement)) return !/= ["']/.test(textOf(statement));
    const call = unwrap(statement.expression);
    const api = isCall(call) && this.#tracer.apiOf({ node: call.callee, frame: this.#host });
    return blocks(this.#passage.level) && (api === "ctx.abort" || api === "ctx.shutdown");
  }
}
