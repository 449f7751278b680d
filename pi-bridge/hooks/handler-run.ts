import type {
  ExtensionContext,
  ExtensionUIContext,
  ExtensionUIDialogOptions,
} from "@earendil-works/pi-coding-agent";
import { isGreeting } from "../events.ts";
import type { Saying, Voice } from "../hit.ts";
import type { Asker, Prompts, Reply } from "../ladder/prompts.ts";
import { blocks } from "../levels.ts";
import type { Question } from "../protocol.ts";
import type { Hearing } from "./hearing.ts";
import { frameOf } from "./stack.ts";

export interface RunOptions {
  event: string;
  hearing: Hearing;
  prompts: Prompts;
  /** How long a dialog waits for an editor where Pi has no UI, and would otherwise not have waited at all. */
  headlessWaitMs(): number;
  /** A dialog of the hook's own is about to open. */
  onAsk(): void;
}

const YES = "Yes";
const NO = "No";

/** One run of a hook's handler, seen through the context that it is given. */
export class HandlerRun {
  /** How its last dialog ended. */
  reply: Reply | undefined;
  waitedMs = 0;
  readonly #options: RunOptions;
  readonly #heldNotices: (() => void)[] = [];
  /** A hook may keep its context. What it says through it later belongs to no run. */
  #over = false;

  constructor(options: RunOptions) {
    this.#options = options;
  }

  /** The same context, except that its dialogs and notices are heard. */
  context(ctx: ExtensionContext): ExtensionContext {
    const { hearing } = this.#options;
    return new Proxy(ctx, {
      get: (target, key) => {
        if (key === "ui") return this.#ui(target);
        if (key === "hasUI" && hearing.adjustments.some(({ needsUI }) => needsUI)) return true;
        // Ending the run is a block by other means, so a lowered rule does not get to.
        if (key === "abort" && hearing.ceiling) return () => {};
        return Reflect.get(target, key) as unknown;
      },
    });
  }

  /** Whether the saying may take effect. */
  say(voice: Voice, text: string): boolean {
    return this.#over || !this.#options.hearing.hear(this.#saying(voice, text));
  }

  /** Ends the run, once its verdict has been heard. */
  end(): void {
    this.#over = true;
    if (!this.#options.hearing.withdrawNotices()) for (const show of this.#heldNotices) show();
  }

  #saying(voice: Voice, text: string): Saying {
    return { voice, text, ...frameOf(new Error()) };
  }

  #ui(ctx: ExtensionContext): ExtensionUIContext {
    const { ui } = ctx;
    const heard: Partial<ExtensionUIContext> = {
      notify: (message, type) => {
        const show = (): void => ui.notify(message, type);
        if (this.#over || isGreeting(this.#options.event, type)) show();
        else if (!this.say("notify", String(message))) return;
        else if (this.#options.hearing.ceiling) this.#heldNotices.push(show);
        else show();
      },
      confirm: async (title, message, options) => {
        const saying = { ...this.#saying("ask", String(message || title)), ...(message && { title }) };
        const adjustment = this.#over ? undefined : this.#options.hearing.hear(saying);
        if (adjustment) return !blocks(adjustment.level);
        const terminal: Asker = async (signal) =>
          (await ui.confirm(title, message, { ...options, signal })) ? YES : NO;
        return (
          (await this.#ask(ctx, { title, detail: message, options: [YES, NO] }, terminal, options)) === YES
        );
      },
      select: async (title, choices, options) => {
        if (!this.say("ask", String(title))) return undefined;
        const terminal: Asker = (signal) => ui.select(title, choices, { ...options, signal });
        return this.#ask(ctx, { title, options: choices }, terminal, options);
      },
    };
    return new Proxy(ui, {
      get: (target, key) => Reflect.get(Object.hasOwn(heard, key) ? heard : target, key) as unknown,
    });
  }

  async #ask(
    ctx: ExtensionContext,
    question: Question,
    terminal: Asker,
    options: ExtensionUIDialogOptions = {},
  ): Promise<string | undefined> {
    const started = performance.now();
    // Only a call is worth holding a headless Pi for, and only a call's dialog ends with the run.
    const holdsCall = this.#options.event === "tool_call" && !this.#over;
    if (!ctx.hasUI && !holdsCall) return undefined;
    if (!this.#over) this.#options.onAsk();
    this.reply = await this.#options.prompts.ask({
      question,
      terminal: ctx.hasUI ? terminal : undefined,
      timeoutMs: options.timeout || (ctx.hasUI ? undefined : this.#options.headlessWaitMs()),
      signals: [options.signal, holdsCall ? ctx.signal : undefined],
    });
    this.waitedMs += performance.now() - started;
    return "option" in this.reply ? this.reply.option : undefined;
  }
}
