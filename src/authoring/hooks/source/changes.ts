/** What code does to variables after they are made. */
import type * as t from "@babel/types";
import { isCall, isMember, methodOf, rootOf, withWrappers } from "./expressions.ts";
import { contains, textOf } from "./ranges.ts";
import { bindingOf, isDeclaredAs, referencesTo } from "./scope.ts";
import { type Node, parentOf, sourceOf } from "./syntax.ts";

const MUTATOR = /^(add|set|delete|clear|push|pop|shift|unshift|splice|sort|reverse|fill)$/;

/** The start of what an expression assigns to or changes in place: the `state` of `state.seen.add(path)`. */
export function targetOf(node: Node): Node | undefined {
  if (node.type === "AssignmentExpression") return rootOf(node.left);
  if (node.type === "UpdateExpression" || (node.type === "UnaryExpression" && node.operator === "delete"))
    return rootOf(node.argument);
  const method = methodOf(node);
  return method && MUTATOR.test(method.name) ? rootOf(method.receiver) : undefined;
}

/** The variable that an expression changes. */
export function changedBy(node: Node): t.Identifier | undefined {
  const target = targetOf(node);
  return target && bindingOf(target);
}

/** Whether a variable is counted or built up in steps, and so is none of the values that it is given. */
export function isStepped(binding: t.Identifier): boolean {
  if (!isDeclaredAs("let", binding) && !isDeclaredAs("var", binding)) return false;
  return referencesTo(binding).some((id) => {
    const parent = parentOf(id);
    if (parent?.type !== "AssignmentExpression") return parent?.type === "UpdateExpression";
    return parent.left === id && /^[-+*]=$/.test(parent.operator);
  });
}

/** Whether a field is changed later, through its owner's variable or through `this`. */
export function isFieldAssigned(owner: Node, key: string): boolean {
  const holder = parentOf(withWrappers(owner));
  const isOwner = (root: Node): boolean =>
    root.type === "ThisExpression"
      ? contains(owner, root)
      : holder?.type === "VariableDeclarator" && bindingOf(root) === holder.id;
  return (sourceOf(owner).names.get(key) ?? []).some((id) => {
    const member = parentOf(id);
    const user = isMember(member) && member.property === id ? parentOf(member) : undefined;
    const isTarget =
      user?.type === "UpdateExpression" || (user?.type === "AssignmentExpression" && user.left === member);
    return isTarget && isOwner(rootOf(member ?? id));
  });
}

/** What is pushed onto a list that is a variable, or a field of one. */
export function pushedOnto(list: Node): Node[] {
  const binding = sourceOf(list).names.has("push") ? bindingOf(rootOf(list)) : undefined;
  return (binding ? referencesTo(binding) : []).flatMap((id) => {
    let callee: Node = id;
    for (let outer = parentOf(id); isMember(outer); outer = parentOf(outer)) callee = outer;
    const call = parentOf(callee);
    return isCall(call) && textOf(call.callee) === `${textOf(list)}.push` && call.callee === callee
      ? call.arguments
      : [];
  });
}
