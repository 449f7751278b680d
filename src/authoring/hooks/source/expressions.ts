/** Ways to take an expression apart. */
import type * as t from "@babel/types";
import { textOf } from "./ranges.ts";
import { type Node, parentOf } from "./syntax.ts";

export type Call = t.CallExpression | t.OptionalCallExpression;

export type Invocation = Call | t.NewExpression;

export type Member = t.MemberExpression | t.OptionalMemberExpression;

export function isCall(node: Node | undefined): node is Call {
  return node?.type === "CallExpression" || node?.type === "OptionalCallExpression";
}

export function isMember(node: Node | undefined): node is Member {
  return node?.type === "MemberExpression" || node?.type === "OptionalMemberExpression";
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
  const key = isMember(node)
    ? node.property
    : "key" in node
      ? node.key
      : node.type === "TSEnumMember"
        ? node.id
        : undefined;
  if (key?.type === "StringLiteral" || key?.type === "NumericLiteral") return String(key.value);
  if (key?.type === "PrivateName") return `#${key.id.name}`;
  return key?.type === "Identifier" && !("computed" in node && node.computed) ? key.name : undefined;
}

export function nameOf(node: Node): string {
  return node.type === "Identifier" ? node.name : node.type === "StringLiteral" ? node.value : "";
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

export function termsOf(test: Node, operator: "&&" | "||"): Node[] {
  return test.type === "LogicalExpression" && test.operator === operator
    ? [...termsOf(test.left, operator), test.right]
    : [test];
}

export function isNothing(node: Node): boolean {
  if (node.type === "UnaryExpression") return node.operator === "void";
  return node.type === "NullLiteral" || (node.type === "Identifier" && node.name === "undefined");
}

export function isText(node: Node): boolean {
  if (node.type === "LogicalExpression") return node.operator !== "&&" && isText(unwrap(node.right));
  if (!isCall(node)) return /^(StringLiteral|TemplateLiteral|BinaryExpression)$/.test(node.type);
  return (
    node.type === "CallExpression" &&
    /^(String|join|trim|slice|replace)$/.test(methodOf(node)?.name ?? textOf(node.callee))
  );
}
