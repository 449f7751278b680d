/** Finds the code that a rewrite of a rule would replace, where there is such. */
import type * as t from "@babel/types";
import { chainOf, runKey, type Frame, type Term } from "./frames.ts";
import { standsIn, type Outline } from "./outline.ts";
import { decidingStep, type Passage } from "./passages.ts";
import { bindingOf, referencesIn, referencesTo } from "./scope.ts";
import { isLog, statementAt, Widener, type Stretch } from "./stretch.ts";
import { extentOf } from "./style.ts";
import {
  contains,
  isCall,
  ownNodes,
  parentOf,
  sourceOf,
  withoutParentheses,
  withWrappers,
  type Node,
} from "./syntax.ts";

export interface Spot extends Stretch {
  /** The run of the function that holds it: the handler, or a helper that decides for the handler. */
  host: Frame;
  message: Node | undefined;
}

export function spotOf(outline: Outline, passage: Passage): Spot | undefined {
  const { lead, sites, handler } = passage;
  if (lead.voice === "ask" || lead.via) return undefined;
  // On other events a result carries more than the rule, so only calls such as `notify` can be replaced.
  const isResult = ({ node, frame }: Term): boolean =>
    !isCall(node) || !outline.tracer.apiOf({ node: node.callee, frame });
  if (handler.event !== "tool_call" && sites.some(isResult)) return undefined;

  const step = decidingStep(lead);
  if (!step.frame || sourceOf(step.node) !== outline.original || !isOwnedHost(passage, step))
    return undefined;
  if (!sites.every((site) => onlyDelivers(outline, passage, site, runKey(step)))) return undefined;

  const message = lead.message && messageAt(lead.message, step);
  const seed = statementAt(passage, step.node);
  if (!seed || (lead.message && !message)) return undefined;
  const spot = {
    host: step.frame,
    message,
    ...new Widener(outline.tracer, passage, step.frame, seed).widen(),
  };
  const extent = extentOf(spot.first, spot.last);
  const isWhole = outline.passages.every((other) =>
    other.sites.every((site) => standsIn(outline, site, extent) === (other === passage)),
  );
  return isWhole ? spot : undefined;
}

/** A helper can hold a verdict only if the handler returns it, and can be changed only if nothing else calls it. */
function isOwnedHost({ handler }: Passage, step: Term): boolean {
  return handler.deciders.has(runKey(step)) && (!step.frame?.call || isUsedOnce(step.frame.fn));
}

export function isUsedOnce(fn: t.Function): boolean {
  const holder = parentOf(withWrappers(fn));
  const id =
    fn.type === "FunctionDeclaration" ? fn.id : holder?.type === "VariableDeclarator" ? holder.id : undefined;
  return id?.type === "Identifier" ? referencesTo(id).length === 1 : !fn.type.endsWith("Method");
}

/** Whether the helpers between the host and a site do nothing that would be missed. */
function onlyDelivers({ tracer }: Outline, { sites, latches }: Passage, site: Term, host: string): boolean {
  const chain = chainOf(site);
  const depth = chain.findIndex((term) => runKey(term) === host);
  const steps = sites.flatMap(chainOf).map(({ node }) => node);
  return (
    depth >= 0 &&
    chain.slice(0, depth).every(({ frame }) => {
      const call = frame?.call;
      if (!call || !isCall(call.node) || tracer.runsOf(call.node, call.frame).length !== 1) return false;
      return ownNodes(frame.fn.body)
        .filter((node) => node.type === "ExpressionStatement")
        .every(
          (statement) =>
            latches.includes(statement) ||
            isLog(statement) ||
            steps.some((step) => contains(statement, step)),
        );
    })
  );
}

/** The expression in the host's statement that gives the message: the message itself, or a helper's argument. */
function messageAt(message: Term, step: Term): Node | undefined {
  const node = withoutParentheses(message.node);
  if (node.type === "ArrayExpression" || node.type === "SpreadElement") return undefined;
  if (contains(step.node, node) && runKey(message) === runKey(step)) return node;

  const { fn, call } = message.frame ?? {};
  if (!fn || !call || !isCall(call.node)) return undefined;
  const used = new Set<Node | undefined>(referencesIn(node).map(bindingOf));
  const [argument, other] = call.node.arguments.filter(
    (_, index) => index < fn.params.length && used.has(fn.params[index]),
  );
  return argument && !other ? messageAt({ node: argument, frame: call.frame }, step) : undefined;
}
