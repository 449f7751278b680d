/** A verdict's `reason` may be undefined but a notice's text may not, which matters to the type checker. */
import type { Guarded } from "../reading/passages.ts";
import { isText, keyOf, unwrap } from "../source/expressions.ts";
import { textOf } from "../source/ranges.ts";
import { isTypeScript, type Node, parentOf, sourceOf } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";

/** It has no types to go by, so it says yes unless the source plainly shows a string. */
export function mayBeUndefined(tracer: Tracer, lead: Guarded, message: Node): boolean {
  if (lead.voice !== "block" || !isTypeScript(sourceOf(message).file)) return false;
  const node = unwrap(message);
  const isChecked = lead.guards.some((guard) => guard.holds && textOf(guard.node) === textOf(node));
  if (isChecked || isText(node)) return false;
  if (node.type.startsWith("Optional") || isDeclaredOptional(node)) return true;
  return !tracer.values(lead.message ?? lead).every((value) => isText(value.node));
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
