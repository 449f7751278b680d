/** A verdict's `reason` may be undefined but a notice's text may not, which matters to the type checker. */
import type { Guarded } from "./passages.ts";
import {
  isCall,
  isTypeScript,
  keyOf,
  methodOf,
  parentOf,
  sourceOf,
  textOf,
  unwrap,
  type Node,
} from "./syntax.ts";
import type { Tracer } from "./tracer.ts";

/** It has no types to go by, so it says yes unless the source plainly shows a string. */
export function mayBeUndefined(tracer: Tracer, lead: Guarded, message: Node): boolean {
  if (lead.voice !== "block" || !isTypeScript(sourceOf(message).file)) return false;
  const node = unwrap(message);
  const isChecked = lead.guards.some((guard) => guard.holds && textOf(guard.node) === textOf(node));
  if (isChecked || isText(node)) return false;
  if (node.type.startsWith("Optional") || isDeclaredOptional(node)) return true;
  return !tracer.values(lead.message ?? lead).every((value) => isText(value.node));
}

export function isText(node: Node): boolean {
  if (node.type === "LogicalExpression") return node.operator !== "&&" && isText(unwrap(node.right));
  if (!isCall(node)) return /^(StringLiteral|TemplateLiteral|BinaryExpression)$/.test(node.type);
  return (
    node.type === "CallExpression" &&
    /^(String|join|trim|slice|replace)$/.test(methodOf(node)?.name ?? textOf(node.callee))
  );
}

/** Whether anything of the same name is typed as `name?: …` or `name: … | undefined`. */
function isDeclaredOptional(node: Node): boolean {
  const name = node.type === "Identifier" ? node.name : keyOf(node);
  const namesakes = sourceOf(node).names.get(name ?? "") ?? [];
  return namesakes.some((id) => {
    const parent = parentOf(id);
    return /^[\w$]+\?|\bundefined\b/.test(textOf(parent?.type === "TSPropertySignature" ? parent : id));
  });
}
