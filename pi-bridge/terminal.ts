import { seats, type Seat } from "./seat.ts";
import { printable } from "./text.ts";

const NEXT_SESSION_MS = 1000;

/** What the bridge says to the human at Pi's terminal. It stays quiet, and safe, once the session has been replaced. */
export class Terminal {
  readonly #own: Seat;
  readonly #statuses = new Map<string, string | undefined>();

  constructor(session: Pick<Seat, "ctx" | "onSubagentHit" | "onSubagentCall">) {
    this.#own = { ...session, prompts: Promise.resolve(), allowed: new Map(), told: new Set() };
  }

  open(): void {
    if (this.#hasUI) seats.add(this.#own);
  }

  close(): void {
    seats.delete(this.#own);
  }

  /** A session with no UI, in a process where just one has a UI, is taken for a subagent of that one. */
  get parent(): Seat | undefined {
    return seats.size === 1 && !this.#hasUI ? seats.values().next().value : undefined;
  }

  get seat(): Seat {
    return this.parent ?? this.#own;
  }

  attributed(text: string): string {
    return this.parent ? `In a subagent: ${text}` : text;
  }

  /** A hook's notice, which Pi drops in a subagent. */
  relay(text: string, isWarning: boolean): void {
    if (this.parent) this.#say(text, isWarning ? "warning" : "info");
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

  /** A session that has been replaced counts as having one, so that it speaks for nobody. */
  get #hasUI(): boolean {
    let hasUI = true;
    whileActive(() => (hasUI = this.#own.ctx.hasUI));
    return hasUI;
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
