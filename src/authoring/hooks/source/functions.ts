/** What a function takes and gives, and who calls it. */
import type * as t from "@babel/types";
import { withWrappers } from "./expressions.ts";
import { rangeOf, textOf } from "./ranges.ts";
import { assignedTo, bindingOf, declarerOf, isParameter, referencesTo } from "./scope.ts";
import { isFunction, type Node, ownNodes, parentOf, sourceOf } from "./syntax.ts";

/** The end of the last parameter, or the inside of empty parentheses. */
export function parametersEnd(fn: t.Function): number {
  return fn.params.at(-1)?.end ?? sourceOf(fn).text.indexOf("(", rangeOf(fn).start) + 1;
}

export function annotationOf(node: Node): string | undefined {
  return "typeAnnotation" in node && node.typeAnnotation
    ? textOf(node.typeAnnotation).slice(1).trim()
    : undefined;
}

/** The declared type of a function's result, without the `Promise` of an async one. */
export function resultType(fn: t.Function): Node | undefined {
  const type = fn.returnType?.type === "TSTypeAnnotation" ? fn.returnType.typeAnnotation : undefined;
  return fn.async && type?.type === "TSTypeReference" ? (type.typeArguments?.params[0] ?? type) : type;
}

export function returnsOf(fn: t.Function): Node[] {
  if (fn.body.type !== "BlockStatement") return [fn.body];
  return ownNodes(fn.body).flatMap((node) => (node.type === "ReturnStatement" && node.argument) || []);
}

/** The function that a name is declared as. */
export function functionNamedBy(name: Node): t.Function | undefined {
  const binding = bindingOf(name);
  return binding && !isParameter(name)
    ? [declarerOf(binding), ...assignedTo(binding)].find(isFunction)
    : undefined;
}

/** The class or the object literal that `this` stands for. */
export function ownerOfThis(node: Node): Node | undefined {
  const parent = parentOf(node);
  if (node.type === "ObjectMethod") return parent;
  return !parent || parent.type === "ClassDeclaration" ? parent : ownerOfThis(parent);
}

export function isUsedOnce(fn: t.Function): boolean {
  const holder = parentOf(withWrappers(fn));
  const id =
    fn.type === "FunctionDeclaration" ? fn.id : holder?.type === "VariableDeclarator" ? holder.id : undefined;
  return id?.type === "Identifier" ? referencesTo(id).length === 1 : !fn.type.endsWith("Method");
}
