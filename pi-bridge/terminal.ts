import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { printable } from "./text.ts";

const NEXT_SESSION_MS = 1000;

/** A session that has a person at it. */
export interface Seat {
  ctx: ExtensionContext;
  /** Settles when the last prompt in line is over. */
  prompts: Promise<unknown>;
}

/** A subagent may have a bridge module of its own, or another version, so only a global reaches them all. */
const SEATS = Symbol.for("hooklens.seats");
const seats = ((globalThis as { [SEATS]?: Set<Seat> })[SEATS] ??= new Set());

/** What the bridge says to the human at Pi's terminal. It stays quiet, and safe, once the session has been replaced. */
export class Terminal {
  readonly #own: Seat;
  readonly #statuses = new Map<string, string | undefined>();

  constructor(ctx: ExtensionContext) {
    this.#own = { ctx, prompts: Promise.resolve() };
  }

  open(): void {
    if (this.#own.ctx.hasUI) seats.add(this.#own);
  }

  close(): void {
    seats.delete(this.#own);
  }

  /** A session with no UI, in a process where just one has a UI, is that one's subagent and borrows its seat. */
  get seat(): Seat {
    const [only = this.#own] = seats;
    return seats.size > 1 || this.#own.ctx.hasUI ? this.#own : only;
  }

  attributed(text: string): string {
    return this.seat === this.#own ? text : `In a subagent: ${text}`;
  }

  /** A rule has fired. */
  warnOf(rule: string, message: string): void {
    this.#say(`${message} [${rule}]`);
  }

  /** Something about Hooklens itself. */
  warn(text: string): void {
    this.#say(`Hooklens: ${text}`);
  }

  /** Pi clears its screen for the next session, and keeps the UI that it lent to this one. */
  warnNextSession(text: string): void {
    whileActive(() => {
      const { ui } = this.#own.ctx;
      const show = (): void => ui.notify(printable(`Hooklens: ${text}`), "warning");
      setTimeout(whileActive, NEXT_SESSION_MS, show).unref();
    });
  }

  /** Something that the user asked to see. */
  show(text: string): void {
    this.#say(text, "info");
  }

  /** `describe` is called only where there is a footer. */
  setStatus(key: string, describe: () => string | undefined): void {
    whileActive(() => {
      const { hasUI, ui } = this.#own.ctx;
      const text = hasUI ? describe() : undefined;
      if (this.#statuses.get(key) === text) return;
      this.#statuses.set(key, text);
      ui.setStatus(key, text && printable(text));
    });
  }

  #say(text: string, type: "info" | "warning" = "warning"): void {
    whileActive(() => {
      const { hasUI, ui } = this.seat.ctx;
      if (hasUI) ui.notify(printable(this.attributed(text)), type);
      // Print and JSON modes have no notifications. A raw terminal is another session's screen, not ours to write on.
      else if (!(process.stderr.isTTY && process.stdin.isRaw)) console.error(printable(text));
    });
  }
}

function whileActive(use: () => void): void {
  try {
    use();
  } catch {
    // A stale context throws on any use, and there is nobody left to tell.
  }
}
