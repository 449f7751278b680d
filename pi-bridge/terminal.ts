import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { printable } from "./text.ts";

/** What the bridge says to the human at Pi's terminal. It stays quiet, and safe, once the session has been replaced. */
export class Terminal {
  readonly #ctx: ExtensionContext;
  readonly #statuses = new Map<string, string | undefined>();

  constructor(ctx: ExtensionContext) {
    this.#ctx = ctx;
  }

  /** A rule has fired. */
  warnOf(rule: string, message: string): void {
    this.#say(`${message} [${rule}]`);
  }

  /** Something about Hooklens itself. */
  warn(text: string): void {
    this.#say(`Hooklens: ${text}`);
  }

  /** Something that the user asked to see. */
  show(text: string): void {
    this.#say(text, "info");
  }

  /** `describe` is called only where there is a footer. */
  setStatus(key: string, describe: () => string | undefined): void {
    this.#whileActive(({ hasUI, ui }) => {
      const text = hasUI ? describe() : undefined;
      if (this.#statuses.get(key) === text) return;
      this.#statuses.set(key, text);
      ui.setStatus(key, text && printable(text));
    });
  }

  #say(text: string, type: "info" | "warning" = "warning"): void {
    this.#whileActive(({ hasUI, ui }) => {
      if (hasUI) ui.notify(printable(text), type);
      // Print and JSON modes have no notifications. A raw terminal is another session's screen, not ours to write on.
      else if (!(process.stderr.isTTY && process.stdin.isRaw)) console.error(printable(text));
    });
  }

  #whileActive(use: (ctx: ExtensionContext) => void): void {
    try {
      use(this.#ctx);
    } catch {
      // A stale context throws on any use, and there is nobody left to tell.
    }
  }
}
