/** Gives a handler what a form needs of it, such as `async` or `ctx`. */
import type * as t from "@babel/types";
import { type Addition, noteIn, noteText } from "../markers/additions.ts";
import type { Style } from "../markers/style.ts";
import { isCall, keyOf, withWrappers } from "../source/expressions.ts";
import type { Frame } from "../source/frames.ts";
import { annotationOf, isUsedOnce, parametersEnd, resultType } from "../source/functions.ts";
import { rangeOf, type Replacement, textOf } from "../source/ranges.ts";
import { expansionOf, lookUp } from "../source/scope.ts";
import { isTypeScript, type Node, nodesIn, parentOf, sourceOf } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import type { Spot } from "./spot.ts";

const VERDICT_TYPE = " | { block: boolean; reason: string }";
const PI_PACKAGE = /["'](@[\w-]+\/pi-coding-agent)["']/;

/** The signature of the function that holds a spot. Each request is met, adding what it must, or answers no. */
export class Signature {
  readonly #tracer: Tracer;
  readonly #spot: Spot;
  readonly #style: Style;
  readonly #fn: t.Function;
  readonly #added = new Set<Addition>();
  #parameters: Replacement | undefined;

  constructor(tracer: Tracer, spot: Spot, style: Style) {
    this.#tracer = tracer;
    this.#spot = spot;
    this.#style = style;
    this.#fn = spot.host.fn;
  }

  /** Code that gives a part of Pi's API at the spot, such as `context.ui` for `ctx.ui`. */
  reach(api: string): string | undefined {
    for (let frame: Frame | undefined = this.#spot.host; frame; frame = frame.outer)
      for (const parameter of frame.fn.params.filter(hasPiType))
        for (const id of nodesIn(parameter)) {
          if (id.type !== "Identifier" || lookUp(id.name, this.#spot.first) !== id) continue;
          const own = this.#tracer.apiOf({ node: id, frame });
          if (own && `${api}.`.startsWith(`${own}.`))
            return id.name + (id.optional ? "?" : "") + api.slice(own.length);
        }
    return undefined;
  }

  addContext(freeName: (wanted: string) => string): { ui: string; signal: string | undefined } | undefined {
    const [event, context] = this.#fn.params;
    if (!this.#canChange() || event?.type === "RestElement") return undefined;
    if (context) {
      const last =
        context.type === "ObjectPattern" && hasPiType(context) ? context.properties.at(-1) : undefined;
      if (last?.type !== "ObjectProperty" || freeName("ui") !== "ui") return undefined;
      this.#parameters = insertion(rangeOf(last).end, ", ui");
      this.#added.add("ui");
      return { ui: "ui", signal: this.reach("ctx.signal") };
    }
    const name = freeName("ctx");
    const type = this.#contextType();
    this.#added.add("ctx");
    if (!event) this.#added.add("event");
    const before = event ? "" : freeName("_event") + (type && ": unknown");
    this.#parameters = insertion(parametersEnd(this.#fn), `${before}, ${name}${type}`);
    return { ui: `${name}.ui`, signal: `${name}.signal` };
  }

  makeAsync(): boolean {
    if (!this.#fn.async && this.#canChange()) this.#added.add("async");
    return this.#fn.async === true || this.#added.has("async");
  }

  allowVerdict(): boolean {
    const declared = this.#declaredType();
    if (declared !== undefined && !/Result|any/.test(declared)) return false;
    const type = resultType(this.#fn);
    if (!type || !/^(void|undefined|[\s|])+$/.test(textOf(type))) return true;
    this.#added.add("verdict");
    return !this.#spot.host.call;
  }

  /** The edits that the requests so far have made necessary. */
  edits(): Replacement[] {
    if (this.#added.size === 0) return [];
    const fn = this.#fn;
    const source = sourceOf(fn);
    const isBare =
      fn.type === "ArrowFunctionExpression" &&
      !source.text.slice(rangeOf(fn).start, parametersEnd(fn)).includes("(");
    if (isBare) this.#added.add("parentheses");
    const note = noteIn(fn);
    const text = noteText([...this.#added, ...(note?.added ?? [])]);
    const type = resultType(fn);
    const when = (addition: Addition, edit: Replacement | undefined): Replacement[] =>
      edit && this.#added.has(addition) ? [edit] : [];
    return [
      ...when("async", insertion(rangeOf(fn).start, "async ")),
      ...when("parentheses", fn.params[0] && insertion(rangeOf(fn.params[0]).start, "(")),
      ...(this.#parameters ? [this.#parameters] : []),
      note ? { ...note, text } : insertion(parametersEnd(fn), text),
      ...when("parentheses", insertion(parametersEnd(fn), ")")),
      ...when("async", type && insertion(rangeOf(type).start, "Promise<")),
      ...when("verdict", type && insertion(rangeOf(type).end, VERDICT_TYPE)),
      ...when("async", type && insertion(rangeOf(type).end, ">")),
    ];
  }

  /** Only Pi calls it, and no type of the author's own fixes its shape. */
  #canChange(): boolean {
    const fn = this.#fn;
    const mayBePromise = !fn.async && /Promise/.test(fn.returnType ? textOf(fn.returnType) : "");
    const holder = parentOf(withWrappers(fn));
    const isRetyped =
      isCall(holder) && expansionOf(holder.callee).some(({ type }) => type === "TSFunctionType");
    return (
      !isRetyped &&
      !this.#spot.host.call &&
      isUsedOnce(fn) &&
      !mayBePromise &&
      (this.#declaredType()?.startsWith("ExtensionHandler") ?? true)
    );
  }

  #declaredType(): string | undefined {
    const holder = parentOf(withWrappers(this.#fn));
    return holder?.type === "VariableDeclarator" ? annotationOf(holder.id) : undefined;
  }

  /** Nothing where the type is inferred from `pi.on`. */
  #contextType(): string {
    const fn = this.#fn;
    const { file, text } = sourceOf(fn);
    const eventType = fn.params[0] && annotationOf(fn.params[0]);
    const holder = parentOf(withWrappers(fn));
    const isInferred =
      this.#declaredType() ?? (isCall(holder) && keyOf(holder.callee) === "on" && !eventType);
    if (!isTypeScript(file) || isInferred) return "";
    if (eventType === "any") return ": any";
    if (lookUp("ExtensionContext", fn)) return ": ExtensionContext";
    return `: import(${this.#style.quote(PI_PACKAGE.exec(text)?.[1] ?? "@earendil-works/pi-coding-agent")}).ExtensionContext`;
  }
}

function insertion(at: number, text: string): Replacement {
  return { start: at, end: at, text };
}

/** A type of the author's own may lack the methods that a form calls. */
function hasPiType(parameter: Node): boolean {
  return /^any$|Extension(API|Context|UIContext)$/.test(annotationOf(parameter) ?? "any");
}
