/** Which declaration a name stands for, and where else it is used. */
import type * as t from "@babel/types";
import { addTo } from "../../../../pi-bridge/maps.ts";
import { isMember } from "./expressions.ts";
import { functionOf, isFunction, known, type Node, nodesIn, parentOf, sourceOf } from "./syntax.ts";

/** The declarations among identifiers of one name, by the node that they are visible in. */
function byScope(namesakes: t.Identifier[]): Map<Node | undefined, t.Identifier> {
  return new Map(namesakes.map((id) => [scopeOf(id), id]));
}

/** The identifier that declares `name`, as seen from `at`. */
export function lookUp(name: string, at: Node): t.Identifier | undefined {
  const namesakes = sourceOf(at).names.get(name);
  if (!namesakes) return undefined;
  const declarations = known(at, namesakes, byScope);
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

export function referencesTo(binding: t.Identifier): t.Identifier[] {
  return known(binding, sourceOf(binding).names.get(binding.name) ?? [], byBinding).get(binding) ?? [];
}

/** One pass settles every binding of a name, which keeps minified bundles linear. */
function byBinding(namesakes: t.Identifier[]): Map<Node | undefined, t.Identifier[]> {
  const references = new Map<Node | undefined, t.Identifier[]>();
  for (const id of namesakes.filter(isReference)) addTo(references, bindingOf(id) ?? id, id);
  return references;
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

/** The code of a node, and of whatever `sourcesOf` gives for each variable that is used there, and so on. */
export function codeBehind(node: Node, sourcesOf: (binding: t.Identifier, part: Node) => Node[]): Node[] {
  const parts = new Set([node]);
  const found: Node[] = [];
  for (const part of parts)
    for (const inner of nodesIn(part)) {
      found.push(inner);
      const binding = isReference(inner) ? bindingOf(inner) : undefined;
      if (binding) for (const source of sourcesOf(binding, part)) parts.add(source);
    }
  return found;
}

/** The code of an expression, and of the local variables that it is computed from. */
export function expansionOf(node: Node): Node[] {
  const home = functionOf(node);
  return codeBehind(node, (binding) => (functionOf(binding) === home ? assignedTo(binding) : []));
}
