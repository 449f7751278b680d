import type { ExtensionEvent } from "@earendil-works/pi-coding-agent";

export type EventName = ExtensionEvent["type"];

/**
 * Every event in Pi's types, with what a handler can do about it; `null` marks one that can only be observed.
 * The type check fails when Pi adds or drops an event.
 */
export const EVENTS: Readonly<Record<EventName, string | null>> = {
  project_trust: "can grant or refuse trust",
  resources_discover: "can add skills, prompts and themes",
  mcp_servers_change: null,
  session_start: null,
  session_info_changed: null,
  session_before_switch: "can cancel",
  session_before_fork: "can cancel",
  session_before_compact: "can cancel or replace the summary",
  session_compact: null,
  session_compact_failed: null,
  session_before_tree: "can cancel or replace the summary",
  session_tree: null,
  session_shutdown: null,
  input: "can change or handle the input",
  user_bash: "can replace the command's run",
  before_agent_start: "can add a message or change the system prompt",
  agent_start: null,
  agent_end: null,
  agent_before_settle: "can send the agent back",
  agent_settled: null,
  turn_start: null,
  turn_end: "can add entries or continue",
  context: "can change the messages",
  context_with_system: "can change the messages and the system prompt",
  cache_warming_decision: "can override the decision",
  before_provider_headers: "can change the headers",
  before_provider_request: "can replace the request",
  after_provider_response: null,
  provider_stream_event: null,
  message_start: null,
  message_update: null,
  message_end: "can replace the message",
  tool_execution_start: null,
  tool_call: "can block or change the call",
  tool_execution_update: null,
  tool_result: "can change the result",
  tool_execution_end: null,
  ui_prompt_start: null,
  ui_prompt_end: null,
  model_select: null,
  thinking_level_select: null,
};

export function isEventName(name: string): name is EventName {
  return Object.hasOwn(EVENTS, name);
}

/** Whether the event comes once per chunk of a stream, and so is counted and not listed. */
export function isStreaming(name: string): boolean {
  return name === "message_update" || name === "provider_stream_event" || name === "tool_execution_update";
}

const HOUSEKEEPING: ReadonlySet<string> = new Set<EventName>([
  "resources_discover",
  "session_start",
  "session_info_changed",
  "session_shutdown",
  "model_select",
  "thinking_level_select",
]);

/** A plain notice such as "extension loaded" reports on the hook itself, so it is no rule and no hit. */
export function isGreeting(event: string, severity: string | undefined): boolean {
  return (severity ?? "info") === "info" && HOUSEKEEPING.has(event);
}
