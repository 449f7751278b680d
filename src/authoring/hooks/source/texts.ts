/** What a message can say, as far as the source tells. */
import { isNothing, methodOf, propertyOf, unwrap } from "./expressions.ts";
import type { Term, Value } from "./frames.ts";
import type { Node } from "./syntax.ts";
import type { Tracer } from "./tracer.ts";

/** Stands for a part of a text that is known only at run time. */
export const HOLE = "\0";

const MAX_NESTING = 8;

/** Each text that the expression can be. One that is empty or absent says nothing, and is left out. */
export function textsOf(tracer: Tracer, term: Term | undefined): string[] {
  if (!term) return [HOLE];
  const texts = tracer.values(term).map((value) => textIn(tracer, value, 0));
  return [...new Set(texts.map((text) => text.replace(/\0+/g, HOLE)))].filter((text) => text !== "");
}

function textIn(tracer: Tracer, { node, frame, api }: Value, nesting: number): string {
  const part = (inner: Node | null | undefined): string => {
    const term = inner ? { node: inner, frame } : undefined;
    const [only, other] =
      term && nesting < MAX_NESTING ? tracer.values(term).filter((value) => !isNothing(value.node)) : [];
    return only && !other ? textIn(tracer, only, nesting + 1) : HOLE;
  };
  if (api) return HOLE;
  if (isNothing(node)) return "";
  if (node.type === "StringLiteral") return node.value;
  if (node.type === "TemplateLiteral")
    return node.quasis
      .map(({ value, tail }, index) => value.cooked + (tail ? "" : part(node.expressions[index])))
      .join("");
  if (node.type === "BinaryExpression" && node.operator === "+") return summands(node).map(part).join("");
  // Content blocks, of which the last is what a hook adds.
  if (node.type === "ArrayExpression")
    return part(propertyOf(node.elements.at(-1) ?? undefined, "text")?.value);

  const method = methodOf(node);
  const receiver = method && unwrap(method.receiver);
  if (method?.name === "trim") return part(receiver).trim();
  const [separator] = "arguments" in node ? node.arguments : [];
  if (method?.name === "join" && receiver?.type === "ArrayExpression" && separator?.type === "StringLiteral")
    return receiver.elements.map(part).join(separator.value);
  return HOLE;
}

export function summands(node: Node): Node[] {
  const parts: Node[] = [];
  let left = node;
  for (; left.type === "BinaryExpression" && left.operator === "+"; left = left.left)
    parts.unshift(left.right);
  return [left, ...parts];
}

export function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function hasWords(text: string): boolean {
  return wordsIn(text).length > 0;
}

/** A pattern for the bridge, in which `*` stands for any text. */
export function patternOf(text: string): string {
  return text.replaceAll(HOLE, "*");
}

export function readable(text: string): string {
  return text.replaceAll(HOLE, "…");
}
