/** The context that a handler is given: Pi's own, except that what the handler says through it is heard. */
import type {
  ExtensionContext,
  ExtensionUIContext,
  ExtensionUIDialogOptions,
} from "@earendil-works/pi-coding-agent";
import type { Adjustment } from "../adjustment.ts";
import type { Saying } from "../hit.ts";
import type { Asker } from "../ladder/prompts.ts";
import { blocks } from "../levels.ts";
import type { Question } from "../protocol.ts";

export interface Ear {
  /** Whether the handler is told that there is a UI when there is none. */
  readonly claimsUI: boolean;
  /** Gives the adjustment that takes the saying over, if one does. The saying must then not take effect. */
  hear(saying: Saying): Adjustment | undefined;
  notice(text: string, severity: string | undefined, show: () => void): void;
  ask(question: Question, terminal: Asker, options?: ExtensionUIDialogOptions): Promise<string | undefined>;
  /** Whether an adjustment takes over a dialog that only the terminal can show, which must then stay shut. */
  waives(title: string): boolean;
  /** The handler wants to end the run, and `abort` does so. */
  abort(abort: () => void): void;
}

type Voices = Pick<ExtensionUIContext, "notify" | "confirm" | "select" | "input" | "custom">;

const YES = "Yes";
const NO = "No";

export function heardContext(ctx: ExtensionContext, ear: Ear): ExtensionContext {
  return new Proxy(ctx, {
    get(target, key) {
      if (key === "ui") return heardUI(target.ui, ear);
      if (key === "abort") return () => ear.abort(() => target.abort());
      return (key === "hasUI" && ear.claimsUI) || (Reflect.get(target, key) as unknown);
    },
  });
}

function heardUI(ui: ExtensionUIContext, ear: Ear): ExtensionUIContext {
  const heard = heardVoices(ui, ear);
  return new Proxy(ui, {
    get(target, key) {
      const original: unknown = Reflect.get(target, key);
      if (!Object.hasOwn(heard, key) || typeof original !== "function") return original;
      // A hook may put a wrapper in this one's place and call this one from it. It is then heard outside the wrapper.
      return (...args: unknown[]): unknown =>
        Reflect.apply(
          Reflect.get(target, key) === original ? heard[key as keyof Voices] : original,
          target,
          args,
        );
    },
  });
}

function heardVoices(ui: ExtensionUIContext, ear: Ear): Voices {
  return {
    notify: (message, type) => ear.notice(String(message), type, () => ui.notify(message, type)),

    async confirm(title, message, options) {
      const adjustment = ear.hear({
        voice: "ask",
        text: String(message || title),
        ...(message && { title }),
      });
      if (adjustment) return !blocks(adjustment.level);
      const terminal: Asker = async (signal) =>
        (await ui.confirm(title, message, { ...options, signal })) ? YES : NO;
      return (await ear.ask({ title, detail: message, options: [YES, NO] }, terminal, options)) === YES;
    },

    async select(title, choices, options) {
      if (ear.hear({ voice: "ask", text: String(title) })) return undefined;
      return ear.ask(
        { title, options: choices },
        (signal) => ui.select(title, choices, { ...options, signal }),
        options,
      );
    },

    input: async (title, ...rest) => (ear.waives(String(title)) ? undefined : ui.input(title, ...rest)),

    // Pi gives nothing too, wherever it cannot show a custom dialog.
    custom: async (...args) => (ear.waives("") ? (undefined as never) : ui.custom(...args)),
  };
}
