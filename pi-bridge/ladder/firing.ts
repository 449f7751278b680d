import type { ExtensionContext, ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { Hit } from "../hit.ts";
import type { Call } from "../rules/call.ts";
import type { Match } from "../rules/evaluator.ts";

/** A rule of any kind has fired, and the ladder has yet to act on it. */
export interface Firing extends Pick<Hit, "kind" | "rule" | "scope" | "level" | "message" | "why" | "hook"> {
  /** The files it concerns. Left out, they are the call's own. */
  files?: readonly string[];
  /** More for the model than the message says, such as the end of a failed command's output. */
  detail?: string | undefined;
  override?: "human" | "agent" | undefined;
  abort?: boolean | undefined;
}

export interface ToolCall extends Call {
  id: string;
}

/** What a rule fired on. */
export interface Occasion {
  event: string;
  call?: ToolCall | undefined;
}

export function callOf(
  { toolCallId, toolName, input }: ToolCallEvent | ToolResultEvent,
  { cwd }: ExtensionContext,
): ToolCall {
  return { id: toolCallId, tool: toolName, input, cwd };
}

export function firingOf({ rule, why, files, output }: Match): Firing {
  const { name, scope, level, message, override, abort } = rule;
  return { kind: "declared", rule: name, scope, level, message, why, files, detail: output, override, abort };
}

/** What the model is told of some rules. Each message stands once. */
export function wordsFor(firings: readonly Firing[]): string {
  const texts = firings.map(({ message, detail }) => (detail ? `${message}\n\n${detail}` : message));
  return [...new Set(texts)].join("\n\n");
}
