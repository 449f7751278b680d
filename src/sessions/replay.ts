import { LEVEL_OF_VOICE, VOICES, type Hit } from "../../pi-bridge/hit.ts";
import { blocks } from "../../pi-bridge/levels.ts";
import { DECLARED_RULES, type EventRecord, type TraceRecord } from "../../pi-bridge/protocol.ts";
import { describeEvent } from "../../pi-bridge/trace/describe.ts";
import type { Ending, Entry, EntryOf, RecordedCall } from "./entries.ts";

/** The events that left an entry of these types. */
const EVENT_OF_ENTRY = new Map([
  ["compaction", "session_compact"],
  ["branch_summary", "session_tree"],
  ["model_change", "model_select"],
  ["thinking_level_change", "thinking_level_select"],
]);

export function promptRecord({ text, at }: EntryOf<"prompt">): EventRecord {
  return described("before_agent_start", { prompt: text }, at);
}

/**
 * Turns a session file's entries back into the records that a bridge would have sent, as far as the file tells.
 * Of the handlers, it knows those that left a hit.
 */
export class Replay {
  /** The calls of the latest reply that have no result yet. */
  readonly #waiting = new Set<string>();
  /** A nested call is recorded after its hits, so a turn's hits are held until their call is known. */
  readonly #hits = new Map<string, Map<string, Hit>>();
  #lastResultAt = 0;

  *recordsOf(entry: Entry): Generator<TraceRecord> {
    const { at } = entry;
    switch (entry.kind) {
      case "prompt":
        return yield promptRecord(entry);
      case "queued":
        return yield { kind: "event", event: "input", at };
      case "shell":
        return yield { kind: "event", event: "user_bash", at };
      case "reply":
        return yield* this.#reply(entry);
      case "result":
        return yield* this.#result(entry);
      case "hit":
        return yield* this.#hit(entry.hit);
      case "other": {
        const event = EVENT_OF_ENTRY.get(entry.type);
        if (event) yield { kind: "event", event, at };
        return;
      }
      default:
        return;
    }
  }

  *#reply({ at, requestedAt = at, calls }: EntryOf<"reply">): Generator<TraceRecord> {
    this.#waiting.clear();
    this.#hits.clear();
    this.#lastResultAt = at;
    yield { kind: "event", event: "turn_start", at: Math.min(requestedAt, at) };
    yield { kind: "event", event: "message_end", at, detail: "assistant" };
    for (const call of calls) {
      this.#waiting.add(call.callId);
      yield startRecord(call, at);
    }
    if (calls.length === 0) yield { kind: "event", event: "turn_end", at };
  }

  *#result(result: EntryOf<"result">): Generator<TraceRecord> {
    const { at, callId, failed, nested } = result;
    // Older sessions have no durations, but a result is written as soon as its call ends.
    const ms = result.ms ?? (failed ? undefined : Math.max(0, at - this.#lastResultAt));
    this.#lastResultAt = at;
    yield* this.#hitsOf(callId, true);
    for (const call of nested) {
      // Pi names a nested call after its caller: "a/1/2" was made by "a/1".
      const parentCallId = call.callId.slice(0, Math.max(0, call.callId.lastIndexOf("/"))) || callId;
      yield { ...startRecord(call, at - (call.ms ?? 0)), parentCallId };
      yield* this.#hitsOf(call.callId, true);
      yield* this.#end(call, at);
    }
    yield* this.#end({ ...result, ms }, at);
    if (this.#waiting.delete(callId) && this.#waiting.size === 0)
      yield { kind: "event", event: "turn_end", at };
  }

  *#end({ callId, tool, failed, ms }: Ending, at: number): Generator<TraceRecord> {
    yield* this.#hitsOf(callId, false);
    yield { kind: "event", event: "tool_execution_end", at, callId, tool, failed, ms };
  }

  *#hit(hit: Hit): Generator<TraceRecord> {
    if (hit.call && this.#waiting.size > 0) {
      const held = this.#hits.get(hit.call.id) ?? new Map<string, Hit>();
      this.#hits.set(hit.call.id, held.set(hit.id, hit));
    } else if (hit.outcome !== "waiting") {
      yield { kind: "event", event: hit.event, at: hit.at };
      yield handlerRecord(hit);
    }
  }

  /** The handlers that spoke before the call ran, or those that spoke after. */
  *#hitsOf(callId: string, before: boolean): Generator<TraceRecord> {
    for (const hit of this.#hits.get(callId)?.values() ?? []) {
      const early = hit.event === "tool_call" || hit.event === "tool_execution_start";
      if (early === before) yield { ...handlerRecord(hit), callId };
    }
  }
}

function startRecord({ callId, tool, input = {} }: RecordedCall, at: number): EventRecord {
  return described("tool_execution_start", { toolCallId: callId, toolName: tool, args: input }, at);
}

/** A copy, because a text cut short would keep all of the original alive. */
function described(event: string, fields: object, at: number): EventRecord {
  return structuredClone(describeEvent(event, fields, at));
}

function handlerRecord({ event, at, hook, level, message, outcome }: Hit): TraceRecord {
  const voice = VOICES.find((each) => LEVEL_OF_VOICE[each] === level) ?? "notify";
  return {
    kind: "handler",
    event,
    hook: hook?.file ?? DECLARED_RULES,
    handler: hook?.handler ?? 0,
    at,
    ms: 0,
    said: hook?.said ?? [{ voice, text: message }],
    // A warning's call may have been blocked by a later handler.
    blocked: outcome === "blocked" && blocks(level),
  };
}
