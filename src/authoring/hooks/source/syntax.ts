/** Parsed source, and ways to move about in it. */
import type * as t from "@babel/types";
import { addTo, remembered } from "../../../../pi-bridge/maps.ts";
import { parse } from "./parser.ts";

export type Node = t.Node;

export interface Source {
  file: string;
  /** Without a byte order mark. */
  text: string;
  program: t.Program;
  comments: t.Comment[];
  /** Every node, each before those within it. */
  nodes: Node[];
  /** Every identifier, by name. */
  names: Map<string, t.Identifier[]>;
  /** What has been worked out about it, by the function that did so. */
  known: Map<unknown, Map<unknown, unknown>>;
}

/** A node's place in its source: those within it are `nodes.slice(index + 1, past)`. */
interface Place {
  source: Source;
  parent: Node | undefined;
  index: number;
  past: number;
}

/** The place is kept on the node itself, which is several times faster than a map. */
type Placed = Node & { place: Place };

export function isTypeScript(file: string): boolean {
  return /\.[cm]?ts$/.test(file);
}

/** A change of level reads the same few texts several times: to plan it, to check it and to reconcile it. */
const recent: Source[] = [];
const MAX_RECENT = 3;

/** Throws the parser's `SyntaxError`. */
export function parseSource(file: string, text: string): Source {
  const known = recent.find((source) => source.file === file && source.text === text);
  if (known) return known;
  const source = parseAfresh(file, text);
  if (recent.push(source) > MAX_RECENT) recent.shift();
  return source;
}

function parseAfresh(file: string, text: string): Source {
  const { program, comments } = parse(text, {
    sourceType: "module",
    allowReturnOutsideFunction: true,
    allowUndeclaredExports: true,
    attachComment: false,
    locations: false,
    createParenthesizedExpressions: true,
    plugins: isTypeScript(file) ? ["typescript", "decorators-legacy"] : [],
  });
  const source: Source = {
    file,
    text,
    program,
    comments: comments ?? [],
    nodes: [],
    names: new Map(),
    known: new Map(),
  };
  link(program, undefined, source);
  return source;
}

function link(node: Node, parent: Node | undefined, source: Source): void {
  const place = { source, parent, index: source.nodes.push(node) - 1, past: 0 };
  if (node.type === "Identifier") addTo(source.names, node.name, node);
  for (const value of Object.values(node) as unknown[]) {
    if (typeof value !== "object" || value === null) continue;
    if (!Array.isArray(value)) {
      if ("type" in value) link(value as Node, node, source);
    } else for (const item of value as (Node | null)[]) if (item) link(item, node, source);
  }
  place.past = source.nodes.length;
  (node as Placed).place = place;
}

export function tryParse(file: string, text: string): Source | undefined {
  try {
    return parseSource(file, text);
  } catch {
    return undefined;
  }
}

/** The node and all that is in it. */
export function nodesIn(root: Node): Node[] {
  const { source, index, past } = (root as Placed).place;
  return source.nodes.slice(index, past);
}

/** The code that runs as part of a node, which leaves out the insides of functions. */
export function ownNodes(root: Node): Node[] {
  const { source, index, past } = (root as Placed).place;
  const found: Node[] = [];
  for (let next = index; next < past;) {
    const node = source.nodes[next] as Placed;
    found.push(node);
    next = isFunction(node) ? node.place.past : next + 1;
  }
  return found;
}

export function parentOf(node: Node): Node | undefined {
  return (node as Placed).place.parent;
}

export function sourceOf(node: Node): Source {
  return (node as Placed).place.source;
}

/**
 * What `work` gives for a key, worked out once for the source that `node` is in. A `WeakMap` would keep each syntax
 * tree until a full collection, which slows the reading of many hooks.
 */
export function known<K, V>(node: Node, key: K, work: (key: K) => V): V {
  const answers = remembered(sourceOf(node).known, work, () => new Map<unknown, unknown>());
  return remembered(answers, key, () => work(key)) as V;
}

/** Each step outwards from a node, as far as the function that it is in. */
export function outwards(node: Node): [child: Node, parent: Node][] {
  const steps: [Node, Node][] = [];
  for (let child = node, parent = parentOf(node); parent; child = parent, parent = parentOf(parent)) {
    steps.push([child, parent]);
    if (isFunction(parent)) break;
  }
  return steps;
}

/** What a node stands in, innermost first, as far as its function. */
export function ancestorsOf(node: Node): Node[] {
  return outwards(node).map(([, parent]) => parent);
}

export function functionOf(node: Node): t.Function | undefined {
  let parent = parentOf(node);
  while (parent && !isFunction(parent)) parent = parentOf(parent);
  return parent;
}

const FUNCTIONS = new Set<string | undefined>([
  "ArrowFunctionExpression",
  "FunctionDeclaration",
  "FunctionExpression",
  "ObjectMethod",
  "ClassMethod",
  "ClassPrivateMethod",
]);

export function isFunction(node: Node | undefined): node is t.Function {
  return FUNCTIONS.has(node?.type);
}
