import type { AgentBeforeSettleEvent, BoundaryResult } from "@earendil-works/pi-coding-agent";
import type { Commands } from "../commands/commands.ts";
import { LEVEL_OF_VOICE, VOICES, type Saying } from "../hit.ts";
import { firingOf, wordsFor, type Firing, type ToolCall } from "../ladder/firing.ts";
import type { Ruling } from "../ladder/ladder.ts";
import { blocks } from "../levels.ts";
import type { HandlerRecord } from "../protocol.ts";
import type { Candidate } from "../rules/evaluator.ts";
import { RULES_FILE } from "../rules/model.ts";
import type { Shared } from "../shared.ts";
import { clip, messageOf } from "../text.ts";
import { OWN_MESSAGE } from "../trace/runner.ts";
import { FINISH, type RunProgress } from "./progress.ts";
import { settle } from "./settle.ts";

const STOPPED = "The call was not run: the run was stopped while it was being checked.";

/** Settles the declared rules that may hold, and acts on those that do. */
export class Enforcer {
  readonly #shared: Shared;
  readonly #commands: () => Commands;
  readonly #progress: RunProgress;

  constructor(shared: Shared, commands: () => Commands, progress: RunProgress) {
    this.#shared = shared;
    this.#commands = commands;
    this.#progress = progress;
  }

  async onCall(
    candidates: readonly Candidate[],
    call: ToolCall,
    record: HandlerRecord,
  ): Promise<Ruling["block"]> {
    const firings = await this.#settle(candidates, call);
    return firings ? this.#climb(firings, call, record) : { block: true, reason: STOPPED };
  }

  /** An error must not lift a rule that blocks. */
  onUnchecked(error: unknown, call: ToolCall, record: HandlerRecord): Promise<Ruling["block"]> {
    const { rules, holds } = this.#shared.policy.latest;
    const level = holds.length > 0 || rules.some((rule) => blocks(rule.level)) ? "soft-block" : "notify";
    const message = `Hooklens could not check this call against the rules: ${messageOf(error)}`;
    return this.#climb(
      [{ kind: "declared", rule: RULES_FILE, scope: "project", level, message }],
      call,
      record,
    );
  }

  /** Sends the agent back at most once for each prompt. A rule that still holds after that only warns. */
  async onFinish(event: AgentBeforeSettleEvent): Promise<BoundaryResult | undefined> {
    const { policy, hits, terminal } = this.#shared;
    const { evaluator } = policy.latest;
    const journal = this.#progress.journal(evaluator);
    const candidates = journal.sinceEach.flatMap((progress) => evaluator.judgeFinish(() => progress));
    const firings = await this.#settle([...new Map(candidates.map((each) => [each.rule, each])).values()]);
    if (!firings) return undefined;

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

  /** Nothing if the run was stopped meanwhile, since a command that was stopped says nothing about its rule. */
  async #settle(candidates: readonly Candidate[], call?: ToolCall): Promise<Firing[] | undefined> {
    if (!candidates.some(({ open }) => open)) return candidates.map(firingOf);
    const { evaluator } = this.#shared.policy.latest;
    const commands = this.#commands();
    const signal = commands.signal();
    const firings = await settle(
      candidates,
      commands.probes(() => this.#progress.alongside(call, evaluator)),
    );
    return signal.aborted ? undefined : firings;
  }

  async #climb(firings: Firing[], call: ToolCall, record: HandlerRecord): Promise<Ruling["block"]> {
    const { ladder, recorder } = this.#shared;
    const { block, waitedMs } = await ladder().apply(firings, { event: record.event, call });
    const said = firings.length > 0 ? firings.map(sayingOf) : undefined;
    recorder.close(Object.assign(record, { said, waitedMs, blocked: block && true }));
    return block;
  }
}

function sayingOf({ rule, level, message }: Firing): Saying {
  return {
    voice: VOICES.find((voice) => LEVEL_OF_VOICE[voice] === level) ?? "notify",
    text: clip(`${rule}: ${message}`, 300),
  };
}
