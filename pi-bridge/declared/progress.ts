import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { hitIn, type Hit } from "../hit.ts";
import { backwards } from "../ladder/branch.ts";
import type { ToolCall } from "../ladder/firing.ts";
import type { Evaluator, Progress, Written } from "../rules/evaluator.ts";

/**
 * What the agent has done since the user's prompt. It is read from the session's branch, so it follows the branch
 * through compaction, resume and fork.
 */
export class PromptProgress {
  readonly #ctx: ExtensionContext;
  /** What each call wrote, as worked out before it ran: a glob means something else afterwards. */
  readonly #written = new Map<string, Written[]>();
  /** The calls that were let through. One that was blocked or invalid fails in the same way, but did nothing. */
  readonly #approved = new Set<string>();
  /** The entry before the run's first prompt. */
  #start: string | null | undefined;

  constructor(ctx: ExtensionContext) {
    this.#ctx = ctx;
  }

  onPrompt(): void {
    this.#start = this.#ctx.sessionManager.getLeafId();
    this.#written.clear();
    this.#approved.clear();
  }

  onBranchChange(): void {
    this.#start = undefined;
  }

  onApproved(callId: string): void {
    this.#approved.add(callId);
  }

  writtenBy(call: ToolCall, evaluator: Evaluator): Written[] {
    const written = this.#written.get(call.id) ?? evaluator.written(call);
    this.#written.set(call.id, written);
    return written;
  }

  /** Since the latest prompt. */
  read(evaluator: Evaluator): Progress {
    return this.#progressIn(this.#prompts().at(-1) ?? [], evaluator);
  }

  /** Since each prompt of the run. Pi settles only after the last follow-up, so each is answered for then. */
  readEach(evaluator: Evaluator): Progress[] {
    return this.#prompts().map((_, index, all) => this.#progressIn(all.slice(index).flat(), evaluator));
  }

  /** The hits since the latest prompt. */
  hits(): Hit[] {
    return (
      this.#prompts()
        .at(-1)
        ?.flatMap((entry) => hitIn(entry) ?? []) ?? []
    );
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

  #progressIn(entries: SessionEntry[], evaluator: Evaluator): Progress {
    const progress: Progress = { wrote: [], used: new Set() };
    const inputs = new Map<string, Record<string, unknown>>();
    const count = (id: string, tool: string, input: Record<string, unknown> = {}, failed: boolean): void => {
      if (failed && !this.#approved.has(id)) return;
      progress.used.add(tool);
      // A command that fails may have written first. A file tool that fails has not.
      if (failed && (tool === "edit" || tool === "write")) return;
      for (const file of this.writtenBy({ id, tool, input, cwd: this.#ctx.cwd }, evaluator))
        progress.wrote.push(file);
    };

    for (const entry of entries) {
      if (entry.type !== "message") continue;
      const { message } = entry;
      if (message.role === "assistant") {
        for (const block of message.content)
          if (block.type === "toolCall") inputs.set(block.id, block.arguments);
      } else if (message.role === "toolResult") {
        count(message.toolCallId, message.toolName, inputs.get(message.toolCallId), message.isError);
        for (const call of message.nestedCalls?.calls ?? [])
          count(call.id, call.name, call.arguments, call.status === "error");
      }
    }
    return progress;
  }

  /** The run's entries, split at each follow-up. A steering message comes while the agent is at work, and splits nothing. */
  #prompts(): SessionEntry[][] {
    const entries: SessionEntry[] = [];
    for (const entry of backwards(this.#ctx)) {
      if (this.#start === undefined ? roleOf(entry) === "user" : entry.id === this.#start) break;
      entries.push(entry);
    }
    const prompts: SessionEntry[][] = [[]];
    let finished = false;
    for (const entry of entries.reverse()) {
      const role = roleOf(entry);
      if (finished && role === "user") prompts.push([]);
      if (role && role !== "system") finished = role === "assistant";
      prompts.at(-1)?.push(entry);
    }
    return prompts;
  }
}

function roleOf(entry: SessionEntry): string | undefined {
  return entry.type === "message" ? entry.message.role : undefined;
}
