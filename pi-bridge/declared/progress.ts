import type { ExtensionContext, InputEvent, SessionEntry } from "@earendil-works/pi-coding-agent";
import { hitIn } from "../hit.ts";
import { backwards } from "../ladder/branch.ts";
import type { ToolCall } from "../ladder/firing.ts";
import type { EventRecord } from "../protocol.ts";
import type { Evaluator } from "../rules/evaluator.ts";
import type { Written } from "../rules/progress.ts";
import type { Rulebook } from "../rules/rulebook.ts";
import type { Shared } from "../shared.ts";
import type { Terminal } from "../terminal.ts";
import { Journal } from "./journal.ts";

export const FINISH = "agent_before_settle";

/**
 * Keeps the journal of the run that is under way, for as long as a rule looks back. One that is missing, as after a
 * resume, a fork or a change to the rules, is made again from the session's branch.
 */
export class RunProgress {
  readonly #ctx: ExtensionContext;
  readonly #terminal: Terminal;
  #journal: Journal | undefined;
  /** The entry before the run's first prompt. */
  #start: string | null | undefined;
  /** Whether each queued message carries the prompt on, as a hook's or a steering one does, in the order of delivery. */
  #queued: boolean[] = [];

  constructor({ ctx, terminal }: Shared) {
    this.#ctx = ctx;
    this.#terminal = terminal;
  }

  journal(evaluator: Evaluator): Journal {
    return (this.#journal ??= this.#replay(evaluator));
  }

  onPrompt(): void {
    this.#start = this.#ctx.sessionManager.getLeafId();
    this.#journal = new Journal();
    this.#queued = [];
  }

  onBranchChange(): void {
    this.#start = this.#journal = undefined;
  }

  onInput({ streamingBehavior, source }: InputEvent): void {
    this.#forgetWithdrawn();
    if (streamingBehavior === "steer") this.#queued.unshift(true);
    else if (streamingBehavior) this.#queued.push(source === "extension");
  }

  onApproved(call: ToolCall, { looksBack, evaluator }: Rulebook): void {
    if (looksBack) this.journal(evaluator).begin(call.id, call.tool, evaluator.written(call, true));
    else this.#journal = undefined;
  }

  onSubagentCall(tool: string, wrote: readonly Written[]): void {
    this.#journal?.ran(tool, wrote);
  }

  onEvent({ event, callId, failed = false, detail: role }: EventRecord): void {
    const done = event === "tool_execution_end" && callId && this.#journal?.end(callId, failed);
    if (done) this.#terminal.parent?.onSubagentCall(done.tool, done.wrote);
    if (event !== "message_end" || !role) return;
    const carriesOn = role === "user" && this.#queued.shift();
    this.#journal?.onMessage(role, carriesOn);
    this.#forgetWithdrawn();
  }

  /** What the other calls of the model's latest reply write, if they have yet to end. Pi judges all before it runs any. */
  alongside(call: ToolCall | undefined, evaluator: Evaluator): Written[] {
    const ended = new Set([call?.id]);
    for (const entry of backwards(this.#ctx)) {
      if (entry.type !== "message") continue;
      const { message } = entry;
      if (message.role === "toolResult") ended.add(message.toolCallId);
      if (message.role !== "assistant") continue;
      return message.content
        .flatMap((block) => (block.type === "toolCall" && !ended.has(block.id) ? block : []))
        .flatMap(({ name, arguments: input }) =>
          evaluator.written({ tool: name, input, cwd: this.#ctx.cwd }),
        );
    }
    return [];
  }

  /** The user may take a queued message back, and a hook may swallow one. */
  #forgetWithdrawn(): void {
    if (this.#queued.length > 0 && !this.#ctx.hasPendingMessages()) this.#queued = [];
  }

  /** The branch does not say whether a call that failed ever ran, so only the others count. */
  #replay(evaluator: Evaluator): Journal {
    const journal = new Journal();
    const inputs = new Map<string, Record<string, unknown>>();
    const ran = (tool: string, input: Record<string, unknown> = {}): boolean =>
      journal.ran(tool, evaluator.written({ tool, input, cwd: this.#ctx.cwd }));

    for (const entry of this.#entriesOfRun()) {
      const hit = hitIn(entry);
      if (hit?.kind === "declared" && hit.event === FINISH) journal.finishHits.push(hit);
      if (entry.type !== "message") continue;
      const { message } = entry;
      journal.onMessage(message.role);
      if (message.role === "assistant") {
        for (const block of message.content)
          if (block.type === "toolCall") inputs.set(block.id, block.arguments);
      } else if (message.role === "toolResult") {
        if (!message.isError) ran(message.toolName, inputs.get(message.toolCallId));
        for (const call of message.nestedCalls?.calls ?? [])
          if (call.status !== "error") ran(call.name, call.arguments);
      }
    }
    return journal;
  }

  /** Where the run's start is not known, it is the user's latest message that did not come in the middle of work. */
  #entriesOfRun(): SessionEntry[] {
    const entries: SessionEntry[] = [];
    let laterRole: string | undefined;
    for (const entry of backwards(this.#ctx)) {
      const role = entry.type === "message" ? entry.message.role : undefined;
      if (this.#start === undefined ? laterRole === "user" && role === "assistant" : entry.id === this.#start)
        break;
      if (role === "user" || role === "assistant" || role === "toolResult") laterRole = role;
      entries.push(entry);
    }
    return entries.reverse();
  }
}
