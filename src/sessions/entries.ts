/** The entries of Pi's documented session format, reduced to what Hooklens reads from them. */
import * as v from "valibot";
import { hitIn, type Hit } from "../../pi-bridge/hit.ts";
import type { Usage } from "../../pi-bridge/protocol.ts";
import type { SystemMessage } from "../../pi-bridge/trace/loadout.ts";
import { isHit } from "./shapes.ts";

export type Entry = Position & Content;

interface Position {
  /** Entries of the first format version have no ids, and follow one another. */
  id: string | undefined;
  parentId: string | null | undefined;
  /** Milliseconds since the epoch. */
  at: number;
  usage: Usage | undefined;
}

type Content =
  | { kind: "header"; sessionId: string; cwd: string; forked: boolean }
  | { kind: "name"; name: string | undefined }
  | { kind: "system"; message: SystemMessage }
  | { kind: "prompt"; text: string; sentAt: number | undefined }
  | { kind: "steering" }
  | { kind: "reply"; requestedAt: number | undefined; calls: RecordedCall[]; cutShort: boolean }
  | ({ kind: "result"; nested: NestedCall[] } & Ending)
  | { kind: "shell"; command: string }
  | { kind: "hit"; hit: Hit }
  | { kind: "other"; type: string };

export type EntryOf<K extends Entry["kind"]> = Extract<Entry, { kind: K }>;

export interface RecordedCall {
  callId: string;
  tool: string;
  /** Pi leaves out the input of a large nested call. */
  input: Record<string, unknown> | undefined;
}

export interface Ending {
  callId: string;
  tool: string;
  failed: boolean;
  /** Absent for a call that never ran, and in older sessions. */
  ms: number | undefined;
}

export type NestedCall = RecordedCall & Ending;

/** A field that is missing or of another type costs only itself. */
function lenient<T extends v.GenericSchema>(
  schema: T,
): v.GenericSchema<unknown, v.InferOutput<T> | undefined> {
  return v.fallback(v.optional(schema), undefined);
}

/** The items that fit, so that an unknown block costs only itself. */
function those<T>(item: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T[]> {
  const fitting = v.pipe(
    v.array(lenient(item)),
    v.transform((items) => items.filter((each) => each !== undefined)),
  );
  return v.fallback(fitting, () => []);
}

const text = v.string();
const amount = v.fallback(v.number(), 0);
const input = lenient(
  v.custom<Record<string, unknown>>((value) => typeof value === "object" && value !== null),
);
const duration = lenient(v.number());

const usage = lenient(
  v.object({
    input: amount,
    output: amount,
    cacheRead: amount,
    cacheWrite: amount,
    cost: v.fallback(v.object({ total: amount }), { total: 0 }),
  }),
);

const nestedCall = v.object({ id: text, name: text, arguments: input, status: text, durationMs: duration });

const message = v.variant("role", [
  v.object({
    role: v.literal("system"),
    content: lenient(v.unknown()),
    sections: lenient(v.record(text, v.nullable(text))),
    toolsAdded: those(v.looseObject({ name: text })),
    toolsRemoved: those(v.object({ name: text })),
  }),
  v.object({
    role: v.literal("user"),
    content: v.union([text, those(v.object({ text }))]),
    timestamp: lenient(v.number()),
  }),
  v.object({
    role: v.literal("assistant"),
    content: those(v.object({ type: v.literal("toolCall"), id: text, name: text, arguments: input })),
    stopReason: lenient(text),
    timestamp: lenient(v.number()),
    usage,
  }),
  v.object({
    role: v.literal("toolResult"),
    toolCallId: text,
    toolName: v.fallback(text, ""),
    isError: lenient(v.boolean()),
    durationMs: duration,
    nestedCalls: lenient(v.object({ calls: those(nestedCall) })),
    usage,
  }),
  v.object({ role: v.literal("bashExecution"), command: text }),
]);

const entry = v.object({
  type: text,
  id: lenient(text),
  parentId: lenient(v.nullable(text)),
  timestamp: lenient(text),
  message: lenient(message),
  usage,
  cwd: lenient(text),
  parentSession: lenient(text),
  name: lenient(text),
  customType: lenient(text),
  data: lenient(v.unknown()),
});

/** Undefined for a line that is torn, or no entry at all. An entry of an unknown kind is `other`. */
export function parseEntry(line: string): Entry | undefined {
  let raw: v.InferOutput<typeof entry>;
  try {
    raw = v.parse(entry, JSON.parse(line));
  } catch {
    return undefined;
  }
  const spent =
    raw.message?.role === "assistant" || raw.message?.role === "toolResult" ? raw.message.usage : raw.usage;
  const position: Position = {
    id: raw.id,
    parentId: raw.parentId,
    at: Date.parse(raw.timestamp ?? "") || 0,
    usage: spent && { ...spent, cost: spent.cost.total },
  };
  return Object.assign(position, contentOf(raw));
}

function contentOf(raw: v.InferOutput<typeof entry>): Content {
  const { type, id, cwd } = raw;
  if (type === "message" && raw.message) return contentOfMessage(raw.message);
  if (type === "session_info") return { kind: "name", name: raw.name };
  if (type === "session" && id !== undefined && cwd !== undefined)
    return { kind: "header", sessionId: id, cwd, forked: raw.parentSession !== undefined };
  const hit = hitIn(raw);
  return isHit(hit) ? { kind: "hit", hit } : { kind: "other", type };
}

function contentOfMessage(raw: v.InferOutput<typeof message>): Content {
  switch (raw.role) {
    case "system":
      return { kind: "system", message: raw };
    case "user": {
      const { content } = raw;
      return {
        kind: "prompt",
        sentAt: raw.timestamp,
        text: typeof content === "string" ? content : content.map((block) => block.text).join(" "),
      };
    }
    case "assistant": {
      // Pi runs none of the calls in a reply that failed or was aborted.
      const cutShort = raw.stopReason === "error" || raw.stopReason === "aborted";
      return {
        kind: "reply",
        requestedAt: raw.timestamp,
        calls: cutShort ? [] : raw.content.map(callOf),
        cutShort,
      };
    }
    case "toolResult": {
      const nested = (raw.nestedCalls?.calls ?? []).map((call) => ({
        ...callOf(call),
        failed: call.status !== "ok",
        ms: call.durationMs,
      }));
      const { toolCallId: callId, toolName: tool, isError: failed = false, durationMs: ms } = raw;
      return { kind: "result", callId, tool, failed, ms, nested };
    }
    case "bashExecution":
      return { kind: "shell", command: raw.command };
  }
}

function callOf(raw: { id: string; name: string; arguments: RecordedCall["input"] }): RecordedCall {
  return { callId: raw.id, tool: raw.name, input: raw.arguments };
}
