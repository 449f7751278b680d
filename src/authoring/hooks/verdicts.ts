/** Finds what a handler says by what it returns. */
import { isBuiltin } from "node:module";
import { isRecursive, isTooDeep, runKey, type Frame, type Term, type Value } from "./frames.ts";
import type { Handler, Site } from "./handler.ts";
import { assignedTo, bindingOf, changedBy, declarerOf } from "./scope.ts";
import {
  functionOf,
  isCall,
  isFunction,
  methodOf,
  nodesIn,
  parentOf,
  propertyOf,
  returnsOf,
  rootOf,
  textOf,
  unwrap,
  type Call,
  type Node,
} from "./syntax.ts";
import type { Tracer } from "./tracer.ts";

/** Follows what a run returns back to each place where it is chosen, and adds what it finds to the handler. */
export function readReturns(tracer: Tracer, handler: Handler, frame: Frame, via?: Term): void {
  if (isRecursive(frame)) return;
  if (isTooDeep(frame) || tracer.exhausted) {
    handler.unseen = "block";
    return;
  }
  handler.deciders.add(runKey({ node: frame.fn, frame }));
  const seen = new Set<Node>();
  const follow = (expression: Node, through: Term | undefined): void => {
    const node = unwrap(expression);
    if (seen.has(node)) return;
    seen.add(node);
    const [branches, assigned] = [branchesOf(node), assignedLocally(node)];
    const runs = isCall(node) ? runsBehind(tracer, node, frame) : [];
    for (const branch of branches) follow(branch, through);
    for (const value of assigned) follow(value, through ?? { node, frame });
    for (const run of runs) readReturns(tracer, handler, run, through);
    if (branches.length + assigned.length + runs.length === 0)
      readResult(tracer, handler, { node, frame }, through);
  };
  for (const node of returnsOf(frame.fn)) follow(node, via);
}

/** The runs whose result a call gives: of the function that it calls, or of a promise's callbacks. */
function runsBehind(tracer: Tracer, call: Call, frame: Frame): Frame[] {
  if (!/^(then|catch)$/.test(methodOf(call)?.name ?? "")) return tracer.runsOf(call, frame);
  return tracer.callbacksOf(call, frame);
}

function branchesOf(node: Node): Node[] {
  const method = methodOf(node);
  // A `catch` whose callback is out of sight could give anything.
  if (
    method?.name === "finally" ||
    (method?.name === "catch" && isCall(node) && isFunction(node.arguments[0]))
  )
    return [method.receiver];
  if (node.type === "ConditionalExpression") return [node.consequent, node.alternate];
  if (node.type !== "LogicalExpression") return [];
  return node.operator === "&&" ? [node.right] : [node.left, node.right];
}

function assignedLocally(node: Node): Node[] {
  const binding = bindingOf(node);
  const isLocal =
    binding && functionOf(binding) === functionOf(node) && parentOf(binding)?.type === "VariableDeclarator";
  return isLocal ? assignedTo(binding) : [];
}

function readResult(tracer: Tracer, handler: Handler, term: Term, via: Term | undefined): void {
  for (const value of tracer.values(term)) {
    const { node, frame, api } = value;
    if (node.type === "ObjectExpression") {
      handler.results.push(value);
      const said = refusalIn(tracer, value, handler.event) ?? additionIn(tracer, value, handler.event);
      if (said) handler.sites.push({ ...term, via, ...said });
    } else if (!api && !isInert(node) && !(isCall(node) && tracer.apiOf({ node: node.callee, frame }))) {
      handler.unseen = "block";
    }
  }
}

type Said = Pick<Site, "voice" | "message" | "condition">;

function refusalIn(tracer: Tracer, result: Value, event: string): Said | undefined {
  if (event !== "tool_call" && !event.startsWith("session_before_")) return undefined;
  const [flag] = tracer.properties(result, event === "tool_call" ? "block" : "cancel");
  const literal = flag ? textOf(unwrap(flag.node)) : "false";
  if (literal === "false") return undefined;
  const [message] = tracer.properties(result, "reason");
  return { voice: "block", message, condition: literal === "true" ? undefined : flag };
}

/** For each event whose result can add to what the model reads: the field that does, and the text within it. */
const ADDITIONS = new Map([
  ["tool_result", ["content", "text"]],
  ["before_agent_start", ["message", "content"]],
  ["turn_end", ["entries", "content"]],
  ["agent_before_settle", ["entries", "content"]],
]);

function additionIn(tracer: Tracer, result: Value, event: string): Said | undefined {
  const [field, textField = ""] = ADDITIONS.get(event) ?? [];
  const [value] = field ? tracer.properties(result, field).flatMap((term) => tracer.values(term)) : [];
  // A tool result that is replaced, and not added to, is a rewrite and no reminder.
  if (!value || (event === "tool_result" && !extendsList(value.node))) return undefined;
  const [text] = nodesIn(value.node).flatMap((node) => propertyOf(node, textField) ?? []);
  return text && { voice: "tell", message: { node: text.value, frame: value.frame } };
}

function extendsList(node: Node): boolean {
  if (node.type !== "ArrayExpression") return methodOf(node)?.name === "concat";
  return node.elements.some((item) => item?.type === "SpreadElement");
}

/** Whether an expression plainly is no verdict and tells nobody anything, as a literal or a write to a log. */
export function isInert(node: Node): boolean {
  if (node.type.endsWith("Literal") || /^(Unary|Binary|Update|Assignment)/.test(node.type) || changedBy(node))
    return true;
  const root = rootOf(node);
  if (root.type !== "Identifier") return false;
  const binding = bindingOf(root);
  if (!binding) return /^(undefined|console|process|setTimeout|String)$/.test(root.name);
  const declaration = parentOf(declarerOf(binding) ?? binding);
  return declaration?.type === "ImportDeclaration" && isBuiltin(declaration.source.value);
}
