/** Works out what an expression can be, by following names, calls, tables and imports. It runs nothing. */
import type * as t from "@babel/types";
import { isFieldAssigned, isStepped, pushedOnto } from "./changes.ts";
import {
  type Call,
  type Invocation,
  isCall,
  isMember,
  keyOf,
  methodOf,
  nameOf,
  unwrap,
} from "./expressions.ts";
import { type Frame, frameAt, runOf, type Term, type Value } from "./frames.ts";
import { returnsOf } from "./functions.ts";
import { exportsNamed, Modules } from "./modules.ts";
import { textOf } from "./ranges.ts";
import { assignedTo, bindingOf } from "./scope.ts";
import { isFunction, type Node, parentOf, type Source, sourceOf } from "./syntax.ts";
import { Tables } from "./tables.ts";

/** Limits for a whole hook, and for one expression, which keep a bundle from holding up a listing. */
const MAX_STEPS = 200_000;
const MAX_EXPRESSION_STEPS = 20_000;
const MAX_DEPTH = 40;

const SAME_ITEMS = /^(filter|slice|sort|toSorted|reverse|toReversed|values)$/;
const ONE_ITEM = /^(find|findLast|at|pop|shift)$/;
/** Members that only Pi's objects have, by which they are known wherever they have been kept. */
const TELLTALES: Partial<Record<string, string>> = { ui: "ctx.ui", hasUI: "ctx.hasUI", pi: "pi" };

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
    return this.#once(source.program, () =>
      exportsNamed(source, name).flatMap((found) => {
        if ("node" in found) return this.values({ node: found.node, frame: undefined });
        const other = this.modules.imported(source, found.from);
        return other ? this.exported(other, found.name) : [];
      }),
    );
  }

  /** The runs that a call can start, of functions whose source is at hand. */
  runsOf(
    call: Invocation,
    frame: Frame | undefined,
    callees = this.values({ node: call.callee, frame }),
  ): Frame[] {
    return callees.flatMap((callee) =>
      runOf(this.properties(callee, "constructor")[0] ?? callee, { node: call, frame }, (index) => {
        const node = call.arguments[index];
        return node ? this.values({ node, frame }) : [];
      }),
    );
  }

  /** The runs of the functions that a call is given, such as the callback of `forEach`. */
  callbacksOf(call: Invocation, frame: Frame | undefined): Frame[] {
    const receiver = methodOf(call)?.receiver;
    const argument = (index: number): Value[] =>
      receiver && index === 0 ? this.items({ node: receiver, frame }) : [{ node: call, frame }];
    return call.arguments
      .filter((node) => isFunction(node) || node.type === "Identifier")
      .flatMap((node) => this.values({ node, frame }))
      .flatMap((callback) => runOf(callback, { node: call, frame }, argument));
  }

  /** What iterating over an expression gives. */
  items(list: Term): Value[] {
    const pushed = pushedOnto(unwrap(list.node)).flatMap((node) =>
      this.#once(node, () => this.#item({ node, frame: frameAt(node, list.frame) })),
    );
    const isEmpty = ({ node }: Value): boolean => textOf(node) === "[]";
    return pushed.length > 0 && this.values(list).every(isEmpty)
      ? pushed
      : [...this.#initialItems(list), ...pushed];
  }

  /** What an object's own source gives for a property, or for any property where `key` is not known. */
  properties(owner: Value, key: string | undefined): Term[] {
    const { node, frame } = owner;
    const members =
      node.type === "ObjectExpression"
        ? node.properties
        : node.type === "ClassDeclaration"
          ? node.body.body
          : [];
    const candidates = key === undefined ? this.tables.rows(members, frame).map((row) => row.node) : members;
    const found = candidates.flatMap((member): Term | Term[] => {
      if (member.type === "SpreadElement")
        return this.#once(member, () =>
          this.values({ node: member.argument, frame }).flatMap((spread) => this.properties(spread, key)),
        );
      if (key !== undefined && keyOf(member) !== key) return [];
      return { node: ("value" in member && (member.value as Node | null)) || member, frame };
    });
    return key === undefined ? found : found.slice(-1);
  }

  #evaluate(node: Node, frame: Frame | undefined): Value[] {
    const of = (inner: Node): Value[] => this.values({ node: inner, frame });
    const stop = { node, frame };
    if (isCall(node)) return this.#result(node, frame);
    if (isMember(node)) return this.#members(of(node.object), keyOf(node), stop);
    switch (node.type) {
      case "Identifier": {
        const binding = bindingOf(node);
        return binding ? this.#once(binding, () => this.#variable(binding, frame)) : [stop];
      }
      case "ConditionalExpression":
        return [...of(node.consequent), ...of(node.alternate)];
      case "LogicalExpression":
        return node.operator === "&&" ? of(node.right) : [...of(node.left), ...of(node.right)];
      case "NewExpression": {
        const classes = of(node.callee).filter((value) => value.node.type === "ClassDeclaration");
        return classes.length > 0 ? classes : [stop];
      }
      case "ThisExpression": {
        let owner = parentOf(node);
        while (owner && owner.type !== "ClassDeclaration") owner = parentOf(owner);
        return [owner ? { node: owner, frame } : stop];
      }
      default:
        return [stop];
    }
  }

  /** Something defined in terms of itself adds nothing the second time round. */
  #once<T>(node: Node, follow: () => T[]): T[] {
    if (this.#following.has(node)) return [];
    this.#following.add(node);
    const found = follow();
    this.#following.delete(node);
    return found;
  }

  #variable(binding: t.Identifier, from: Frame | undefined): Value[] {
    if (isStepped(binding)) return [{ node: binding, frame: from }];
    const later = assignedTo(binding).filter((node) => parentOf(node)?.type === "AssignmentExpression");
    return [
      ...this.#bound(binding, frameAt(binding, from)),
      ...later.flatMap((node) => this.values({ node, frame: frameAt(node, from) })),
    ];
  }

  /** What a declared name, or a pattern around it, is given. */
  #bound(node: Node, frame: Frame | undefined): Value[] {
    const stop = { node, frame };
    const parent = parentOf(node);
    const part = (pattern: Node | undefined, key: string | undefined): Value[] =>
      pattern ? this.#members(this.#bound(pattern, frame), key, stop) : [];
    if (isFunction(parent)) {
      const index = (parent.params as Node[]).indexOf(node);
      if (index < 0)
        return [{ node: parent, frame: frame?.fn === parent ? frame.outer : frameAt(parent, frame) }];
      return frame?.fn === parent ? frame.argument(index) : [stop];
    }
    switch (parent?.type) {
      case "ObjectProperty":
        return part(parentOf(parent), keyOf(parent));
      case "ArrayPattern":
        return part(parent, String((parent.elements as (Node | null)[]).indexOf(node)));
      case "AssignmentPattern": {
        const given = this.#bound(parent, frame);
        return given.length > 0 ? given : this.values({ node: parent.right, frame });
      }
      case "TSParameterProperty":
        return this.#bound(parent, frame);
      case "VariableDeclarator": {
        if (parent.init) return this.values({ node: parent.init, frame });
        const loop = parentOf(parentOf(parent) ?? parent);
        if (loop?.type === "ForOfStatement") return this.items({ node: loop.right, frame });
        return loop?.type === "ForInStatement" ? [stop] : [];
      }
      case "ClassDeclaration":
        return [{ node: parent, frame }];
      case "ImportSpecifier":
      case "ImportDefaultSpecifier":
      case "ImportNamespaceSpecifier": {
        const source = this.modules.imported(
          sourceOf(node),
          (parentOf(parent) as t.ImportDeclaration).source.value,
        );
        if (!source) return [stop];
        if (parent.type === "ImportNamespaceSpecifier") return [{ node: source.program, frame }];
        return this.exported(source, parent.type === "ImportSpecifier" ? nameOf(parent.imported) : "default");
      }
      default:
        return [stop];
    }
  }

  #members(owners: Value[], key: string | undefined, stop: Value): Value[] {
    return this.tables.among(owners).flatMap((owner) => this.#member(owner, key, stop));
  }

  #member(owner: Value, key: string | undefined, stop: Value): Value[] {
    const { node, frame, api } = owner;
    if (api) return [{ ...stop, api: `${api}.${key}` }];
    if (node.type === "Program" && key) return this.exported(sourceOf(node), key);
    // A property stands for the pair that `Object.entries` makes of it.
    if (node.type === "ObjectProperty")
      return key === "1" ? this.values({ node: node.value, frame }) : [stop];
    if (node.type === "ArrayExpression") {
      if (key === undefined) return this.items(owner);
      const item = node.elements[Number(key)];
      return item ? this.values({ node: item, frame }) : [stop];
    }
    const found = this.properties(owner, key).flatMap((term) => this.values(term));
    const later = key && isFieldAssigned(node, key) ? [stop] : [];
    if (key && Object.hasOwn(TELLTALES, key) && (found.length === 0 || later.length > 0))
      return [{ ...stop, api: TELLTALES[key] }];
    if (found.length + later.length > 0) return [...found, ...later];
    return /^(ObjectExpression|NullLiteral)$/.test(node.type) || textOf(node) === "undefined" ? [] : [stop];
  }

  #result(call: Call, frame: Frame | undefined): Value[] {
    const stop = { node: call, frame };
    const [first] = call.arguments;
    const callee = call.callee.type === "Identifier" || isMember(call.callee) ? textOf(call.callee) : "";
    if (/^(Object\.freeze|Promise\.resolve)$/.test(callee))
      return first ? this.values({ node: first, frame }) : [];
    if (callee === "require" && first?.type === "StringLiteral") {
      const source = this.modules.imported(sourceOf(call), first.value);
      const whole = source ? this.exported(source, "default") : [stop];
      return source && whole.length === 0 ? [{ node: source.program, frame }] : whole;
    }
    const runs = this.runsOf(call, frame);
    if (runs.length > 0) return this.#returned(runs);

    const method = methodOf(call);
    if (!method) return [stop];
    const receiver = { node: method.receiver, frame };
    if (SAME_ITEMS.test(method.name) && callee !== "Object.values") return this.values(receiver);
    if (method.name === "bind" && call.arguments.length === 1) return this.values(receiver);
    if (ONE_ITEM.test(method.name)) return this.items(receiver);
    if (method.name === "get") return this.items(receiver).flatMap((pair) => this.#member(pair, "1", stop));
    return [stop];
  }

  #returned(runs: Frame[]): Value[] {
    return runs.flatMap((frame) =>
      this.#once(frame.fn, () => returnsOf(frame.fn).flatMap((node) => this.values({ node, frame }))),
    );
  }

  /** The items that a list is made with. */
  #initialItems(list: Term): Value[] {
    return this.values(list).flatMap(({ node, frame }): Value[] => {
      if (node.type === "ArrayExpression" && node.elements.length > 0)
        return this.tables.rows(node.elements, frame).flatMap((row) => this.#item(row));
      if (node.type === "ObjectExpression") return [{ node, frame }];
      const first = "arguments" in node ? node.arguments[0] : undefined;
      if (first && node.type === "NewExpression")
        return this.#once(node, () => this.items({ node: first, frame }));
      if (!first || !isCall(node)) return [{ node: list.node, frame: list.frame }];
      const method = methodOf(node);
      if (method?.name === "map") return this.#returned(this.callbacksOf(node, frame));
      if (method?.name === "concat")
        return this.#once(node, () =>
          [method.receiver, first].flatMap((part) => this.items({ node: part, frame })),
        );
      const callee = textOf(node.callee);
      return this.values({ node: first, frame }).flatMap((table) => {
        if (table.node.type !== "ObjectExpression") return { node, frame };
        if (callee === "Object.entries") return this.tables.rows(table.node.properties, table.frame);
        if (callee !== "Object.values") return { node, frame };
        return this.properties(table, undefined).flatMap((term) => this.values(term));
      });
    });
  }

  #item({ node, frame }: Term): Value[] {
    if (node.type !== "SpreadElement") return this.values({ node, frame });
    return this.#once(node.argument, () => this.items({ node: node.argument, frame }));
  }
}
