/** Finds a hook's handlers, and the places at which each one speaks. */
import type * as t from "@babel/types";
import { isEventName, isGreeting } from "../../../../pi-bridge/events.ts";
import type { Voice } from "../../../../pi-bridge/hit.ts";
import { propertiesOf } from "../source/contents.ts";
import {
  type Invocation,
  isCall,
  isText,
  keyOf,
  methodOf,
  nameOf,
  propertyOf,
  rootOf,
  unwrap,
  withWrappers,
} from "../source/expressions.ts";
import {
  chainOf,
  type Frame,
  isRecursive,
  isTooDeep,
  runOf,
  type Term,
  type Value,
} from "../source/frames.ts";
import { isParameter } from "../source/scope.ts";
import { isLoop } from "../source/statements.ts";
import {
  ancestorsOf,
  type Node,
  outwards,
  ownNodes,
  parentOf,
  type Source,
  sourceOf,
} from "../source/syntax.ts";
import { HOLE, textsOf } from "../source/texts.ts";
import type { Tracer } from "../source/tracer.ts";
import type { Handler, Site } from "./handler.ts";
import { isInert, readReturns } from "./verdicts.ts";

/** Follows a hook from its default export. */
export function findHandlers(tracer: Tracer, entry: Source): Handler[] {
  const finder = new Finder(tracer);
  const { handlers } = finder;
  for (const frame of tracer.exported(entry, "default").flatMap((factory) => runByPi(factory, "pi")))
    finder.walk(frame, undefined);
  if (tracer.modules.mayHideHandler && !handlers.some(({ event }) => event === "tool_call"))
    finder.add("tool_call", { node: entry.program, frame: undefined }, undefined, false);

  // Handlers can register others, which join the end of this list as they do of Pi's.
  for (const handler of handlers) {
    if (handler.frame) {
      finder.walk(handler.frame, handler);
      readReturns(tracer, handler, handler.frame);
    } else handler.unseen = "block";
  }
  return handlers;
}

/** A run of a function that Pi calls with these parts of its API. */
function runByPi(value: Value, ...apis: string[]): Frame[] {
  const node = sourceOf(value.node).program;
  return runOf(value, undefined, (index) =>
    apis.slice(index, index + 1).map((api) => ({ node, frame: undefined, api })),
  );
}

class Finder {
  readonly handlers: Handler[] = [];
  readonly #tracer: Tracer;
  /** Functions that have nothing to do with Pi, and need not be walked again for each call. */
  readonly #quiet = new Set<Node>();
  /** Counts the calls and throws that may have to do with Pi. */
  #leads = 0;

  constructor(tracer: Tracer) {
    this.#tracer = tracer;
  }

  add(event: string, registration: Term, frame: Frame | undefined, isCertain: boolean): void {
    const earlier = this.handlers.filter((handler) => handler.event === event);
    const indexHolds = isCertain && earlier.every((handler) => handler.indexHolds);
    const found = { runs: [], sites: [], results: [], deciders: new Set<string>() };
    this.handlers.push({ event, index: earlier.length, indexHolds, registration, frame, ...found });
  }

  /** `handler` is the one that the run belongs to. The factory's runs belong to none. */
  walk(frame: Frame, handler: Handler | undefined): void {
    if (this.#quiet.has(frame.fn) || isRecursive(frame) || isTooDeep(frame) || this.#tracer.exhausted) return;
    handler?.runs.push(frame);
    const before = this.#leads;
    for (const node of ownNodes(frame.fn.body)) {
      if (isCall(node) || node.type === "NewExpression") this.#call(node, frame, handler);
      else if (node.type === "ThrowStatement" && handler?.event === "tool_call")
        this.#throw(node, frame, handler);
    }
    if (this.#leads === before) this.#quiet.add(frame.fn);
  }

  #call(node: Invocation, frame: Frame, handler: Handler | undefined): void {
    const callees = this.#tracer.values({ node: this.#tracer.invoked(node, frame).callee, frame });
    const runs = this.#tracer.runsOf(node, frame, callees);
    const traced = callees.find((callee) => callee.api)?.api;
    const api = traced ?? (runs.length === 0 ? apiByArguments(node) : undefined);
    if (api && !api.startsWith("event.")) {
      this.#leads++;
      if (api === "pi.on")
        this.#register(node, frame, { isLate: handler !== undefined, isTraced: api === traced });
      else if (handler) this.#speak(api, node, frame, handler);
      return;
    }
    // What a parameter does differs from one run to the next.
    if (runs.length > 0 && isParameter(rootOf(node.callee))) this.#leads++;
    for (const run of runs.length > 0 ? runs : this.#tracer.callbacksOf(node, frame)) this.walk(run, handler);

    const canSpeak = (argument: Node): boolean =>
      /^(ctx|ctx\.ui|pi)$/.test(this.#tracer.apiOf({ node: argument, frame }) ?? "");
    if (handler && runs.length === 0 && !isInert(node) && node.arguments.some(canSpeak))
      handler.unseen ??= "notify";
  }

  #register(
    node: Invocation,
    frame: Frame,
    { isLate, isTraced }: Record<"isLate" | "isTraced", boolean>,
  ): void {
    const tracer = this.#tracer;
    const [name, callback] = tracer.invoked(node, frame).arguments;
    // A handler that registers itself again adds nothing new.
    if (
      !name ||
      !callback ||
      (isLate && this.handlers.some(({ registration }) => registration.node === node))
    )
      return;
    const isCertain =
      isTraced && !isLate && chainOf({ node, frame }).every((step) => runsExactlyOnce(step.node));
    // Where handlers come from a table, each goes with the event in its own row.
    const rows = tracer.tables.rowsRead(() => textsOf(tracer, { node: name, frame }));
    for (const row of rows.length > 0 ? rows : [undefined]) {
      const [events, callbacks] = tracer.tables.withRow(
        row,
        () =>
          [
            textsOf(tracer, { node: name, frame }).map(
              (text) => (text === HOLE && row && keyOf(row.node)) || text,
            ),
            tracer.values({ node: callback, frame }),
          ] as const,
      );
      const runs = callbacks.flatMap((value) => runByPi(value, "event", "ctx"));
      for (const event of events)
        for (const run of runs.length > 0 ? runs : [undefined])
          this.add(event, { node, frame }, run, isCertain && runs.length < 2);
    }
  }

  #speak(api: string, node: Invocation, frame: Frame, handler: Handler): void {
    const tracer = this.#tracer;
    const [first, second] = tracer
      .invoked(node, frame)
      .arguments.map((argument) => ({ node: argument, frame }));
    const add = (voice: Voice, message: Term | undefined, more?: Partial<Site>): void => {
      handler.sites.push({ node, frame, voice, message, ...more });
    };
    const [secondText] = second ? textsOf(tracer, second) : [];
    const holdsCall = handler.event === "tool_call";
    if (api === "ctx.ui.notify" && !isGreeting(handler.event, secondText))
      add("notify", first, { isWarning: secondText === "warning" || secondText === "error" });
    else if (api === "ctx.ui.select" || (api === "ctx.ui.input" && holdsCall)) add("ask", first);
    else if (api === "ctx.ui.custom" && holdsCall) add("ask", undefined);
    else if (api === "ctx.ui.confirm")
      add("ask", secondText ? second : first, { title: secondText ? first : undefined });
    else if (api === "pi.sendUserMessage") add("tell", first);
    else if (api === "pi.sendMessage" && first)
      add("tell", tracer.values(first).flatMap((message) => propertiesOf(tracer, message, "content"))[0]);
  }

  /** Pi turns a throw into a block. A helper that fails is no rule, so only one that is called just to check counts. */
  #throw(node: t.ThrowStatement, frame: Frame, handler: Handler): void {
    this.#leads++;
    const error = unwrap(node.argument);
    const chain = chainOf({ node, frame }).map((step) => step.node);
    const isCheck = chain
      .slice(1)
      .every((call) => parentOf(withWrappers(call))?.type === "ExpressionStatement");
    const isMade =
      error.type === "NewExpression" || (isCall(error) && nameOf(error.callee).endsWith("Error"));
    if (!(isMade || isText(error)) || chain.some(isCaught) || !isCheck) return;
    const [message] = isMade ? error.arguments : [error];
    handler.sites.push({ node, frame, voice: "block", message: message && { node: message, frame } });
  }
}

/** Wherever `pi` has been kept, these calls are known by arguments that only Pi takes. */
function apiByArguments(call: Invocation): string | undefined {
  const [first] = call.arguments;
  const method = methodOf(call)?.name;
  const isEvent = first?.type === "StringLiteral" && first.value.includes("_") && isEventName(first.value);
  if (method === "on" && isEvent) return "pi.on";
  return method === "sendMessage" && propertyOf(first, "customType") ? "pi.sendMessage" : undefined;
}

function runsExactlyOnce(call: Node): boolean {
  const branches = (node: Node): boolean =>
    isLoop(node) || /^(If|Logical|Conditional|Switch)/.test(node.type);
  return methodOf(call)?.name !== "forEach" && !ancestorsOf(call).some((parent) => branches(parent));
}

function isCaught(node: Node): boolean {
  return outwards(node).some(
    ([child, parent]) => parent.type === "TryStatement" && parent.handler && parent.block === child,
  );
}
