import type { HandlerRecord } from "../protocol.ts";
import type { Hook } from "./hook.ts";

/** One handler of one hook. */
export interface Site {
  hook: Hook;
  event: string;
  handler: number;
}

/** The fields of Pi's events that matter here. */
export interface HookEvent {
  toolCallId?: string;
  toolName?: string;
  input?: Record<string, unknown>;
  content?: unknown;
  entries?: unknown[];
}

/** The record of a handler that starts `at` this time. */
export function recordOf(
  { hook, event, handler }: Site,
  { toolCallId }: HookEvent,
  at: number,
): HandlerRecord {
  return { kind: "handler", event, callId: toolCallId, hook: hook.file, handler, at, ms: 0 };
}
