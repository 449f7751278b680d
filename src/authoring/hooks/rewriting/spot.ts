/** Finds the code that a rewrite of a rule would replace, where there is such. */
import type { Site } from "../reading/handler.ts";
import { type Outline, standsIn } from "../reading/outline.ts";
import { decidingStep, type Passage } from "../reading/passages.ts";
import { isCall, isText, unwrap, withoutParentheses } from "../source/expressions.ts";
import { chainOf, type Frame, runKey, type Term } from "../source/frames.ts";
import { isUsedOnce } from "../source/functions.ts";
import { contains, extentOf } from "../source/ranges.ts";
import { bindingOf, referencesIn } from "../source/scope.ts";
import { isLog } from "../source/statements.ts";
import { type Node, ownNodes, sourceOf } from "../source/syntax.ts";
import { hasWords, textsOf } from "../source/texts.ts";
import type { Tracer } from "../source/tracer.ts";
import { dialogAt, statementAt, type Stretch } from "./stretch.ts";
import { Widener } from "./widener.ts";

export interface Spot extends Stretch {
  /** The run of the function that holds it: the handler, or a helper that decides for the handler. */
  host: Frame;
  message: Node | undefined;
}

export function spotOf(outline: Outline, passage: Passage): Spot | undefined {
  const { lead, speaker, sites, handler } = passage;
  if (sites.some(({ via }) => via)) return undefined;
  // A result that adds to what the model reads, or cancels a change of session, can carry more than the rule.
  const carriesMore = ({ node, frame, voice }: Site): boolean =>
    voice === "block"
      ? handler.event.startsWith("session_")
      : !(isCall(node) && outline.tracer.apiOf({ node: node.callee, frame }));
  if (sites.some(carriesMore)) return undefined;

  const step = decidingStep(lead);
  if (!step.frame || sourceOf(step.node) !== outline.original || !isOwnedHost(passage, step))
    return undefined;
  if (!sites.every((site) => onlyDelivers(outline, passage, site, runKey(step)))) return undefined;

  const stepTo = (site: Term): Term => chainOf(site).find((term) => runKey(term) === runKey(step)) ?? step;
  const message = messageFor(outline.tracer, speaker, stepTo(speaker));
  if (speaker.message && !message) return undefined;

  const seed = statementAt(passage, step.node);
  const stretch =
    lead.voice === "ask"
      ? dialogAt(
          passage,
          sites.map((site) => stepTo(site).node),
          message,
        )
      : seed && new Widener(outline.tracer, passage, step.frame, seed).widen();
  if (!stretch) return undefined;
  const spot = { host: step.frame, message, ...stretch };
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

/** A confirmation's title stands in where its text is only the command, or is a helper's own. */
function messageFor(tracer: Tracer, { message, title }: Site, step: Term): Node | undefined {
  const isOfUse = !title || textsOf(tracer, message).some(hasWords);
  return (
    (message && isOfUse ? messageAt(tracer, message, step) : undefined) ??
    (title && messageAt(tracer, title, step))
  );
}

/** The expression in the host's statement that gives the message: the message itself, or a helper's argument. */
function messageAt(tracer: Tracer, message: Term, step: Term): Node | undefined {
  const node = withoutParentheses(message.node);
  if (node.type === "ArrayExpression" || node.type === "SpreadElement") return undefined;
  if (contains(step.node, node) && runKey(message) === runKey(step)) return node;

  const { fn, call } = message.frame ?? {};
  if (!fn || !call || !isCall(call.node)) return undefined;
  const used = new Set<Node | undefined>(referencesIn(node).map(bindingOf));
  const [argument, other] = tracer
    .invoked(call.node, call.frame)
    .arguments.filter((_, index) => index < fn.params.length && used.has(fn.params[index]));
  if (!argument || other) return undefined;
  // A helper may make its text from an error or a record, which would be no message by itself.
  const given = { node: argument, frame: call.frame };
  const isWords =
    unwrap(node).type === "Identifier" || tracer.values(given).every((value) => isText(value.node));
  return isWords ? messageAt(tracer, given, step) : undefined;
}
