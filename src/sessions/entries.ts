/** The entries of Pi's documented session format, reduced to what Hooklens reads from them. */
import { hitIn, type Hit } from "../../pi-bridge/hit.ts";
import type { Usage } from "../../pi-bridge/protocol.ts";
import { textOf } from "../../pi-bridge/text.ts";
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
  /** Typed while the agent worked: a steering message or a follow-up. */
  | { kind: "queued" }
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
  /** False for a call that was blocked, invalid or to an unknown tool, as far as the file tells. */
  ran: boolean;
  /** Absent for a call that never ran, and in older sessions. */
  ms: number | undefined;
}

type NestedCall = RecordedCall & Ending;

/** How Pi's shell tool ends the output of a failed command. In older sessions, nothing else shows that it ran. */
const COMMAND_STATUS = /^Command (exited with|timed out|aborted|terminated)/m;

type Fields = Record<string, unknown>;

/**
 * Undefined for a line that is torn, or no entry at all. An entry of an unknown kind is `other`, and a field that
 * is missing or of another type costs only itself.
 */
export function parseEntry(line: string): Entry | undefined {
  let raw: Fields | undefined;
  try {
    raw = fields(JSON.parse(line));
  } catch {
    return undefined;
  }
  if (!raw) return undefined;
  const position: Position = {
    id: text(raw.id),
    parentId: raw.parentId === null ? null : text(raw.parentId),
    at: Date.parse(text(raw.timestamp) ?? "") || 0,
    usage: usageOf(fields(raw.message) ?? raw),
  };
  return Object.assign(position, contentOf(raw) ?? { kind: "other" as const, type: text(raw.type) ?? "" });
}

function contentOf(raw: Fields): Content | undefined {
  const [sessionId, cwd] = [text(raw.id), text(raw.cwd)];
  if (raw.type === "message") return contentOfMessage(fields(raw.message) ?? {});
  if (raw.type === "session_info") return { kind: "name", name: text(raw.name) };
  if (raw.type === "session" && sessionId && cwd)
    return { kind: "header", sessionId, cwd, forked: Boolean(raw.parentSession) };
  const hit = hitIn(raw);
  return isHit(hit) ? { kind: "hit", hit } : undefined;
}

function contentOfMessage(raw: Fields): Content | undefined {
  switch (raw.role) {
    case "system":
      return { kind: "system", message: raw };
    case "user":
      return { kind: "prompt", text: textOf(raw.content), sentAt: number(raw.timestamp) };
    case "assistant": {
      // Pi runs none of the calls in a reply that failed or was aborted.
      const cutShort = raw.stopReason === "error" || raw.stopReason === "aborted";
      const calls = cutShort ? [] : list(raw.content).filter(({ type }) => type === "toolCall");
      return { kind: "reply", requestedAt: number(raw.timestamp), calls: calls.map(callOf), cutShort };
    }
    case "toolResult":
      return {
        kind: "result",
        callId: text(raw.toolCallId) ?? "",
        tool: text(raw.toolName) ?? "",
        failed: raw.isError === true,
        ran: raw.isError !== true || "durationMs" in raw || COMMAND_STATUS.test(textOf(raw.content)),
        ms: number(raw.durationMs),
        nested: list(fields(raw.nestedCalls)?.calls).map(nestedCallOf),
      };
    case "bashExecution":
      return { kind: "shell", command: text(raw.command) ?? "" };
    default:
      return undefined;
  }
}

function callOf(raw: Fields): RecordedCall {
  return { callId: text(raw.id) ?? "", tool: text(raw.name) ?? "", input: fields(raw.arguments) };
}

function nestedCallOf(raw: Fields): NestedCall {
  return { ...callOf(raw), failed: raw.status !== "ok", ran: true, ms: number(raw.durationMs) };
}

function usageOf(raw: Fields): Usage | undefined {
  const usage = fields(raw.usage);
  return (
    usage && {
      input: number(usage.input) ?? 0,
      output: number(usage.output) ?? 0,
      cacheRead: number(usage.cacheRead) ?? 0,
      cacheWrite: number(usage.cacheWrite) ?? 0,
      cost: number(fields(usage.cost)?.total) ?? 0,
    }
  );
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}

function number(value: unknown): number | undefined {
  return typeof value === "number" ? value : undefined;
}

function fields(value: unknown): Fields | undefined {
  return typeof value === "object" && value !== null ? (value as Fields) : undefined;
}

function list(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fields).filter((item) => item !== undefined) : [];
}
