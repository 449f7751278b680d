import type * as Pi from "@earendil-works/pi-coding-agent";
import type { Commands } from "../commands/commands.ts";
import { callOf, type ToolCall } from "../ladder/firing.ts";
import type { Shared } from "../shared.ts";
import { AfterWrite } from "./after-write.ts";
import { redact } from "./redact.ts";
import { Conventions } from "./tell.ts";
import { truncate } from "./truncate.ts";

/** A session's automations, each at its moment in a run. */
export class Automations {
  readonly #shared: Shared;
  readonly #afterWrite: AfterWrite;
  readonly #conventions: Conventions;
  #listening = false;

  constructor(shared: Shared, commands: () => Commands) {
    this.#shared = shared;
    this.#afterWrite = new AfterWrite(shared, commands);
    this.#conventions = new Conventions(shared);
  }

  redact(text: string): string | undefined {
    return redact(text, this.#shared);
  }

  onRunStart(event: Pi.BeforeAgentStartEvent): void {
    this.#afterWrite.forgetOpenCalls();
    this.#conventions.onRun(event);
  }

  onRulesChange(): void {
    this.#conventions.follow();
  }

  onApproved(call: ToolCall): void {
    // Pi does more for every result once anything listens, so the bridge listens only when it may have work.
    if (!this.#listening) this.#shared.pi.on("tool_result", (result) => this.#onResult(result));
    this.#listening = true;
    this.#afterWrite.onCall(call);
  }

  async #onResult(event: Pi.ToolResultEvent): Promise<Pi.ToolResultEventResult | undefined> {
    const call = callOf(event, this.#shared.ctx);
    // A nested call's result goes to the calling tool's code, and not to the model.
    let content = event.parentToolCallId ? event.content : truncate(event.content, call, this.#shared);
    for (const text of await this.#afterWrite.onResult(call, event.isError))
      content = [...content, { type: "text", text }];
    return content === event.content ? undefined : { content, structuredContent: event.structuredContent };
  }
}
