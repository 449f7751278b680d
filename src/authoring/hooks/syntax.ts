/** Parsed source, and ways to move about in it. */
import type * as t from "@babel/types";
import type { Offsets } from "../finding.ts";
import { addTo } from "./maps.ts";
import { parse } from "./parser.ts";

export type Node = t.Node;
export type Call = t.CallExpression | t.OptionalCallExpression;
export type Invocation = Call | t.NewExpression;
export type Member = t.MemberExpression | t.OptionalMemberExpression;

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
}

export type Replacement = Offsets & { text: string };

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
  const source: Source = { file, text, program, comments: comments ?? [], nodes: [], names: new Map() };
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

/** Each step outwards from a node, as far as the function that it is in. */
export function* outwards(node: Node): Generator<[child: Node, parent: Node]> {
  for (let child = node, parent = parentOf(node); parent; child = parent, parent = parentOf(parent)) {
    yield [child, parent];
    if (isFunction(parent)) return;
  }
}

export function functionOf(node: Node): t.Function | undefined {
  let parent = parentOf(node);
  while (parent && !isFunction(parent)) parent = parentOf(parent);
  return parent;
}

export function rangeOf(node: Node | t.Comment): Offsets {
  return { start: node.start ?? 0, end: node.end ?? 0 };
}

export function textOf(node: Node): string {
  return sourceOf(node).text.slice(node.start ?? 0, node.end ?? 0);
}

export function covers(outer: Offsets, inner: Offsets): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function contains(outer: Node, inner: Node): boolean {
  return sourceOf(outer) === sourceOf(inner) && covers(rangeOf(outer), rangeOf(inner));
}

/** Applies replacements that do not overlap. Insertions at one place keep their order. */
export function splice(text: string, replacements: Replacement[]): string {
  let result = "";
  let position = 0;
  for (const replacement of replacements.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(position, replacement.start) + replacement.text;
    position = replacement.end;
  }
  return result + text.slice(position);
}

/** A function from an offset in the text to its line, from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const ends: number[] = [];
  for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) ends.push(end);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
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

export function isCall(node: Node | undefined): node is Call {
  return node?.type === "CallExpression" || node?.type === "OptionalCallExpression";
}

export function isMember(node: Node | undefined): node is Member {
  return node?.type === "MemberExpression" || node?.type === "OptionalMemberExpression";
}

export function isLoop(node: Node): node is t.Loop {
  return /^(For|While|DoWhile)/.test(node.type);
}

/** What an expression wraps without changing its value: parentheses, `await` and type assertions. */
function wrapped(node: Node): Node | undefined {
  switch (node.type) {
    case "ParenthesizedExpression":
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
      return node.expression;
    case "AwaitExpression":
      return node.argument;
    default:
      return undefined;
  }
}

export function unwrap(node: Node): Node {
  const inner = wrapped(node);
  return inner ? unwrap(inner) : node;
}

export function withWrappers(node: Node): Node {
  const parent = parentOf(node);
  return parent && wrapped(parent) === node ? withWrappers(parent) : node;
}

export function withoutParentheses(node: Node): Node {
  return node.type === "ParenthesizedExpression" ? withoutParentheses(node.expression) : node;
}

/** The name of a property or member, where it is written out. */
export function keyOf(node: Node): string | undefined {
  const key = isMember(node) ? node.property : "key" in node ? node.key : undefined;
  if (key?.type === "StringLiteral" || key?.type === "NumericLiteral") return String(key.value);
  if (key?.type === "PrivateName") return `#${key.id.name}`;
  return key?.type === "Identifier" && !("computed" in node && node.computed) ? key.name : undefined;
}

export function propertyOf(object: Node | undefined, key: string): t.ObjectProperty | undefined {
  if (object?.type !== "ObjectExpression") return undefined;
  return object.properties.findLast(
    (property): property is t.ObjectProperty => property.type === "ObjectProperty" && keyOf(property) === key,
  );
}

/** The name of the method that a call calls, and what it is called on. */
export function methodOf(node: Node | undefined): { name: string; receiver: Node } | undefined {
  const callee = isCall(node) ? unwrap(node.callee) : undefined;
  return isMember(callee) ? { name: keyOf(callee) ?? "", receiver: callee.object } : undefined;
}

/** The start of a chain such as `a.b().c`. */
export function rootOf(node: Node): Node {
  const inner = unwrap(node);
  return isMember(inner) ? rootOf(inner.object) : isCall(inner) ? rootOf(inner.callee) : inner;
}

/** The list of statements that a node holds, if it holds one. */
export function statementsOf(node: Node | undefined): t.Statement[] | undefined {
  if (node?.type === "SwitchCase") return node.consequent;
  return node?.type === "BlockStatement" ? node.body : undefined;
}

export function returnsOf(fn: t.Function): Node[] {
  if (fn.body.type !== "BlockStatement") return [fn.body];
  return ownNodes(fn.body).flatMap((node) => (node.type === "ReturnStatement" && node.argument) || []);
}

/** Whether control never reaches the end of a statement. */
export function exits(node: Node | null | undefined): boolean {
  if (!node) return false;
  if (node.type === "IfStatement") return exits(node.consequent) && exits(node.alternate);
  if (node.type === "TryStatement") return exits(node.block) && (!node.handler || exits(node.handler.body));
  return statementsOf(node)?.some(exits) ?? /^(Return|Throw|Break|Continue)Statement$/.test(node.type);
}

/** The cases from which control gets to a `case`: itself, and those that run on into it. */
export function entriesOf(node: t.SwitchCase): t.SwitchCase[] {
  const { cases } = parentOf(node) as t.SwitchStatement;
  const before = cases.slice(0, cases.indexOf(node));
  return [...before.slice(before.findLastIndex(exits) + 1), node];
}
