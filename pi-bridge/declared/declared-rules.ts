import type { AgentBeforeSettleEvent, BoundaryResult } from "@earendil-works/pi-coding-agent";
import type { Commands } from "../commands/commands.ts";
import { LEVEL_OF_VOICE, VOICES, type Saying } from "../hit.ts";
import { firingOf, wordsFor, type Firing, type ToolCall } from "../ladder/firing.ts";
import type { Ruling } from "../ladder/ladder.ts";
import { blocks } from "../levels.ts";
import { DECLARED_RULES, type HandlerRecord } from "../protocol.ts";
import type { Candidate } from "../rules/evaluator.ts";
import { RULES_FILE } from "../rules/model.ts";
import type { Rulebook } from "../rules/rulebook.ts";
import { alternatives } from "../rules/schema.ts";
import { clip, messageOf } from "../text.ts";
import { now } from "../trace/recorder.ts";
import { OWN_MESSAGE } from "../trace/runner.ts";
import type { PromptProgress } from "./progress.ts";
import type { Parts } from "../parts.ts";

const FINISH = "agent_before_settle";

/** Holds calls, and the agent's finishing, to the rules in the rules files. */
export class DeclaredRules {
  readonly #parts: Parts;
  readonly #commands: Commands;
  readonly #progress: PromptProgress;
  #lookingBack: { book: Rulebook; needed: boolean } | undefined;

  constructor(parts: Parts, commands: Commands, progress: PromptProgress) {
    this.#parts = parts;
    this.#commands = commands;
    this.#progress = progress;
  }

  /** `user_bash` is the user's own `!command`, which only rules with `includeUser` apply to. */
  async onCall(call: ToolCall, event: "tool_call" | "user_bash"): Promise<Ruling["block"]> {
    const { policy, ladder, recorder } = this.#parts;
    const record: HandlerRecord = {
      kind: "handler",
      event,
      hook: DECLARED_RULES,
      handler: 0,
      at: now(),
      ms: 0,
    };
    const book = policy.current();
    const byAgent = event === "tool_call";
    const firings = byAgent ? book.holds.map(firingOf) : [];
    try {
      const { candidates, unsure } = book.evaluator.judge(call, () => this.#progress.read(book.evaluator));
      if (unsure.length > 0) record.unsure = unsure;
      if (byAgent && this.#looksBack(book)) this.#progress.onCall(call, book.evaluator);
      if (candidates.length > 0)
        firings.push(...(await this.#settle(candidates.filter(({ rule }) => byAgent || rule.includeUser))));
    } catch (error) {
      firings.push(uncheckable(book, error));
    }

    const ruling = firings.length > 0 ? await ladder.apply(firings, { event, call }) : undefined;
    if (byAgent) record.callId = call.id;
    if (ruling)
      Object.assign(record, {
        waitedMs: ruling.waitedMs,
        blocked: ruling.block && true,
        said: firings.map(sayingOf),
      });
    record.ms = now() - record.at;
    recorder.add(record);
    return ruling?.block;
  }

  /** Sends the agent back at most once for each prompt. A rule that still holds after that only warns. */
  async onFinish(event: AgentBeforeSettleEvent): Promise<BoundaryResult | undefined> {
    const { policy, hits, terminal } = this.#parts;
    if (event.outcome !== "completed") return undefined;
    const { evaluator } = policy.current();
    const firings = await this.#settle(evaluator.judgeFinish(() => this.#progress.read(evaluator)));
    if (firings.length === 0) return undefined;

    const earlier = this.#progress.hits().filter((hit) => hit.kind === "declared" && hit.event === FINISH);
    const sentBack = earlier.some(({ level }) => level !== "notify");
    for (const firing of firings) {
      const repeat = earlier.some(({ rule, scope }) => rule === firing.rule && scope === firing.scope);
      if (!repeat) hits.record(firing, { event: FINISH });
      if (!repeat) terminal.warnOf(firing.rule, firing.message);
      else if (firing.level !== "notify")
        terminal.warn(`"${firing.rule}" still holds, and the agent was sent back once already.`);
    }

    const content = sentBack ? "" : wordsFor(firings.filter(({ level }) => level !== "notify"));
    if (!content) return undefined;
    const reminder = { type: "custom_message", customType: OWN_MESSAGE, content, display: false } as const;
    return { entries: [...event.entries, reminder], continue: true };
  }

  /** A rule whose last conditions cannot be checked fires: an error must not lift it. */
  async #settle(candidates: readonly Candidate[]): Promise<Firing[]> {
    const firings: Firing[] = [];
    const probesFor = this.#commands.probes();
    for (const candidate of candidates) {
      const match = !candidate.open
        ? candidate
        : await candidate.open.settle(probesFor(candidate.rule.scope)).catch((error: unknown) => ({
            ...candidate,
            output: `This could not be checked: ${messageOf(error)}`,
          }));
      if (match) firings.push(firingOf(match));
    }
    return firings;
  }

  #looksBack(book: Rulebook): boolean {
    if (this.#lookingBack?.book !== book) {
      const conditions = book.rules.flatMap(({ when, unless }) => [
        ...alternatives(when),
        ...alternatives(unless),
      ]);
      this.#lookingBack = { book, needed: conditions.some(({ wrote }) => wrote !== undefined) };
    }
    return this.#lookingBack.needed;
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
