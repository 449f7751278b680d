import type { ToolCallEventResult } from "@earendil-works/pi-coding-agent";
import type { Answer, Hit } from "../hit.ts";
import { strictest } from "../levels.ts";
import type { Shared } from "../shared.ts";
import { OWN_MESSAGE } from "../trace/runner.ts";
import { currentTurn } from "./branch.ts";
import { wordsFor, type Firing, type Occasion, type ToolCall } from "./firing.ts";
import { allows, Overrides } from "./overrides.ts";

export interface Ruling {
  /** Set when the call is refused. */
  block?: ToolCallEventResult & { reason: string };
  /** How long a person took to answer. */
  waitedMs?: number;
}

/** What each rung does. Every rule that fired records a hit, and the strictest decides. */
export class Ladder {
  readonly #shared: Shared;
  readonly #overrides: Overrides;
  #reminded = { turn: undefined as string | undefined, texts: new Set<string>() };

  constructor(shared: Shared) {
    this.#shared = shared;
    this.#overrides = new Overrides(shared);
  }

  /** `refused` says that something else has blocked the call already, so there is nothing to ask. */
  async apply(all: readonly Firing[], occasion: Occasion, refused = false): Promise<Ruling> {
    const firings = all.filter(({ level }) => level !== "off");
    const drafts = new Map(firings.map((firing) => [firing, this.#shared.hits.draft(firing, occasion)]));
    const top = strictest(firings.map(({ level }) => level));
    const deciding = firings.filter(({ level }) => level === top);

    let ruling: Ruling & { answer?: Answer; asked?: boolean } = {};
    if (top === "hard-block") ruling = { block: { block: true, reason: wordsFor(deciding) } };
    else if (top === "soft-block" && occasion.call && !refused) {
      ruling = await this.#softBlock(
        // Only the agent passes by repeating itself. The user is there to be asked.
        occasion.event === "user_bash"
          ? deciding.map((firing) => ({ ...firing, override: "human" }))
          : deciding,
        occasion.call,
        deciding.flatMap((firing) => drafts.get(firing) ?? []),
      );
    }

    const outcome = refused || ruling.block ? "blocked" : "ran";
    for (const [firing, hit] of drafts) {
      const decided = firing.level === top;
      this.#shared.hits.publish({ ...hit, outcome, answer: decided ? ruling.answer : undefined });
      if (!(decided && ruling.asked)) this.#shared.terminal.warnOf(firing.rule, firing.message);
      if (firing.level === "append-context" && outcome === "ran") this.#remind(firing);
    }

    if (
      ruling.block &&
      top === "hard-block" &&
      occasion.event === "tool_call" &&
      deciding.some(({ abort }) => abort)
    ) {
      ruling.block.terminate = true;
      this.#shared.ctx.abort();
    }
    return ruling;
  }

  async #softBlock(
    firings: Firing[],
    call: ToolCall,
    hits: Hit[],
  ): Promise<Ruling & { answer: Answer; asked: boolean }> {
    const { policy, hits: log } = this.#shared;
    const started = performance.now();
    let answer = this.#overrides.standing(firings, call);
    const asking = !answer;
    if (!answer) {
      for (const hit of hits) log.publish({ ...hit, outcome: "waiting" });
      answer = await this.#overrides.ask(firings, call, policy.latest.askMs);
    }
    const block = allows(answer)
      ? undefined
      : { block: true, reason: `${wordsFor(firings)}\n\n${refusal(answer)}` };
    return {
      block,
      answer,
      asked: asking && answer.by === "terminal",
      waitedMs: performance.now() - started,
    };
  }

  /** The message lands after this turn's results, at the end of the next request, once however many calls earned it. */
  #remind(firing: Firing): void {
    const { pi, ctx } = this.#shared;
    const turn = ctx.isIdle() ? crypto.randomUUID() : currentTurn(ctx);
    if (turn !== this.#reminded.turn) this.#reminded = { turn, texts: new Set() };
    const content = wordsFor([firing]);
    if (this.#reminded.texts.has(content)) return;
    this.#reminded.texts.add(content);
    pi.sendMessage({ customType: OWN_MESSAGE, content, display: false }, { triggerTurn: false });
  }
}

function refusal({ choice, by }: Answer): string {
  if (by === "agent")
    return "The call was not run. If you still need it, repeat exactly the same call and it will go through.";
  if (choice === "timed-out")
    return "The call was not run: it needs a person's approval, and time ran out with no answer.";
  if (choice === "nobody")
    return "The call was not run: it needs a person's approval, and nobody could be asked.";
  if (choice === "aborted") return "The call was not run: the run was aborted before anyone answered.";
  return "The call was not run: the user was asked and denied it.";
}
