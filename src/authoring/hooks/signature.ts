/**
 * Gives a handler what a form needs of it, such as `async` or `ctx`, and takes that away again. A comment among the
 * parameters lists what was added. It is a stored format, described in docs/hooks.md.
 */
import type * as t from "@babel/types";
import type { Offsets } from "../finding.ts";
import type { Frame } from "./frames.ts";
import { declarerOf, lookUp, referencesTo } from "./scope.ts";
import { isUsedOnce, type Spot } from "./spot.ts";
import type { Style } from "./style.ts";
import {
  isCall,
  isFunction,
  isTypeScript,
  keyOf,
  nodesIn,
  ownNodes,
  parentOf,
  propertyOf,
  rangeOf,
  sourceOf,
  splice,
  textOf,
  tryParse,
  withWrappers,
  type Node,
  type Replacement,
} from "./syntax.ts";
import type { Tracer } from "./tracer.ts";

const ADDITIONS = ["async", "parentheses", "event", "ctx", "ui", "verdict"] as const;
type Addition = (typeof ADDITIONS)[number];

const NOTE = /^ hooklens: added ([a-z, ]+) $/;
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
    return (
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

/** The text without those additions that its code no longer needs. */
export function withoutSpareAdditions(file: string, text: string): string {
  const source = text.includes("hooklens: added") ? tryParse(file, text) : undefined;
  return splice(text, source?.nodes.filter(isFunction).flatMap(spareAdditions) ?? []);
}

function spareAdditions(fn: t.Function): Replacement[] {
  const note = noteIn(fn);
  if (!note) return [];
  const removals = new Map(note.added.map((addition) => [addition, removalOf(addition, fn, note.added)]));
  const kept = note.added.filter((addition) => !removals.get(addition));
  // The parentheses also hold the note, so they are the last to go.
  const spare = note.added.filter((addition) => addition !== "parentheses" || kept.length === 0);
  const left = note.added.filter((addition) => kept.includes(addition) || !spare.includes(addition));
  return [
    ...spare.flatMap((addition) => removals.get(addition) ?? []).map((range) => ({ ...range, text: "" })),
    { ...note, text: left.length > 0 ? noteText(left) : "" },
  ];
}

/** The text to delete for an addition, or nothing while the code needs it. */
function removalOf(addition: Addition, fn: t.Function, added: Addition[]): Offsets[] | undefined {
  const { text } = sourceOf(fn);
  const [event, context] = fn.params;
  const code = ownNodes(fn.body);
  const isUnused = (node: Node | undefined): node is t.Identifier =>
    node?.type === "Identifier" && declarerOf(node) === fn && referencesTo(node).length === 0;
  const lastOf = (list: Node[]): Offsets[] => [{ start: list.at(-2)?.end ?? 0, end: list.at(-1)?.end ?? 0 }];
  const type = resultType(fn);

  switch (addition) {
    case "async": {
      if (
        code.some((node) => node.type === "AwaitExpression" || (node.type === "ForOfStatement" && node.await))
      )
        return undefined;
      const { start } = rangeOf(fn);
      const keyword = { start, end: start + (/^async\s*/.exec(textOf(fn))?.[0].length ?? 0) };
      if (!type || fn.returnType?.type !== "TSTypeAnnotation") return [keyword];
      const promise = rangeOf(fn.returnType.typeAnnotation);
      return [
        keyword,
        { start: promise.start, end: rangeOf(type).start },
        { start: rangeOf(type).end, end: promise.end },
      ];
    }
    case "event": {
      if (!isUnused(event) || !isUnused(context)) return undefined;
      // A formatter may have put a comma after the last parameter.
      const comma = text.indexOf(",", Math.max(parametersEnd(fn), noteIn(fn)?.end ?? 0));
      const isTrailing = comma >= 0 && comma < text.indexOf(")", parametersEnd(fn));
      return [rangeOf(event), ...(isTrailing ? [{ start: comma, end: comma + 1 }] : [])];
    }
    case "ctx":
      return isUnused(context) ? lastOf(fn.params) : undefined;
    case "ui": {
      const properties = context?.type === "ObjectPattern" ? context.properties : [];
      const last = properties.at(-1);
      return properties.length > 1 && last?.type === "ObjectProperty" && isUnused(last.value)
        ? lastOf(properties)
        : undefined;
    }
    case "verdict":
      return type?.type === "TSUnionType" && !code.some((node) => propertyOf(node, "block"))
        ? lastOf(type.types)
        : undefined;
    case "parentheses": {
      const [open, close] = [text.lastIndexOf("(", event?.start ?? 0), text.indexOf(")", parametersEnd(fn))];
      const canBeBare =
        event &&
        !annotationOf(event) &&
        !fn.returnType &&
        fn.params.length === (added.includes("ctx") ? 2 : 1);
      const isAsWritten = open + 1 === event?.start && noteIn(fn)?.end === close;
      return canBeBare && isAsWritten ? [open, close].map((start) => ({ start, end: start + 1 })) : [];
    }
  }
}

function insertion(at: number, text: string): Replacement {
  return { start: at, end: at, text };
}

function noteText(added: Addition[]): string {
  return ` /* hooklens: added ${ADDITIONS.filter((addition) => added.includes(addition)).join(", ")} */`;
}

/** The note, with the space before it. */
function noteIn(fn: t.Function): (Offsets & { added: Addition[] }) | undefined {
  const { comments, text } = sourceOf(fn);
  const comment = comments.find(
    ({ start = 0, value }) => start > rangeOf(fn).start && start < rangeOf(fn.body).start && NOTE.test(value),
  );
  if (!comment) return undefined;
  const { start, end } = rangeOf(comment);
  const listed = NOTE.exec(comment.value)?.[1]?.split(", ");
  return {
    start: text[start - 1] === " " ? start - 1 : start,
    end,
    added: ADDITIONS.filter((addition) => listed?.includes(addition)),
  };
}

/** The end of the last parameter, or the inside of empty parentheses. */
function parametersEnd(fn: t.Function): number {
  return fn.params.at(-1)?.end ?? sourceOf(fn).text.indexOf("(", rangeOf(fn).start) + 1;
}

function annotationOf(node: Node): string | undefined {
  return "typeAnnotation" in node && node.typeAnnotation
    ? textOf(node.typeAnnotation).slice(1).trim()
    : undefined;
}

/** A type of the author's own may lack the methods that a form calls. */
function hasPiType(parameter: Node): boolean {
  return /^any$|Extension(API|Context|UIContext)$/.test(annotationOf(parameter) ?? "any");
}

/** The declared type of a function's result, without the `Promise` of an async one. */
export function resultType(fn: t.Function): Node | undefined {
  const type = fn.returnType?.type === "TSTypeAnnotation" ? fn.returnType.typeAnnotation : undefined;
  return fn.async && type?.type === "TSTypeReference" ? (type.typeArguments?.params[0] ?? type) : type;
}
