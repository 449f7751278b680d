/** Finds what a handler says by what it returns. */
import { isBuiltin } from "node:module";
import { changedBy, isFieldAssigned } from "../source/changes.ts";
import { itemsOf, propertiesOf } from "../source/contents.ts";
import {
  type Call,
  isCall,
  isMember,
  isNothing,
  keyOf,
  methodOf,
  rootOf,
  termsOf,
  unwrap,
} from "../source/expressions.ts";
import {
  chainOf,
  type Frame,
  isRecursive,
  isTooDeep,
  runKey,
  type Term,
  type Value,
} from "../source/frames.ts";
import { returnsOf } from "../source/functions.ts";
import { contains, textOf } from "../source/ranges.ts";
import { assignedTo, bindingOf, declarerOf, expansionOf, referencesIn } from "../source/scope.ts";
import { ancestorsOf, functionOf, isFunction, type Node, parentOf } from "../source/syntax.ts";
import { summands, textsOf } from "../source/texts.ts";
import type { Tracer } from "../source/tracer.ts";
import type { Handler, Site } from "./handler.ts";

/** Follows what a run returns back to each place where it is chosen, and adds what it finds to the handler. */
export function readReturns(tracer: Tracer, handler: Handler, frame: Frame, via?: Term): void {
  if (isRecursive(frame)) return;
  if (isTooDeep(frame) || tracer.exhausted) {
    handler.unseen = "block";
    return;
  }
  if (!via || isReturnedOnceSet(via.node)) handler.deciders.add(runKey({ node: frame.fn, frame }));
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

/** Whether nothing but a test of the variable itself stands between its declaration and this use. */
function isReturnedOnceSet(use: Node): boolean {
  const binding = bindingOf(use) ?? use;
  return ancestorsOf(use).every(
    (outer) =>
      outer.type !== "IfStatement" ||
      contains(outer, binding) ||
      termsOf(outer.test, "&&").every((term) =>
        referencesIn(term)
          .map(bindingOf)
          .some((each) => each === binding),
      ),
  );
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
      if (isFieldAssigned(node, "block")) handler.unseen = "block";
      else if (said) handler.sites.push(...sitesOf(tracer, handler, { ...term, via, ...said }));
    } else if (!api && !isInert(node) && !(isCall(node) && tracer.apiOf({ node: node.callee, frame }))) {
      handler.unseen = "block";
    }
  }
}

/** A helper that asks, and returns only the reason, decides for the verdict: some of its reasons follow the dialog and some do not. */
function sitesOf(tracer: Tracer, { sites }: Handler, site: Site): Site[] {
  const asking = sites
    .flatMap((other) => (other.voice === "ask" ? chainOf(other).slice(0, -1) : []))
    .map(runKey);
  if (asking.length === 0 || site.voice !== "block" || !site.message) return [site];
  const reasons = tracer.values(site.message).filter(({ node }) => !isNothing(node));
  const isFromHelper = (reason: Term): boolean =>
    runKey(reason) !== runKey(site) && asking.includes(runKey(reason));
  if (reasons.length < 2 || !reasons.every(isFromHelper)) return [site];
  return reasons.map((reason) => ({ ...reason, voice: "block", message: reason, via: site }));
}

type Said = Pick<Site, "voice" | "message" | "condition">;

/** What the user typed, which a handler may take for itself only to serve it. */
export function isUsersOwn(event: string): boolean {
  return event === "input" || event === "user_bash";
}

function refusalIn(tracer: Tracer, result: Value, event: string): Said | undefined {
  if (isUsersOwn(event)) {
    const [taken] = propertiesOf(tracer, result, event === "input" ? "action" : "result");
    const isTaken = taken && (event !== "input" || textsOf(tracer, taken).includes("handled"));
    return isTaken ? { voice: "block", message: undefined } : undefined;
  }
  if (event !== "tool_call" && !event.startsWith("session_before_")) return undefined;
  const [flag] = propertiesOf(tracer, result, event === "tool_call" ? "block" : "cancel");
  const literal = flag ? textOf(unwrap(flag.node)) : "false";
  if (literal === "false") return undefined;
  const [message] = propertiesOf(tracer, result, "reason");
  return { voice: "block", message, condition: literal === "true" ? undefined : flag };
}

function additionIn(tracer: Tracer, result: Value, event: string): Said | undefined {
  const fields = (owners: Value[], key: string): Term[] =>
    owners.flatMap((owner) => propertiesOf(tracer, owner, key));
  let message: Term | undefined;
  if (event === "before_agent_start")
    [message] = fields(
      fields([result], "message").flatMap((term) => tracer.values(term)),
      "content",
    );
  else if (event === "turn_end" || event === "agent_before_settle")
    [message] = fields(
      fields([result], "entries").flatMap((term) => itemsOf(tracer, term)),
      "content",
    );
  else if (event === "tool_result") {
    const blocks = fields([result], "content").flatMap((term) => itemsOf(tracer, term));
    // A tool result that is replaced, and not added to, is a rewrite and no reminder.
    const isKept = blocks.some(
      ({ node }) => node.type !== "ObjectExpression" && keysBehind(node).includes("content"),
    );
    const isMapped = ({ frame }: Term): boolean => methodOf(frame?.call?.node)?.name === "map";
    message = fields(blocks, "text").find((text) => (isKept && !isMapped(text)) || extendsResult(text.node));
  }
  return message && { voice: "tell", message };
}

/** Whether a text is the tool's whole result with more before or after it. */
function extendsResult(text: Node): boolean {
  const node = unwrap(text);
  const parts = node.type === "TemplateLiteral" ? node.expressions : summands(node);
  const isWhole = (part: Node | undefined): boolean => {
    const keys = part ? keysBehind(part) : [];
    return keys.includes("text") && !keys.some((key) => /^(slice|substring|replace|split)/.test(key));
  };
  return parts[0] !== node && (isWhole(parts[0]) || isWhole(parts.at(-1)));
}

/** The fields and methods that go into a value. */
function keysBehind(node: Node): string[] {
  return expansionOf(node).flatMap((inner) => (isMember(inner) && keyOf(inner)) || []);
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
