import { runInNewContext } from "node:vm";
import type { InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent";
import { alternatives } from "../rules/model.ts";
import { actionOf, enabled } from "./automation.ts";
import type { Parts } from "../parts.ts";

const PLACEHOLDER = "[redacted]";
/** A pattern can backtrack without end, and only a script's time limit can stop it. */
const TIME_LIMIT_MS = 2000;

/** Takes secrets out of the user's input before any hook, the model, the session file or the editor sees it. */
export function redact(event: InputEvent, { policy, hits, terminal }: Parts): InputEventResult | undefined {
  let { text } = event;
  for (const automation of enabled(policy.current(), "redact")) {
    let count = 0;
    const replace = (): void => {
      for (const source of alternatives(automation.redact)) {
        text = text.replace(new RegExp(source, "g"), (match) => match && (count++, PLACEHOLDER));
      }
    };
    try {
      runInNewContext("replace()", { replace }, { timeout: TIME_LIMIT_MS });
    } catch {
      terminal.warnOf(
        automation.name,
        "Your input was not sent: the pattern took too long to check it. Simplify the pattern.",
      );
      return { action: "handled" };
    }
    if (count === 0) continue;
    const action = actionOf(
      automation,
      `Removed ${count} ${count === 1 ? "match" : "matches"} from the input.`,
    );
    hits.record(action, { event: "input" });
    terminal.warnOf(action.rule, action.message);
  }
  return text === event.text ? undefined : { action: "transform", text };
}
