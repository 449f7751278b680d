import type { AgentBeforeSettleEvent, BoundaryResult } from "@earendil-works/pi-coding-agent";
import type { Commands } from "../commands/commands.ts";
import { LEVEL_OF_VOICE, VOICES, type Saying } from "../hit.ts";
import { firingOf, wordsFor, type Firing, type ToolCall } from "../ladder/firing.ts";
import type { Ruling } from "../ladder/ladder.ts";
import { blocks } from "../levels.ts";
import type { Shared } from "../shared.ts";
import { DECLARED_RULES, type HandlerRecord } from "../protocol.ts";
import type { Candidate } from "../rules/evaluator.ts";
import { alternatives, RULES_FILE } from "../rules/model.ts";
import type { Rulebook } from "../rules/rulebook.ts";
import { clip, messageOf } from "../text.ts";
import { OWN_MESSAGE } from "../trace/runner.ts";
import { FINISH, type RunProgress } from "./progress.ts";
import { settle } from "./settle.ts";

/** A command that was stopped says nothing about its rule, so there is no hit, and the call must not run either. */
const STOPPED = {
  block: true,
  reason: "The call was not run: the run was stopped while it was being checked.",
};

/** Holds calls, and the agent's finishing, to the rules in the rules files. */
export class DeclaredRules {
  readonly #shared: Shared;
  readonly #commands: Commands;
  readonly #progress: RunProgress;

  constructor(shared: Shared, commands: Commands, progress: RunProgress) {
    this.#shared = shared;
    this.#commands = commands;
    this.#progress = progress;
  }

  /**
   * `user_bash` is the user's own `!command`, which only rules with `includeUser` apply to. Most calls concern no rule,
   * and for those there is nothing to wait for.
   */
  onCall(call: ToolCall, event: "tool_call" | "user_bash"): Promise<Ruling["block"]> | undefined {
    const { policy, recorder } = this.#shared;
    const byAgent = event === "tool_call";
    const record: HandlerRecord = {
      kind: "handler",
      event,
      hook: DECLARED_RULES,
      handler: 0,
      at: recorder.now(),
      ms: 0,
      callId: byAgent ? call.id : undefined,
    };
    const book = byAgent ? policy.forEvent : policy.current();
    const climb = (fired: Firing[]): Promise<Ruling["block"]> =>
      this.#climb(byAgent ? [...book.holds.map(firingOf), ...fired] : fired, call, record);
    const fail = (error: unknown): Promise<Ruling["block"]> => climb([uncheckable(book, error)]);
    try {
      const { candidates, unsure } = book.evaluator.judge(
        call,
        () => this.#progress.journal(book.evaluator).progress,
      );
      if (unsure.length > 0) record.unsure = unsure;
      const applying = byAgent ? candidates : candidates.filter(({ rule }) => rule.includeUser);
      if (applying.length > 0) {
        const signal = applying.some(({ open }) => open) ? this.#commands.signal() : undefined;
        return this.#settle(applying, call).then((fired) => (signal?.aborted ? STOPPED : climb(fired)), fail);
      }
      return book.holds.length > 0 ? climb([]) : this.#close(record);
    } catch (error) {
      return fail(error);
    }
  }

  /** Sends the agent back at most once for each prompt. A rule that still holds after that only warns. */
  async onFinish(event: AgentBeforeSettleEvent): Promise<BoundaryResult | undefined> {
    const { policy, hits, terminal } = this.#shared;
    if (event.outcome !== "completed") return undefined;
    const { evaluator, rules } = policy.current();
    if (!rules.some(({ when }) => alternatives(when).some(({ finishes }) => finishes))) return undefined;
    const journal = this.#progress.journal(evaluator);
    const candidates = journal.sinceEach.flatMap((progress) => evaluator.judgeFinish(() => progress));
    const signal = this.#commands.signal();
    const firings = await this.#settle([...new Map(candidates.map((each) => [each.rule, each])).values()]);
    if (firings.length === 0 || signal.aborted) return undefined;

    const earlier = journal.finishHits;
    const sentBack = earlier.some(({ level }) => level !== "notify");
    for (const firing of firings) {
      const repeat = earlier.some(({ rule, scope }) => rule === firing.rule && scope === firing.scope);
      if (!repeat) {
        earlier.push(firing);
        hits.record(firing, { event: FINISH });
        terminal.warnOf(firing.rule, firing.message);
      } else if (firing.level !== "notify") {
        terminal.warn(`"${firing.rule}" still holds, and the agent was sent back once already.`);
      }
    }

    const content = sentBack ? "" : wordsFor(firings.filter(({ level }) => level !== "notify"));
    if (!content) return undefined;
    const reminder = { type: "custom_message", customType: OWN_MESSAGE, content, display: false } as const;
    return { entries: [...event.entries, reminder], continue: true };
  }

  #settle(candidates: readonly Candidate[], call?: ToolCall): Promise<Firing[]> {
    const { evaluator } = this.#shared.policy.latest;
    return settle(
      candidates,
      this.#commands.probes(() => this.#progress.alongside(call, evaluator)),
    );
  }

  async #climb(firings: Firing[], call: ToolCall, record: HandlerRecord): Promise<Ruling["block"]> {
    if (firings.length === 0) return this.#close(record);
    const { block, waitedMs } = await this.#shared.ladder().apply(firings, { event: record.event, call });
    this.#close(Object.assign(record, { said: firings.map(sayingOf), waitedMs, blocked: block && true }));
    return block;
  }

  #close(record: HandlerRecord): undefined {
    const { recorder } = this.#shared;
    record.ms = recorder.now() - record.at;
    recorder.add(record);
  }
}

function uncheckable({ rules }: Rulebook, error: unknown): Firing {
  const level = rules.some((rule) => blocks(rule.level)) ? "soft-block" : "notify";
  const message = `Hooklens could not check this call against the rules: ${messageOf(error)}`;
  return { kind: "declared", rule: RULES_FILE, scope: "project", level, message };
}

function sayingOf({ rule, level, message }: Firing): Saying {
  return {
    voice: VOICES.find((voice) => LEVEL_OF_VOICE[voice] === level) ?? "notify",
    text: clip(`${rule}: ${message}`, 300),
  };
}
