/** Turns Pi's events into records that are small enough to keep and to send. */
import { fingerprint } from "../hit.ts";
import type { EventRecord, Usage } from "../protocol.ts";
import { clip, oneLine } from "../text.ts";

const SUMMARY_LENGTH = 160;
/** How many characters of a call's input are kept for the editor. */
const PREVIEW_LENGTH = 2000;

/** The fields that say something about an event. Any may be absent, and an unknown event may have none. */
interface Described {
  toolCallId?: string;
  parentToolCallId?: string;
  toolName?: string;
  args?: unknown;
  durationMs?: number;
  isError?: boolean;
  prompt?: string;
  reason?: unknown;
  title?: string;
  model?: { id?: string };
  message?: Costed & { role?: string };
  compactionEntry?: Costed;
  summaryEntry?: Costed;
}

interface Costed {
  usage?: Omit<Usage, "cost"> & { cost?: { total: number } };
}

/** The user's raw `input` is never described: it has not been redacted yet. */
export function describeEvent(name: string, event: unknown, at: number): EventRecord {
  const record: EventRecord = { kind: "event", event: name, at };
  if (typeof event !== "object" || event === null) return record;
  const fields: Described = event;
  const { toolCallId, parentToolCallId, toolName, message } = fields;

  if (toolCallId !== undefined) {
    record.callId = toolCallId;
    record.tool = toolName;
    if (parentToolCallId !== undefined) record.parentCallId = parentToolCallId;
    if (name === "tool_execution_start") {
      record.detail = summarise(fields.args);
      record.input = preview(fields.args ?? {}, { left: PREVIEW_LENGTH }) as Record<string, unknown>;
    } else if (name === "tool_execution_end") {
      record.ms = fields.durationMs;
      record.failed = fields.isError;
    }
  } else if (name === "message_start" || name === "message_end") {
    record.detail = message?.role;
  } else {
    const detail = fields.prompt ?? fields.title ?? fields.model?.id ?? fields.reason;
    if (typeof detail === "string") record.detail = oneLine(detail, SUMMARY_LENGTH);
  }

  const usage = (name === "message_end" ? message : (fields.compactionEntry ?? fields.summaryEntry))?.usage;
  if (usage) {
    const { input, output, cacheRead, cacheWrite, cost } = usage;
    record.usage = { input, output, cacheRead, cacheWrite, cost: cost?.total ?? 0 };
  }
  return record;
}

/** What a call acts on, in full: its command, its path, or else its first text. */
export function subjectOf(input: unknown): string {
  if (typeof input !== "object" || input === null) return "";
  const { command, path } = input as Record<string, unknown>;
  return [command, path, ...Object.values(input)].find((value) => typeof value === "string") ?? "";
}

export function summarise(input: unknown): string {
  return oneLine(subjectOf(input), SUMMARY_LENGTH);
}

/** Equal for equal calls, whatever the order of their input's keys. */
export function callPrint(tool: string, input: Record<string, unknown>): number {
  const entries = Object.entries(input).sort(([a], [b]) => (a < b ? -1 : 1));
  return fingerprint(tool + JSON.stringify(entries));
}

/** A copy of `value` within a budget of characters. No text takes more than half, so that a path after it survives. */
function preview(value: unknown, budget: { left: number }): unknown {
  budget.left -= 8;
  if (typeof value === "string") {
    const text = clip(value, Math.max(budget.left >> 1, 1));
    budget.left -= text.length;
    return text;
  }
  if (typeof value !== "object" || value === null) return value;
  const kept: [string, unknown][] = [];
  for (const [key, item] of Object.entries(value)) {
    if (budget.left <= 0) break;
    kept.push([clip(key, SUMMARY_LENGTH), preview(item, budget)]);
  }
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}
