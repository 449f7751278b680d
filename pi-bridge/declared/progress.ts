import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { hitIn, type Hit } from "../hit.ts";
import { backwards } from "../ladder/branch.ts";
import type { ToolCall } from "../ladder/firing.ts";
import type { Evaluator, Progress, Written } from "../rules/evaluator.ts";

/**
 * What the agent has done since the user's prompt. It is read from the session's branch, so it follows the branch
 * through compaction, resume and fork with no state of its own to keep in step.
 */
export class PromptProgress {
  readonly #ctx: ExtensionContext;
  /** What each call wrote, as worked out before it ran: a glob means something else afterwards. */
  readonly #written = new Map<string, Written[]>();
  /** The entry before the prompt. With it, a steering message does not count as a new prompt. */
  #start: string | null | undefined;

  constructor(ctx: ExtensionContext) {
    this.#ctx = ctx;
  }

  onPrompt(): void {
    this.#start = this.#ctx.sessionManager.getLeafId();
    this.#written.clear();
  }

  onBranchChange(): void {
    this.#start = undefined;
  }

  onCall(call: ToolCall, evaluator: Evaluator): Written[] {
    const written = this.#written.get(call.id) ?? evaluator.written(call);
    this.#written.set(call.id, written);
    return written;
  }

  hits(): Hit[] {
    return this.#entries().flatMap((entry) => hitIn(entry) ?? []);
  }

  read(evaluator: Evaluator): Progress {
    const progress: Progress = { wrote: [], used: new Set() };
    const inputs = new Map<string, Record<string, unknown>>();
    const blocked = new Set<string>();
    const count = (id: string, tool: string, input: Record<string, unknown> = {}, failed: boolean): void => {
      if (blocked.has(id)) return;
      progress.used.add(tool);
      // A command that fails may have written first. A file tool that fails has not.
      if (failed && (tool === "edit" || tool === "write")) return;
      for (const each of this.onCall({ id, tool, input, cwd: this.#ctx.cwd }, evaluator))
        progress.wrote.push(each);
    };

    for (const entry of this.#entries()) {
      const hit = hitIn(entry);
      if (hit?.call && hit.outcome === "blocked") blocked.add(hit.call.id);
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

  /** Oldest first. */
  #entries(): SessionEntry[] {
    const entries: SessionEntry[] = [];
    for (const entry of backwards(this.#ctx)) {
      const isPrompt = entry.type === "message" && entry.message.role === "user";
      if (this.#start === undefined ? isPrompt : entry.id === this.#start) break;
      entries.push(entry);
    }
    return entries.reverse();
  }
}
