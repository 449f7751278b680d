/** Which declaration a name stands for, and where else it is used. */
import type * as t from "@babel/types";
import { remembered } from "./maps.ts";
import {
  contains,
  functionOf,
  isCall,
  isFunction,
  isMember,
  methodOf,
  nodesIn,
  parentOf,
  rootOf,
  sourceOf,
  textOf,
  withWrappers,
  type Node,
} from "./syntax.ts";

/** The declarations of one name in one source, by the node that they are visible in. */
const scopes = new WeakMap<t.Identifier[], Map<Node | undefined, t.Identifier>>();

/** The identifier that declares `name`, as seen from `at`. */
export function lookUp(name: string, at: Node): t.Identifier | undefined {
  const namesakes = sourceOf(at).names.get(name);
  if (!namesakes) return undefined;
  const declarations = remembered(scopes, namesakes, () => new Map(namesakes.map((id) => [scopeOf(id), id])));
  for (let node: Node | undefined = at; node; node = parentOf(node)) {
    const found = declarations.get(node);
    if (found) return found;
  }
  return undefined;
}

export function bindingOf(node: Node): t.Identifier | undefined {
  return node.type === "Identifier" ? lookUp(node.name, node) : undefined;
}

/** The outermost pattern that a name is part of, or the name itself. */
function patternOf(node: Node): Node {
  const parent = parentOf(node);
  if (parent?.type === "ArrayPattern" || parent?.type === "RestElement") return patternOf(parent);
  if (parent?.type === "TSParameterProperty") return parent;
  if (parent?.type === "AssignmentPattern" && parent.left === node) return patternOf(parent);
  if (parent?.type === "ObjectPattern") return patternOf(parent);
  const inPattern = parent?.type === "ObjectProperty" && parentOf(parent)?.type === "ObjectPattern";
  return inPattern && parent.value === node ? patternOf(parent) : node;
}

/** What declares a name: a declarator, a function, an import specifier and so on. */
export function declarerOf(binding: t.Identifier): Node | undefined {
  return parentOf(patternOf(binding));
}

export function isDeclaredAs(kind: t.VariableDeclaration["kind"], binding: t.Identifier): boolean {
  const declaration = parentOf(declarerOf(binding) ?? binding);
  return declaration?.type === "VariableDeclaration" && declaration.kind === kind;
}

export function isParameter(node: Node): boolean {
  const binding = bindingOf(node);
  const declarer = binding && declarerOf(binding);
  return isFunction(declarer) && !("id" in declarer && declarer.id === binding);
}

function scopeOf(id: t.Identifier): Node | undefined {
  const pattern = patternOf(id);
  const owner = parentOf(pattern);
  if (!owner) return undefined;
  if (isFunction(owner) && (owner.params as Node[]).includes(pattern)) return owner;
  switch (owner.type) {
    case "VariableDeclarator": {
      if (owner.id !== pattern) return undefined;
      const { kind } = parentOf(owner) as t.VariableDeclaration;
      return kind === "var" ? (functionOf(owner) ?? sourceOf(owner).program) : blockOf(owner);
    }
    case "FunctionDeclaration":
    case "ClassDeclaration":
    case "TSEnumDeclaration":
      return owner.id === id ? blockOf(owner) : undefined;
    case "FunctionExpression":
      return owner.id === id ? owner : undefined;
    case "CatchClause":
      return owner;
    case "ImportSpecifier":
    case "ImportDefaultSpecifier":
    case "ImportNamespaceSpecifier":
      return owner.local === id ? sourceOf(id).program : undefined;
    default:
      return undefined;
  }
}

function blockOf(node: Node): Node | undefined {
  const parent = parentOf(node);
  return !parent || /^(Program|(Block|Switch|For\w*)Statement)$/.test(parent.type) ? parent : blockOf(parent);
}

/** Whether an identifier reads or writes a variable, and is no key, label, type or declaration. */
export function isReference(node: Node): boolean {
  const parent = parentOf(node);
  if (node.type !== "Identifier" || !parent || scopeOf(node)) return false;
  if (isMember(parent)) return parent.object === node || parent.computed;
  if ("key" in parent && parent.key === node) return "computed" in parent && parent.computed === true;
  if (parent.type.startsWith("TS")) return "expression" in parent && parent.expression === node;
  return !("label" in parent) && !/^(ImportSpecifier|PrivateName|MetaProperty)$/.test(parent.type);
}

export function referencesIn(node: Node): t.Identifier[] {
  return nodesIn(node).filter((inner): inner is t.Identifier => isReference(inner));
}

const references = new WeakMap<t.Identifier, t.Identifier[]>();

export function referencesTo(binding: t.Identifier): t.Identifier[] {
  if (!references.has(binding)) {
    // One pass settles every binding of this name, which keeps minified bundles linear.
    const namesakes = sourceOf(binding).names.get(binding.name) ?? [];
    for (const id of namesakes) references.set(id, []);
    for (const id of namesakes.filter(isReference)) references.get(bindingOf(id) ?? id)?.push(id);
  }
  return references.get(binding) ?? [];
}

/** The expressions that a variable takes its value from: its initialiser and each assignment. */
export function assignedTo(binding: t.Identifier): Node[] {
  const declarer = declarerOf(binding);
  if (declarer?.type !== "VariableDeclarator") return [];
  const initial = declarer.init ? [declarer.init] : [];
  if (isDeclaredAs("const", binding)) return initial;
  const later = referencesTo(binding).flatMap((id) => {
    const parent = parentOf(id);
    return parent?.type === "AssignmentExpression" && parent.left === id ? parent.right : [];
  });
  return [...initial, ...later];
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

/** Whether a field is changed later, on an object through its variable or on a class's `this`. */
export function isFieldAssigned(owner: Node, key: string): boolean {
  const holder = parentOf(withWrappers(owner));
  const isOwner = (root: Node): boolean =>
    holder?.type === "VariableDeclarator"
      ? bindingOf(root) === holder.id
      : root.type === "ThisExpression" && contains(owner, root);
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

/** The code of an expression, and of the local variables that it is computed from. */
export function expansionOf(node: Node): Node[] {
  const home = functionOf(node);
  const parts = new Set([node]);
  const found: Node[] = [];
  for (const part of parts)
    for (const inner of nodesIn(part)) {
      found.push(inner);
      const binding = isReference(inner) ? bindingOf(inner) : undefined;
      if (binding && functionOf(binding) === home) for (const value of assignedTo(binding)) parts.add(value);
    }
  return found;
}
