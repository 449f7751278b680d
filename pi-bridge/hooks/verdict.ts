import type { Saying } from "../hit.ts";
import { textOf } from "../text.ts";

/** What a handler says by what it returns. */
export interface Verdict extends Saying {
  /** What it would have returned had it not said this. */
  unsaid: unknown;
}

interface Result {
  block?: unknown;
  reason?: unknown;
  cancel?: unknown;
  action?: unknown;
  result?: unknown;
  content?: unknown;
  message?: { content?: unknown };
  entries?: { type?: string; content?: unknown }[];
}

/**
 * `before` is the tool result's content, or the boundary's entries, as the handler was given them. A handler that takes
 * the user's input for itself may only be serving it, so that is a block only if it `hasObjected` with a warning or a dialog.
 */
export function verdictIn(
  event: string,
  returned: unknown,
  before: unknown,
  hasObjected = false,
): Verdict | undefined {
  if (typeof returned !== "object" || returned === null) return undefined;
  const result: Result = returned;
  const tell = (text: string, unsaid: unknown): Verdict | undefined =>
    text ? { voice: "tell", text, unsaid } : undefined;

  switch (event) {
    case "tool_call":
      return result.block ? { voice: "block", text: textOf(result.reason), unsaid: undefined } : undefined;
    case "input":
    case "user_bash":
      return hasObjected && (result.action === "handled" || result.result)
        ? { voice: "block", text: "", unsaid: undefined }
        : undefined;
    case "tool_result":
      return tell(addedText(textOf(before), textOf(result.content)), { ...result, content: before });
    case "before_agent_start":
      return tell(textOf(result.message?.content), { ...result, message: undefined });
    case "turn_end":
    case "agent_before_settle": {
      const known = Array.isArray(before) ? before : [];
      const added = Array.isArray(result.entries)
        ? result.entries.filter((entry) => !known.includes(entry))
        : [];
      const messages = added.filter((entry) => entry?.type === "custom_message");
      return tell(messages.map(({ content }) => textOf(content)).join("\n"), undefined);
    }
    default:
      return event.startsWith("session_before_") && result.cancel
        ? { voice: "block", text: "", unsaid: undefined }
        : undefined;
  }
}

/** The text put before or after a result. Any other change is a rewrite, and not a reminder. */
function addedText(before: string, after: string): string {
  if (after.startsWith(before)) return after.slice(before.length).trim();
  return after.endsWith(before) ? after.slice(0, -before.length).trim() : "";
}
