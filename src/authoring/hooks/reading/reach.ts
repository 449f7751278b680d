/** All the code and data that a handler can get at. */
import { isBuiltin } from "node:module";
import type * as t from "@babel/types";
import { changedBy } from "../source/changes.ts";
import { isCall, isMember, keyOf, rootOf, unwrap, withWrappers } from "../source/expressions.ts";
import { contains, textOf } from "../source/ranges.ts";
import { assignedTo, bindingOf, codeBehind, declarerOf, isReference, referencesTo } from "../source/scope.ts";
import {
  ancestorsOf,
  functionOf,
  isFunction,
  type Node,
  nodesIn,
  ownNodes,
  parentOf,
} from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import type { Handler } from "./handler.ts";

/** The nodes of a function, and of every helper, constant and table that it names. */
function reachOf(tracer: Tracer, fn: Node): Node[] {
  return codeBehind(fn, (binding, part) => {
    if (contains(part, binding)) return [];
    const given = assignedTo(binding);
    return given.length > 0
      ? given
      : tracer.values({ node: binding, frame: undefined }).map(({ node }) => node);
  });
}

export function literalsTested(tracer: Tracer, { frame, sites }: Handler): string[] {
  const messages = sites
    .flatMap(({ message }) => (message ? tracer.values(message) : []))
    .map(({ node }) => node);
  const said = new Set([...new Set([...messages, ...sites.map(({ node }) => node)])].flatMap(nodesIn));
  const literals = (frame ? reachOf(tracer, frame.fn) : []).flatMap((node) => {
    if (node.type === "RegExpLiteral") return node.pattern;
    return node.type === "StringLiteral" && node.value && !said.has(node) ? node.value : [];
  });
  return [...new Set(literals)];
}

/** Whether a fresh copy of a handler would act just as the loaded one does, having no state to lose. */
export function isStateless(tracer: Tracer, { frame, unseen, indexHolds }: Handler): boolean {
  if (!frame || unseen || !indexHolds) return false;
  const code = reachOf(tracer, frame.fn);
  const isPerCall = (node: Node): boolean => {
    for (let run = frame.outer; run; run = run.outer) if (functionOf(node) === run.fn) return false;
    return functionOf(node) !== undefined;
  };
  const apiOf = (node: Node): string => tracer.apiOf({ node, frame }) ?? "";
  return code.every((node) => {
    if (node.type === "ThisExpression" || (keyOf(node) === "exec" && apiOf(node) === "pi.exec")) return false;
    if (node.type === "RegExpLiteral") return isPerCall(node) || !/[gy]/.test(node.flags);
    const changed = changedBy(node);
    if (changed) return isPerCall(changed) && (isFresh(changed) || apiOf(changed).startsWith("event"));
    const binding = isReference(node) ? bindingOf(node) : undefined;
    return !binding || isPerCall(binding) || apiOf(binding) === "pi" || isConstant(tracer, binding);
  });
}

/** A variable that holds a value of its own making, and not a row of some table or a caller's object. */
function isFresh(binding: t.Identifier): boolean {
  const isDeclared =
    parentOf(binding)?.type === "VariableDeclarator" &&
    parentOf(parentOf(parentOf(binding) ?? binding) ?? binding)?.type !== "ForOfStatement";
  return (
    isDeclared &&
    assignedTo(binding).every(
      (node) =>
        /Literal$|^(Array|Object|New|Binary)Expression$/.test(unwrap(node).type) ||
        textOf(rootOf(node)) === "JSON",
    )
  );
}

const PURE = /^(String|RegExp|Set|Map|Object\.freeze|(\w+\.)?(join|resolve|homedir|map|split))$/;

/** Whether a variable outside the handler has the same value whenever the hook is loaded, and keeps it. */
function isConstant(tracer: Tracer, binding: t.Identifier): boolean {
  const declarer = declarerOf(binding);
  if (declarer?.type.startsWith("Import"))
    return tracer
      .values({ node: binding, frame: undefined })
      .every(({ node }) =>
        node === binding ? isPlainImport(declarer) : isFunction(node) || node.type.endsWith("Literal"),
      );
  if (declarer?.type === "FunctionDeclaration") return declarer.id === binding;
  const [value, other] = assignedTo(binding);
  if (!value || other) return false;
  const isComputed = (node: Node): boolean =>
    node.type === "AwaitExpression" ||
    ((isCall(node) || node.type === "NewExpression") &&
      !PURE.test(keyOf(node.callee) ?? textOf(node.callee)) &&
      !PURE.test(textOf(node.callee)));
  if (ownNodes(value).some(isComputed)) return false;
  const isContainer = /^(Array|Object|New|Call)Expression$/.test(unwrap(value).type);
  return referencesTo(binding).every((use) => !isChange(use, binding) && (!isContainer || isOnlyRead(use)));
}

/** Node's modules and Pi's own hold nothing of the hook's. */
function isPlainImport(specifier: Node): boolean {
  const { source } = parentOf(specifier) as t.ImportDeclaration;
  return isBuiltin(source.value) || source.value.endsWith("/pi-coding-agent");
}

function isChange(use: Node, binding: t.Identifier): boolean {
  return ancestorsOf(use).some((parent) => changedBy(parent) === binding);
}

/** An object that is handed on could be changed under another name. */
function isOnlyRead(use: Node): boolean {
  const parent = parentOf(withWrappers(use));
  if (isCall(parent))
    return /^(Object\.(keys|values|entries)|(\w+\.)?(join|resolve|startsWith|includes))$/.test(
      textOf(parent.callee),
    );
  return (
    isMember(parent) ||
    /^(ForOfStatement|SpreadElement|TemplateLiteral|BinaryExpression)$/.test(parent?.type ?? "")
  );
}
