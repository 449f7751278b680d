/** Finds a hook's handlers, and the places at which each one speaks. */
import { isBuiltin } from "node:module";
import type * as t from "@babel/types";
import { isGreeting } from "../../../pi-bridge/events.ts";
import type { Voice } from "../../../pi-bridge/hit.ts";
import { assignedTo, bindingOf, changedBy, declarerOf, isParameter } from "./scope.ts";
import {
  functionOf,
  isCall,
  isLoop,
  methodOf,
  nodesIn,
  outwards,
  ownNodes,
  parentOf,
  propertyOf,
  returnsOf,
  rootOf,
  sourceOf,
  textOf,
  unwrap,
  type Call,
  type Node,
  type Source,
} from "./syntax.ts";
import { textsOf } from "./texts.ts";
import { chainOf, runKey, runOf, type Frame, type Term, type Tracer, type Value } from "./values.ts";

export interface Handler {
  event: string;
  /** Its place among the hook's handlers for the event, from 0. */
  index: number;
  /** False where a loop or a condition around a `pi.on` may give it another index at run time. */
  indexHolds: boolean;
  /** The `pi.on` call. */
  registration: Term & { node: Call };
  /** Its run, unless its source is not at hand. */
  frame: Frame | undefined;
  /** That run, and those of the helpers that it calls. */
  runs: Frame[];
  sites: Site[];
  /** The objects that it can return. */
  results: Value[];
  /** The `runKey` of each run whose return value becomes the handler's. */
  deciders: Set<string>;
  /** The strongest voice in which code that could not be followed may speak. */
  unseen?: Voice | undefined;
}

/** A call that speaks, a `throw`, or an expression whose value is the handler's verdict. */
export interface Site extends Term {
  voice: Voice;
  message: Term | undefined;
  /** The verdict's `block`, where that is computed. */
  condition?: Term | undefined;
  /** The use of a variable through which the verdict is returned. */
  via?: Term | undefined;
}

const MAX_CALL_DEPTH = 10;

/** Follows a hook from its default export. */
export function findHandlers(tracer: Tracer, entry: Source): Handler[] {
  const finder = new Finder(tracer);
  for (const factory of tracer.exported(entry, "default"))
    for (const frame of runOf(factory, undefined, fromPi(factory, ["pi"]))) finder.walk(frame, undefined);
  // Handlers can register others, which Pi then lists after those of the factory.
  for (const handler of finder.handlers) finder.read(handler);
  return finder.handlers;
}

function fromPi({ node }: Term, apis: string[]): Frame["argument"] {
  return (index) =>
    apis.slice(index, index + 1).map((api) => ({ node: sourceOf(node).program, frame: undefined, api }));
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

  read(handler: Handler): void {
    const { frame } = handler;
    if (frame) {
      this.walk(frame, handler);
      this.#returns(frame, handler, undefined);
    }
    if (!frame || this.#tracer.exhausted) handler.unseen = "block";
  }

  walk(frame: Frame, handler: Handler | undefined): void {
    if (this.#quiet.has(frame.fn) || !this.#mayEnter(frame)) return;
    handler?.runs.push(frame);
    const before = this.#leads;
    for (const node of ownNodes(frame.fn.body)) {
      if (isCall(node)) this.#call(node, frame, handler);
      else if (node.type === "ThrowStatement" && handler?.event === "tool_call")
        this.#throw(node, frame, handler);
    }
    if (this.#leads === before) this.#quiet.add(frame.fn);
  }

  #mayEnter({ fn, call }: Frame): boolean {
    const callers = call ? chainOf(call) : [];
    return (
      !this.#tracer.exhausted &&
      callers.length < MAX_CALL_DEPTH &&
      !callers.some(({ frame }) => frame?.fn === fn)
    );
  }

  #call(node: Call, frame: Frame, handler: Handler | undefined): void {
    const callees = this.#tracer.values({ node: node.callee, frame });
    const api = callees.find((callee) => callee.api)?.api;
    if (api && !api.startsWith("event.")) {
      this.#leads++;
      if (api === "pi.on") this.#register({ node, frame }, handler !== undefined);
      else if (handler) this.#speak(api, node, frame, handler);
      return;
    }
    const runs = this.#tracer.runsOf(node, frame, callees);
    // What a parameter does differs from one run to the next.
    if (runs.length > 0 && isParameter(rootOf(node.callee))) this.#leads++;
    for (const run of runs.length > 0 ? runs : this.#tracer.callbacksOf(node, frame)) this.walk(run, handler);
    const isContext = (argument: Node): boolean =>
      /^(ctx|ctx\.ui|pi)$/.test(this.#tracer.apiOf({ node: argument, frame }) ?? "");
    if (handler && runs.length === 0 && !isInert(node) && node.arguments.some(isContext))
      handler.unseen ??= "notify";
  }

  #register(registration: Handler["registration"], late: boolean): void {
    const { node, frame } = registration;
    const [name, callback] = node.arguments;
    if (!name || !callback) return;
    const [run, other] = this.#tracer
      .values({ node: callback, frame })
      .flatMap((value) => runOf(value, undefined, fromPi(value, ["event", "ctx"])));
    const steps = chainOf(registration).flatMap((term) => [...outwards(term.node)]);
    const isPlain = steps.every(
      ([, parent]) => !isLoop(parent) && !/^(If|Logical|Conditional|Switch)/.test(parent.type),
    );
    const isRepeated = chainOf(registration).some((term) => methodOf(term.node)?.name === "forEach");
    for (const event of this.#tracer
      .values({ node: name, frame })
      .flatMap((value) => textsOf(this.#tracer, value))) {
      const earlier = this.handlers.filter((handler) => handler.event === event);
      if (earlier.some((handler) => late && handler.registration.node === node)) continue;
      this.handlers.push({
        event,
        index: earlier.length,
        indexHolds: isPlain && !isRepeated && !late && earlier.every(({ indexHolds }) => indexHolds),
        registration,
        frame: other ? undefined : run,
        runs: [],
        sites: [],
        results: [],
        deciders: new Set(),
      });
    }
  }

  #speak(api: string, node: Call, frame: Frame, handler: Handler): void {
    const [first, second] = node.arguments.map((argument) => ({ node: argument, frame }));
    const add = (voice: Voice, message: Term | undefined): void => {
      handler.sites.push({ node, frame, voice, message });
    };
    if (api === "ctx.ui.notify") {
      if (!isGreeting(handler.event, second && textsOf(this.#tracer, second)[0])) add("notify", first);
    } else if (api === "ctx.ui.select") add("ask", first);
    else if (api === "ctx.ui.confirm")
      add("ask", textsOf(this.#tracer, second).length > 0 ? (second ?? first) : first);
    else if (api === "pi.sendUserMessage") add("tell", first);
    else if (api === "pi.sendMessage") add("tell", first && this.#property(first, "content"));
  }

  #property(object: Term, key: string): Term | undefined {
    return this.#tracer.values(object).flatMap((value) => this.#tracer.properties(value, key))[0];
  }

  /** Pi turns a throw into a block. A helper that fails is no rule, so only one that is called to check counts. */
  #throw(node: t.ThrowStatement, frame: Frame, handler: Handler): void {
    const error = unwrap(node.argument);
    const chain = chainOf({ node, frame });
    const isCaught = chain.some((term) =>
      [...outwards(term.node)].some(
        ([child, parent]) => parent.type === "TryStatement" && parent.handler && parent.block === child,
      ),
    );
    const isCheck = chain
      .slice(1)
      .every((call) => /^(ExpressionStatement|AwaitExpression)$/.test(parentOf(call.node)?.type ?? ""));
    this.#leads++;
    if (error.type !== "NewExpression" || isCaught || !isCheck) return;
    const [message] = error.arguments;
    handler.sites.push({ node, frame, voice: "block", message: message && { node: message, frame } });
  }

  #returns(frame: Frame, handler: Handler, via: Term | undefined): void {
    if (frame.call && chainOf(frame.call).length >= MAX_CALL_DEPTH) handler.unseen = "block";
    if (!this.#mayEnter(frame)) return;
    handler.deciders.add(runKey({ node: frame.fn, frame }));
    for (const node of returnsOf(frame.fn)) this.#outcome({ node, frame }, handler, via, new Set());
  }

  /** Follows a returned expression back to each place where its value is chosen. */
  #outcome(term: Term, handler: Handler, via: Term | undefined, seen: Set<Node>): void {
    const node = unwrap(term.node);
    const { frame } = term;
    if (seen.has(node)) return;
    seen.add(node);
    const follow = (inner: Node[], through = via): void =>
      inner.forEach((next) => this.#outcome({ node: next, frame }, handler, through, seen));

    if (node.type === "ConditionalExpression") return follow([node.consequent, node.alternate]);
    if (node.type === "LogicalExpression")
      return follow(node.operator === "&&" ? [node.right] : [node.left, node.right]);
    const binding = bindingOf(node);
    const isLocal =
      binding && functionOf(binding) === frame?.fn && parentOf(binding)?.type === "VariableDeclarator";
    if (isLocal && assignedTo(binding).length > 0) return follow(assignedTo(binding), via ?? { node, frame });
    const runs = isCall(node) ? this.#tracer.runsOf(node, frame) : [];
    if (runs.length > 0) return runs.forEach((run) => this.#returns(run, handler, via));

    for (const value of this.#tracer.values({ node, frame })) {
      if (value.node.type === "ObjectExpression") {
        handler.results.push(value);
        const said = this.#verdict(value, handler.event);
        if (said) handler.sites.push({ node, frame, via, ...said });
      } else if (!value.api && !isInert(value.node) && !this.#isSpeech(value)) handler.unseen = "block";
    }
  }

  #isSpeech({ node, frame }: Term): boolean {
    return isCall(node) && this.#tracer.apiOf({ node: node.callee, frame }) !== undefined;
  }

  #verdict(result: Value, event: string): Pick<Site, "voice" | "message" | "condition"> | undefined {
    const [flag] = this.#tracer.properties(result, event === "tool_call" ? "block" : "cancel");
    if (flag && (event === "tool_call" || event.startsWith("session_before_"))) {
      const literal = textOf(unwrap(flag.node));
      if (literal === "false") return undefined;
      const message = this.#tracer.properties(result, "reason")[0];
      return { voice: "block", message, condition: literal === "true" ? undefined : flag };
    }
    const message = this.#addition(result, event);
    return message && { voice: "tell", message };
  }

  /** The text that a result adds to what the model reads. */
  #addition(result: Value, event: string): Term | undefined {
    const key = {
      tool_result: "content",
      before_agent_start: "message",
      turn_end: "entries",
      agent_before_settle: "entries",
    }[event];
    const [given] = key ? this.#tracer.properties(result, key) : [];
    const [value] = given ? this.#tracer.values(given) : [];
    if (!value) return undefined;
    const extendsResult =
      value.node.type === "ArrayExpression"
        ? value.node.elements.some((item) => item?.type === "SpreadElement")
        : methodOf(value.node)?.name === "concat";
    if (event === "tool_result" && !extendsResult) return undefined;
    const text = nodesIn(value.node)
      .map((node) => propertyOf(node, event === "tool_result" ? "text" : "content"))
      .find((property) => property !== undefined);
    return text && { node: text.value, frame: value.frame };
  }
}

/** Whether an expression plainly is no verdict and tells nobody anything, as a literal or a write to a log. */
function isInert(node: Node): boolean {
  if (node.type.endsWith("Literal") || /^(Unary|Binary|Update|Assignment)/.test(node.type) || changedBy(node))
    return true;
  const root = rootOf(node);
  if (root.type !== "Identifier") return false;
  const binding = bindingOf(root);
  if (!binding) return /^(undefined|console|process|setTimeout|String)$/.test(root.name);
  const declaration = parentOf(declarerOf(binding) ?? binding);
  return declaration?.type === "ImportDeclaration" && isBuiltin(declaration.source.value);
}
