import { dirname, parse, sep } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Adjustment } from "../adjustment.ts";
import { blocks } from "../levels.ts";
import type { Shared } from "../shared.ts";
import { textOf } from "../text.ts";
import type { Handler, Loaded } from "../trace/runner.ts";
import { HandlerRun } from "./handler-run.ts";
import { Hook } from "./hook.ts";
import { recordOf, type HookEvent, type Site } from "./site.ts";

/** Stands between Pi and other extensions' handlers. */
export class HookWatcher {
  readonly hooks: Hook[] = [];
  readonly #shared: Shared;
  readonly #running = new Set<HandlerRun>();
  #closed = false;

  constructor(shared: Shared) {
    this.#shared = shared;
  }

  watch(loaded: Loaded): (event: string, index: number, handler: Handler) => Handler {
    const hook = new Hook(loaded);
    this.hooks.push(hook);
    return (event, index, handler) => (payload, ctx) => {
      if (this.#closed) return handler(payload, ctx);
      const site = { hook, event, handler: index };
      return hook.text === undefined
        ? this.#time(site, handler, payload as HookEvent, ctx)
        : this.#run(site, hook.refreshed(event, index) ?? handler, payload as HookEvent, ctx);
    };
  }

  /** All extensions send through one function. The sender is the running handler whose code is on the stack. */
  onMessage(content: unknown): boolean {
    const { stack = "" } = new Error();
    const run = [...this.#running].findLast(({ site: { hook } }) =>
      stack.includes(parse(hook.file).name === "index" ? dirname(hook.file) + sep : hook.file),
    );
    return !run?.hear({ voice: "tell", text: textOf(content) });
  }

  /** Once Pi has replaced the session, any use of its context throws. */
  close(): void {
    this.#closed = true;
  }

  async #run(site: Site, handler: Handler, event: HookEvent, ctx: ExtensionContext): Promise<unknown> {
    const run = new HandlerRun(this.#shared, site, event, this.#adjustmentsFor(site), this.#running);
    this.#running.add(run);
    try {
      return await run.run(handler, ctx);
    } finally {
      this.#running.delete(run);
    }
  }

  /** Pi's own extensions hold no rules of the user's, so they are only timed. */
  #time(site: Site, handler: Handler, event: HookEvent, ctx: ExtensionContext): unknown {
    const { recorder } = this.#shared;
    const record = recordOf(site, event, recorder.now());
    const close = (result: unknown): unknown => {
      const { block, cancel } = (result ?? {}) as { block?: unknown; cancel?: unknown };
      if (block || cancel) record.blocked = true;
      recorder.close(record);
      return result;
    };
    const result = handler(event, ctx);
    return result instanceof Promise ? result.then(close) : close(result);
  }

  /** A stored level counts only in the rules file of its hook's own scope, so a project cannot weaken a personal hook. */
  #adjustmentsFor({ hook, event, handler }: Site): Adjustment[] {
    const { storedLevels } = this.#shared.policy.forEvent;
    const stored = storedLevels.filter((level) => level.hook === hook.file && level.scope === hook.scope);
    // A level that is stored on top of a source edit also decides what the handler as loaded says.
    const edited = hook.adjustments.map((adjustment) => {
      const above = adjustment.says && stored.find(({ rule, says }) => says && rule === adjustment.rule);
      return above ? { ...adjustment, level: above.level } : adjustment;
    });
    return [...stored, ...edited].filter(
      (adjustment) =>
        adjustment.event === event &&
        (adjustment.handler ?? handler) === handler &&
        (event === "tool_call" || !blocks(adjustment.level)),
    );
  }
}
