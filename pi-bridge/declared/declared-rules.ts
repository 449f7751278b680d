import type { AgentBeforeSettleEvent, BoundaryResult } from "@earendil-works/pi-coding-agent";
import type { Commands } from "../commands/commands.ts";
import type { ToolCall } from "../ladder/firing.ts";
import type { Ruling } from "../ladder/ladder.ts";
import { lazy } from "../lazy.ts";
import { DECLARED_RULES, type HandlerRecord } from "../protocol.ts";
import { alternatives } from "../rules/model.ts";
import type { Shared } from "../shared.ts";
import { Enforcer } from "./enforcer.ts";
import type { RunProgress } from "./progress.ts";

/** Holds calls, and the agent's finishing, to the rules in the rules files. */
export class DeclaredRules {
  readonly #shared: Shared;
  readonly #progress: RunProgress;
  readonly #enforcer: () => Enforcer;

  constructor(shared: Shared, commands: () => Commands, progress: RunProgress) {
    this.#shared = shared;
    this.#progress = progress;
    this.#enforcer = lazy(() => new Enforcer(shared, commands, progress));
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
    try {
      const { candidates, unsure } = book.evaluator.judge(
        call,
        () => this.#progress.journal(book.evaluator).progress,
      );
      if (unsure.length > 0) record.unsure = unsure;
      const applying = byAgent
        ? book.holds.concat(candidates)
        : candidates.filter(({ rule }) => rule.includeUser);
      if (applying.length > 0) return this.#enforcer().onCall(applying, call, record);
    } catch (error) {
      return this.#enforcer().onUnchecked(error, call, record);
    }
    recorder.close(record);
    return undefined;
  }

  onFinish(event: AgentBeforeSettleEvent): Promise<BoundaryResult | undefined> | undefined {
    if (event.outcome !== "completed") return undefined;
    const { rules } = this.#shared.policy.current();
    const hasAny = rules.some(({ when }) => alternatives(when).some(({ finishes }) => finishes));
    return hasAny ? this.#enforcer().onFinish(event) : undefined;
  }
}
