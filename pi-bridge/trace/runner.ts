/**
 * The only code that touches Pi's internals. Its public API ends the `tool_call` chain at the first block and names
 * no extension, so seeing other extensions' handlers means reaching into the `ExtensionRunner`.
 */
import { join } from "node:path";
import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import type { Host } from "../host.ts";

export type Handler = (event: unknown, ctx: ExtensionContext) => unknown;
type Method = (this: unknown, ...args: unknown[]) => unknown;

interface Extension {
  resolvedPath: string;
  sourceInfo?: { scope?: string; source?: string; baseDir?: string };
  handlers: Map<string, Handler[]>;
}

interface Runner {
  extensions: Extension[];
  runtime: Record<"sendMessage" | "sendUserMessage", Method>;
  hasHandlers(event: string): boolean;
  invalidate?: Method;
  [ON_ABORT]?: () => void;
  [ON_INSTRUCTIONS]?: Observer["onInstructions"];
  createContext(): ExtensionContext;
  createCommandContext(): ExtensionCommandContext;
}

interface Session extends Record<"compact" | "navigateTree", Method> {
  extensionRunner?: Runner;
  [ON_INSTRUCTIONS]?: true;
}

/** Another extension that the session has loaded. */
export interface Loaded {
  path: string;
  inProject: boolean;
  events(): string[];
  /** Lets a fresh load's handlers act on this session. */
  adopt(load: FreshLoad): void;
}

export interface Observer {
  /** Pi is emitting an event, or would be if anything handled it. */
  onEvent(name: string, event: unknown): void;
  /** An extension is sending the model a message. Returning false holds it back. */
  onMessage(content: unknown): boolean;
  /** The user has asked Pi to stop. */
  onAbort(): void;
  /** The user has typed instructions for a summary, which are no `input`. Gives those to use, or nothing to refuse. */
  onInstructions(text: string): string | undefined;
  /** The session is over. A host that disposes of it need not shut it down first. */
  onEnd(): void;
  /** Gives the function that runs in place of each handler of `extension`. */
  watch(extension: Loaded): (event: string, index: number, handler: Handler) => Handler;
}

/** A fresh load of an extension, which outlives the session that asked for it. */
export interface FreshLoad {
  handlers: Map<string, Handler[]>;
  runtime: object;
}

/** A made-up event. Every version of the bridge is handed its runner through it, so the name and shape are fixed. */
const ATTACH = "hooklens:attach";
const PATCHED = Symbol.for("hooklens.patched");
const ON_ABORT = Symbol.for("hooklens.onAbort");
const ON_INSTRUCTIONS = Symbol.for("hooklens.onInstructions");

/** For these the bridge's handlers come first: to redact before any hook looks, and before one takes the event over. */
const FIRST: ReadonlySet<string> = new Set(["input", "user_bash"]);
/** Methods named `emit...` that deliver no event of their own. */
const NOT_EVENTS: ReadonlySet<string> = new Set(["emitError", "emitUIPromptEvent"]);

/** Calls `listener` before the session's first event, unless Pi's internals are not the ones known here. */
export function onRunner(host: Host, pi: ExtensionAPI, listener: (tap: Tap) => void): void {
  const attach = (runner: unknown): void => listener(new Tap(host, runner as Runner));
  (pi.on as (event: string, handler: typeof attach) => void)(ATTACH, attach);

  afterEachCall(host.ExtensionRunner, "bindCore", (runner) => {
    if (!isRunner(runner) || runner[ON_ABORT]) return;
    for (const { handlers } of runner.extensions) (handlers.get(ATTACH)?.[0] as Method | undefined)?.(runner);
  });
  afterEachCall(host.AgentSession, "abort", (session) => {
    (session as Session).extensionRunner?.[ON_ABORT]?.();
  });
  screenInstructions(host.AgentSession?.prototype as unknown as Session | undefined);
}

/** No event can change the instructions of `/compact`, and hooks see those of `/tree` before they can be changed. */
function screenInstructions(prototype: Session | undefined): void {
  if (!prototype || prototype[ON_INSTRUCTIONS]) return;
  prototype[ON_INSTRUCTIONS] = true;
  const { compact, navigateTree } = prototype;
  prototype.compact = async function (instructions, ...rest) {
    return compact.call(this, screened(this as Session, instructions), ...rest);
  };
  prototype.navigateTree = async function (target, options, ...rest) {
    const { customInstructions: typed } = Object(options) as { customInstructions?: unknown };
    const customInstructions = screened(this as Session, typed);
    return navigateTree.call(this, target, { ...(options as object), customInstructions }, ...rest);
  };
}

function screened({ extensionRunner }: Session, instructions: unknown): unknown {
  const screen = extensionRunner?.[ON_INSTRUCTIONS];
  if (!screen || typeof instructions !== "string") return instructions;
  const text = screen(instructions);
  if (text === undefined) throw new Error("Hooklens held the instructions back.");
  return text;
}

/** Patches a method once for each process, however often Pi reloads and however many bridges it has. */
function afterEachCall(
  type: { prototype: object } | undefined,
  name: string,
  then: (instance: unknown) => void,
): void {
  const prototype = type?.prototype as Record<PropertyKey, unknown> | undefined;
  const method = prototype?.[name];
  if (!prototype || typeof method !== "function" || prototype[PATCHED]) return;
  prototype[PATCHED] = true;
  prototype[name] = function (this: unknown, ...args: unknown[]): unknown {
    const result: unknown = method.apply(this, args);
    try {
      then(this);
    } catch {
      // Pi must go on. A bridge that is not attached says so, and falls back to the public events.
    }
    return result;
  };
}

function isRunner(value: unknown): value is Runner {
  const runner = value as Partial<Runner>;
  return (
    Array.isArray(runner.extensions) &&
    runner.extensions.every(
      ({ handlers, resolvedPath }) => handlers instanceof Map && typeof resolvedPath === "string",
    ) &&
    typeof runner.hasHandlers === "function" &&
    typeof runner.createContext === "function" &&
    typeof runner.createCommandContext === "function" &&
    typeof runner.runtime?.sendMessage === "function" &&
    typeof runner.runtime.sendUserMessage === "function"
  );
}

/** One session's runner. All changes are made on the instance, so they end with the session. */
export class Tap {
  readonly #host: Host;
  readonly #runner: Runner;

  constructor(host: Host, runner: Runner) {
    this.#host = host;
    this.#runner = runner;
  }

  /** A context that lasts as long as the session. */
  context(): ExtensionContext {
    return this.#runner.createContext();
  }

  /** Where Pi found personal extensions, if it found any. A host that embeds Pi may have chosen the folder itself. */
  get agentDir(): string | undefined {
    const sources = this.#runner.extensions.map(({ sourceInfo }) => sourceInfo);
    return sources.find((info) => info?.scope === "user" && info.source === "auto")?.baseDir;
  }

  observe(observer: Observer): void {
    this.#observeEvents(observer);
    this.#observeHandlers(observer);
    this.#observeMessages(observer);
    this.#observeSession(observer);
  }

  /** Reloads as `/reload` does, once Pi is idle. */
  async reloadWhenIdle(): Promise<void> {
    const ctx = this.#runner.createCommandContext();
    while (!ctx.isIdle()) await ctx.waitForIdle();
    await ctx.reload();
  }

  /** Loads an extension again, apart from the session: whatever it registers, other than handlers, goes nowhere. */
  async loadFresh(file: string, pi: ExtensionAPI): Promise<FreshLoad> {
    const nowhere = join(file, "nowhere");
    const events = { emit: pi.events.emit.bind(pi.events), on: () => () => {} };
    const { extensions, errors, runtime } = await this.#host.discoverAndLoadExtensions(
      [file],
      nowhere,
      nowhere,
      events,
    );
    if (!extensions[0]) throw new Error(errors[0]?.error ?? `${file} did not load`);
    return { handlers: extensions[0].handlers, runtime };
  }

  /**
   * Registering a handler for every event would make Pi do work that it otherwise skips, such as rebuilding the
   * context at each `turn_end`. So events are seen where they are emitted, or where Pi finds no handler for them.
   */
  #observeEvents(observer: Observer): void {
    const runner = this.#runner as Runner & Record<string, Method>;
    for (const method of Object.getOwnPropertyNames(Object.getPrototypeOf(runner))) {
      const emit = method.startsWith("emit") && !NOT_EVENTS.has(method) ? runner[method] : undefined;
      if (typeof emit !== "function") continue;
      let implied: string | undefined;
      runner[method] = (first, ...rest) => {
        implied ??= eventEmittedBy(method);
        const type = (first as { type?: unknown } | undefined)?.type;
        const named = typeof type === "string" && implied !== "before_provider_request";
        const event =
          implied === "before_agent_start" && typeof first === "string" ? { prompt: first } : first;
        observer.onEvent(named ? type : implied, event);
        if (implied === "context") observer.onEvent("context_with_system", undefined);
        return emit.call(runner, first, ...rest);
      };
    }

    // It is asked of the extensions themselves, since their views would wrap each handler only to count it.
    const hasHandlers = runner.hasHandlers.bind(
      Object.create(runner, { extensions: { value: runner.extensions } }),
    );
    runner.hasHandlers = (event) => {
      if (hasHandlers(event)) return true;
      // Pi asks about this one to find servers that nothing connects, not because the event is due.
      if (event !== "mcp_servers_change") observer.onEvent(event, undefined);
      return false;
    };
  }

  /**
   * The runner is given views of the extensions. Their own handler lists stay as they are, so a handler can still be
   * added or removed at any time. The bridge goes last, where it judges a call's input as the tool will get it.
   */
  #observeHandlers(observer: Observer): void {
    const isBridge = ({ handlers }: Extension): boolean => handlers.has(ATTACH);
    const bridges = this.#runner.extensions.filter(isBridge);
    const hooks = this.#runner.extensions.filter((extension) => !isBridge(extension));

    const watched = hooks.map((extension) => {
      const wrap = observer.watch({
        path: extension.resolvedPath,
        inProject: extension.sourceInfo?.scope === "project",
        events: () => [...extension.handlers.keys()],
        adopt: (load) => Object.assign(load.runtime, this.#runner.runtime),
      });
      return view(extension, (event, handlers) =>
        handlers.map((handler, index) => wrap(event, index, handler)),
      );
    });
    // A bridge stands twice in the list, and its command must not.
    const first = bridges.map((bridge) =>
      Object.assign(
        view(bridge, (event, handlers) => (FIRST.has(event) ? handlers : [])),
        { commands: new Map() },
      ),
    );
    const last = bridges.map((bridge) =>
      view(bridge, (event, handlers) => (FIRST.has(event) ? [] : handlers)),
    );
    this.#runner.extensions = [...first, ...watched, ...last];
  }

  #observeSession(observer: Observer): void {
    const runner = this.#runner;
    const { invalidate } = runner;
    runner[ON_ABORT] = () => observer.onAbort();
    runner[ON_INSTRUCTIONS] = (text) => observer.onInstructions(text);
    runner.invalidate = (...args) => {
      observer.onEnd();
      return invalidate?.apply(runner, args);
    };
  }

  #observeMessages(observer: Observer): void {
    const { runtime } = this.#runner;
    const { sendMessage, sendUserMessage } = runtime;
    runtime.sendMessage = (message, ...rest) => {
      const { content, customType } = (message ?? {}) as { content?: unknown; customType?: unknown };
      if (customType === OWN_MESSAGE || observer.onMessage(content))
        sendMessage.call(runtime, message, ...rest);
    };
    runtime.sendUserMessage = (content, ...rest) => {
      if (observer.onMessage(content)) sendUserMessage.call(runtime, content, ...rest);
    };
  }
}

/** The `customType` of the messages that the bridge itself gives the model. */
export const OWN_MESSAGE = "hooklens.reminder";

function eventEmittedBy(method: string): string {
  let event = "";
  for (const letter of method.slice("emit".length)) event += event && letter < "a" ? `_${letter}` : letter;
  return event.toLowerCase();
}

function view(extension: Extension, select: (event: string, handlers: Handler[]) => Handler[]): Extension {
  const get = (event: string): Handler[] | undefined => {
    const handlers = extension.handlers.get(event);
    return handlers && select(event, handlers);
  };
  const handlers = Object.assign(new Map(extension.handlers), { get });
  return Object.assign(Object.create(extension) as Extension, { handlers });
}
