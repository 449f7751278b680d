/** Works out what an expression can be, by following names, calls, tables and imports. It runs nothing. */
import { itemsOf, memberOf, membersOf, propertiesOf } from "./contents.ts";
import { type Call, type Invocation, isCall, isMember, keyOf, methodOf, unwrap } from "./expressions.ts";
import { type Frame, runOf, type Term, type Value } from "./frames.ts";
import { ownerOfThis, returnsOf } from "./functions.ts";
import { exportsNamed, Modules } from "./modules.ts";
import { textOf } from "./ranges.ts";
import { bindingOf } from "./scope.ts";
import { isFunction, type Node, type Source, sourceOf } from "./syntax.ts";
import { Tables } from "./tables.ts";
import { valuesOfVariable } from "./variables.ts";

/** Limits for a whole hook, and for one expression, which keep a bundle from holding up a listing. */
const MAX_STEPS = 200_000;
const MAX_EXPRESSION_STEPS = 20_000;
const MAX_DEPTH = 40;

const SAME_ITEMS = /^(filter|slice|sort|toSorted|reverse|toReversed|values)$/;
const ONE_ITEM = /^(find|findLast|at|pop|shift)$/;

export class Tracer {
  readonly modules: Modules;
  readonly tables = new Tables();
  #steps = 0;
  #limit = 0;
  #depth = 0;
  #following = new Set<Node>();

  constructor(entry: Source) {
    this.modules = new Modules(entry);
  }

  /** Whether the hook was too large or too tangled to follow to the end. */
  get exhausted(): boolean {
    return this.#steps > MAX_STEPS;
  }

  values({ node, frame }: Term): Value[] {
    if (this.#depth === 0) this.#limit = Math.min(this.#steps + MAX_EXPRESSION_STEPS, MAX_STEPS);
    if (++this.#steps > this.#limit || this.#depth > MAX_DEPTH) return [{ node, frame }];
    this.#depth++;
    const values = this.#evaluate(unwrap(node), frame);
    this.#depth--;
    return values;
  }

  apiOf(term: Term): string | undefined {
    return this.values(term).find((value) => value.api)?.api;
  }

  exported(source: Source, name: string): Value[] {
    return this.once(source.program, () =>
      exportsNamed(source, name).flatMap((found) => {
        if ("node" in found) return this.values({ node: found.node, frame: undefined });
        const other = this.modules.imported(source, found.from);
        return other ? this.exported(other, found.name) : [];
      }),
    );
  }

  /** What a call calls and with what, also where it does so through `call`, `apply` or `Reflect.apply`. */
  invoked(call: Invocation, frame: Frame | undefined): { callee: Node; arguments: Node[] } {
    const method = methodOf(call);
    if (method?.name !== "call" && method?.name !== "apply") return call;
    const [first, ...rest] = call.arguments;
    const callee = first && textOf(method.receiver) === "Reflect" ? first : method.receiver;
    if (!this.values({ node: callee, frame }).some(({ node, api }) => api ?? isFunction(node))) return call;
    if (method.name === "call") return { callee, arguments: rest };
    const list = rest.at(-1);
    return list?.type === "ArrayExpression"
      ? { callee, arguments: list.elements.filter((item) => item !== null) }
      : call;
  }

  /** The runs that a call can start, of functions whose source is at hand. */
  runsOf(
    call: Invocation,
    frame: Frame | undefined,
    callees = this.values({ node: this.invoked(call, frame).callee, frame }),
  ): Frame[] {
    const argument = (index: number): Value[] => {
      const node = this.invoked(call, frame).arguments.find(
        (each, place) => place === index || each.type === "SpreadElement",
      );
      return node ? this.values({ node, frame }) : [];
    };
    return callees.flatMap((callee) =>
      runOf(propertiesOf(this, callee, "constructor")[0] ?? callee, { node: call, frame }, argument),
    );
  }

  /** The runs of the functions that a call is given, such as the callback of `forEach`. */
  callbacksOf(call: Invocation, frame: Frame | undefined): Frame[] {
    const receiver = methodOf(call)?.receiver;
    const argument = (index: number): Value[] =>
      receiver && index === 0 ? itemsOf(this, { node: receiver, frame }) : [{ node: call, frame }];
    return call.arguments
      .filter((node) => isFunction(node) || node.type === "Identifier")
      .flatMap((node) => this.values({ node, frame }))
      .flatMap((callback) => runOf(callback, { node: call, frame }, argument));
  }

  returned(runs: Frame[]): Value[] {
    return runs.flatMap((frame) =>
      this.once(frame.fn, () => returnsOf(frame.fn).flatMap((node) => this.values({ node, frame }))),
    );
  }

  /** Something defined in terms of itself adds nothing the second time round. */
  once<T>(node: Node, follow: () => T[]): T[] {
    if (this.#following.has(node)) return [];
    this.#following.add(node);
    const found = follow();
    this.#following.delete(node);
    return found;
  }

  #evaluate(node: Node, frame: Frame | undefined): Value[] {
    const of = (inner: Node): Value[] => this.values({ node: inner, frame });
    const stop = { node, frame };
    if (isCall(node)) return this.#result(node, frame);
    if (isMember(node)) return membersOf(this, of(node.object), keyOf(node), stop);
    switch (node.type) {
      case "Identifier": {
        const binding = bindingOf(node);
        return binding ? this.once(binding, () => valuesOfVariable(this, binding, frame)) : [stop];
      }
      case "ConditionalExpression":
        return [...of(node.consequent), ...of(node.alternate)];
      case "LogicalExpression":
        return node.operator === "&&" ? of(node.right) : [...of(node.left), ...of(node.right)];
      case "NewExpression": {
        const classes = of(node.callee).filter((value) => value.node.type === "ClassDeclaration");
        return classes.length > 0 ? classes : [stop];
      }
      case "ThisExpression":
        return [{ node: ownerOfThis(node) ?? node, frame }];
      case "ImportExpression":
        return [{ node: this.#loaded(node.source)?.program ?? node, frame }];
      default:
        return [stop];
    }
  }

  #result(call: Call, frame: Frame | undefined): Value[] {
    const stop = { node: call, frame };
    const [first] = call.arguments;
    const callee = call.callee.type === "Identifier" || isMember(call.callee) ? textOf(call.callee) : "";
    if (/^(Object\.freeze|Promise\.resolve)$/.test(callee))
      return first ? this.values({ node: first, frame }) : [];
    const required = callee === "require" && this.#loaded(first);
    if (required) {
      const whole = this.exported(required, "default");
      return whole.length > 0 ? whole : [{ node: required.program, frame }];
    }
    const runs = this.runsOf(call, frame);
    if (runs.length > 0) return this.returned(runs);

    const method = methodOf(call);
    if (!method) return [stop];
    const receiver = { node: method.receiver, frame };
    if (SAME_ITEMS.test(method.name) && callee !== "Object.values") return this.values(receiver);
    if (method.name === "bind" && call.arguments.length === 1) return this.values(receiver);
    if (method.name === "entries" && !first)
      return this.values(receiver).map((map) => (textOf(map.node).startsWith("new Map") ? map : stop));
    if (ONE_ITEM.test(method.name)) return itemsOf(this, receiver);
    if (method.name === "get")
      return itemsOf(this, receiver).flatMap((pair) => memberOf(this, pair, "1", stop));
    return [stop];
  }

  /** The file that the argument of `require` or `import()` names. */
  #loaded(specifier: Node | undefined): Source | undefined {
    return specifier?.type === "StringLiteral"
      ? this.modules.imported(sourceOf(specifier), specifier.value)
      : undefined;
  }
}
