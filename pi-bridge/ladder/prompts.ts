import { userInfo } from "node:os";
import { setImmediate } from "node:timers/promises";
import type { Answer } from "../hit.ts";
import type { Question } from "../protocol.ts";
import type { Terminal } from "../terminal.ts";

/** Puts a question to someone, and withdraws it when `signal` aborts. */
export type Asker = (signal: AbortSignal) => Promise<string | undefined>;

export interface Editors {
  /** Whether any editor is there to ask. */
  readonly canAsk: boolean;
  /** The first editor's choice, or nothing once all have passed or gone. */
  ask(question: Question, signal: AbortSignal): Promise<string | undefined>;
}

export interface Prompt {
  question: Question;
  /** Left out where Pi has no UI. */
  terminal: Asker | undefined;
  /** Left out, only a person or an abort ends the wait. */
  timeoutMs: number | undefined;
  signals: (AbortSignal | undefined)[];
  /** Asked when its turn comes: the reply to a prompt ahead of it, if that settles this one too. */
  known?: () => Reply | undefined;
}

/** Someone answered, or dismissed the terminal's dialog, or else the reason why nobody did. */
export type Reply =
  | { option: string | undefined; by: "terminal" | "editor"; user: string | undefined }
  | { unanswered: Extract<Answer["choice"], "timed-out" | "nobody" | "aborted"> };

/** Asks in the terminal and the editors at once. The first answer closes the rest. */
export class Prompts {
  readonly #editors: Editors;
  readonly #terminal: Terminal;
  readonly #closing = new AbortController();

  constructor(editors: Editors, terminal: Terminal) {
    this.#editors = editors;
    this.#terminal = terminal;
  }

  /**
   * Prompts wait their turn, because a second dialog strands the first in Pi's terminal. The time limit and an abort
   * hold in the queue too, and the limit starts again when the prompt is shown.
   */
  async ask(prompt: Prompt): Promise<Reply> {
    const { question, terminal, timeoutMs } = prompt;
    const aborted = AbortSignal.any([
      this.#closing.signal,
      ...prompt.signals.filter((signal) => signal !== undefined),
    ]);
    if (aborted.aborted) return { unanswered: "aborted" };
    if (!terminal && !this.#editors.canAsk) return { unanswered: "nobody" };

    const { promise: reply, resolve, reject } = Promise.withResolvers<Reply>();
    const over = new AbortController();
    // This timer is also what keeps a headless Pi alive while it waits.
    const timer =
      timeoutMs === undefined ? undefined : setTimeout(resolve, timeoutMs, { unanswered: "timed-out" });
    aborted.addEventListener("abort", () => resolve({ unanswered: "aborted" }), { signal: over.signal });

    const show = (): void => {
      if (over.signal.aborted) return;
      const known = prompt.known?.();
      if (known) return resolve(known);
      timer?.refresh();
      terminal?.(over.signal).then((option) => resolve({ option, by: "terminal", user: account() }), reject);
      this.#editors.ask(question, over.signal).then((option) => {
        if (option !== undefined) resolve({ option, by: "editor", user: account() });
        else if (!terminal) resolve({ unanswered: "nobody" });
      }, reject);
    };
    const ended = reply.finally(() => {
      clearTimeout(timer);
      over.abort();
    });
    const { seat } = this.#terminal;
    const turn = seat.prompts.then(show).catch(reject);
    // The next prompt waits a moment longer, so that this one's reply has been acted on.
    seat.prompts = Promise.allSettled([turn, ended]).then(() => setImmediate());
    return ended;
  }

  close(): void {
    this.#closing.abort();
  }
}

/** The socket is owner-only, so whoever answers in the editor has this account too. A container's user may have no name. */
function account(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    return undefined;
  }
}
