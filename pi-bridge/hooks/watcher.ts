import { dirname, parse, sep } from "node:path";
import type { Adjustment } from "../adjustment.ts";
import { blocks } from "../levels.ts";
import type { Parts } from "../parts.ts";
import type { StoredLevel } from "../rules/model.ts";
import { textOf } from "../text.ts";
import type { Handler, Loaded } from "../trace/runner.ts";
import { HandlerRun, type HookEvent, type Site } from "./handler-run.ts";
import { Hook } from "./hook.ts";

/** Stands between Pi and other extensions' handlers. */
export class HookWatcher {
  readonly hooks: Hook[] = [];
  readonly #parts: Parts;
  readonly #running = new Set<HandlerRun>();
  #storedLevels: readonly StoredLevel[] | undefined;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  watch(loaded: Loaded): (event: string, index: number, handler: Handler) => Handler {
    const hook = new Hook(loaded);
    this.hooks.push(hook);
    return (event, index, handler) => async (payload, ctx) => {
      if (this.#closed) return handler(payload, ctx);
      const site = { hook, event, handler: index };
      const run = new HandlerRun(this.#parts, site, payload as HookEvent, this.#adjustmentsFor(site));
      this.#running.add(run);
      try {
        return await run.run(hook.refreshed(event, index) ?? handler, ctx);
      } finally {
        this.#running.delete(run);
      }
    };
  }

  /** The rules files are looked at once for each event, however many handlers it has. */
  onEvent(): void {
    this.#storedLevels = undefined;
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

  /** A stored level counts only in the rules file of its hook's own scope, so a project cannot weaken a personal hook. */
  #adjustmentsFor({ hook, event, handler }: Site): Adjustment[] {
    this.#storedLevels ??= this.#parts.policy.current().storedLevels;
    const stored = this.#storedLevels.filter(
      (level) => level.hook === hook.file && level.scope === hook.scope,
    );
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
