import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answer } from "../hit.ts";
import type { Shared } from "../shared.ts";
import type { Terminal } from "../terminal.ts";
import { clip, printable } from "../text.ts";
import { callPrint, subjectOf } from "../trace/describe.ts";
import { backwards, currentTurn } from "./branch.ts";
import type { Firing, ToolCall } from "./firing.ts";
import { fitToScreen } from "./fit.ts";
import type { Prompt, Prompts, Reply } from "./prompts.ts";

/** A call goes on only on a choice that is named here: a host that answers unseen cannot allow it by accident. */
const CHOICES: ReadonlyMap<string, Answer["choice"]> = new Map([
  ["Allow once", "once"],
  ["Allow for this session", "session"],
  ["Deny", "denied"],
]);
const SHOWN_LENGTH = 600;

export function allows({ choice }: Answer): boolean {
  return choice === "once" || choice === "session";
}

/** Decides soft blocks: by an earlier "Allow for this session", by the agent's repeat, or by asking. */
export class Overrides {
  readonly #ctx: ExtensionContext;
  readonly #prompts: Prompts;
  readonly #terminal: Terminal;
  readonly #root: string;
  /** The calls that the agent may repeat, each with the turn in which it was refused. */
  readonly #refused = new Map<number, string | undefined>();

  constructor({ ctx, prompts, terminal, layout }: Shared) {
    this.#ctx = ctx;
    this.#prompts = prompts;
    this.#terminal = terminal;
    this.#root = layout.root;
  }

  /** The answer, if nobody has to be asked. */
  standing(firings: readonly Firing[], call: ToolCall): Answer | undefined {
    const allowance = this.#allowanceFor(firings);
    if (allowance) return answerIn(allowance);
    const open = firings.filter((firing) => !this.#terminal.seat.allowed.has(this.#keyOf(firing)));
    return open.every(({ override }) => override === "agent") ? this.#byRepeat(call) : undefined;
  }

  async ask(firings: readonly Firing[], call: ToolCall, timeoutMs: number): Promise<Answer> {
    const reply = await this.#prompts.ask({
      ...this.#promptFor(firings, call, timeoutMs),
      timeoutMs,
      signals: [this.#ctx.signal],
      known: () => this.#allowanceFor(firings),
    });
    const answer = answerIn(reply);
    if (answer.choice === "session")
      for (const firing of firings) this.#terminal.seat.allowed.set(this.#keyOf(firing), reply);
    return answer;
  }

  #keyOf({ kind, scope, rule }: Firing): string {
    return `${this.#root} ${kind} ${scope} ${rule}`;
  }

  #allowanceFor(firings: readonly Firing[]): Reply | undefined {
    const allowances = firings.map((firing) => this.#terminal.seat.allowed.get(this.#keyOf(firing)));
    return allowances.includes(undefined) ? undefined : allowances[0];
  }

  /** A second copy of the call in the same reply is no repeat: the agent has not read the refusal. Nor has it on another branch. */
  #byRepeat(call: ToolCall): Answer {
    const [print, turn] = [callPrint(call.tool, call.input), currentTurn(this.#ctx)];
    const refusedIn = this.#refused.get(print) ?? turn;
    if (refusedIn !== turn && [...backwards(this.#ctx)].some(({ id }) => id === refusedIn)) {
      this.#refused.delete(print);
      return { choice: "once", by: "agent" };
    }
    this.#refused.set(print, turn);
    return { choice: "denied", by: "agent" };
  }

  #promptFor(
    firings: readonly Firing[],
    call: ToolCall,
    timeoutMs: number,
  ): Pick<Prompt, "question" | "terminal"> {
    const messages = firings.map(({ rule, message }) => `${clip(message, SHOWN_LENGTH)} [${rule}]`);
    const reasons = firings.flatMap(({ why }) => (why ? clip(why, SHOWN_LENGTH) : []));
    const details = [
      this.#terminal.attributed(`${call.tool}: ${clip(subjectOf(call.input), SHOWN_LENGTH)}`),
      ...reasons,
    ];
    const options = [...CHOICES.keys()];
    const { hasUI, ui, mode } = this.#terminal.seat.ctx;
    const terminal = (signal: AbortSignal): Promise<string | undefined> => {
      const all = [...messages, ...details];
      const shown = mode === "tui" ? fitToScreen(all, process.stdout) : all;
      const text = shown.toSpliced(messages.length, 0, "").join("\n");
      // Pi's own time limit only draws the countdown. It is a little longer, so that its end is not taken for a "no".
      return ui.select(printable(text), options, { signal, timeout: timeoutMs + 1000 });
    };
    return {
      question: { title: messages.join("\n"), detail: details.join("\n"), options },
      terminal: hasUI ? terminal : undefined,
    };
  }
}

function answerIn(reply: Reply): Answer {
  if ("unanswered" in reply) return { choice: reply.unanswered };
  return { choice: CHOICES.get(reply.option ?? "") ?? "denied", by: reply.by, user: reply.user };
}
