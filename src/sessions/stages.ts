/** What a record means for the course of a run. */
import { hookName } from "../../pi-bridge/layout.ts";
import { DECLARED_RULES, type HandlerRecord } from "../../pi-bridge/protocol.ts";

export function startsRun(event: string): boolean {
  return event === "before_agent_start" || event === "agent_start" || event === "turn_start";
}

/** A run that an extension starts has no `input`, and a client that joins late may first see a turn. */
export function opensPrompt(event: string): boolean {
  return event === "input" || startsRun(event);
}

export function boundsSession(event: string): boolean {
  return event === "session_start" || event === "session_shutdown";
}

/** Pi refuses a call whose `tool_call` handler throws, just as if it had blocked. */
export function stopsCall({ event, blocked, threw }: HandlerRecord): boolean {
  return event === "tool_call" && (blocked === true || threw !== undefined);
}

/** A handler's own time, apart from any that it spent waiting for a person. */
export function workMs({ ms, waitedMs = 0 }: HandlerRecord): number {
  return Math.max(0, ms - waitedMs);
}

/** What to call the `hook` of a handler's record. */
export function nameOfHook(hook: string): string {
  return hook === DECLARED_RULES ? "declared rules" : hookName(hook);
}
