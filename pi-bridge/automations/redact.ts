import { runInNewContext } from "node:vm";
import { alternatives, type Entry } from "../rules/model.ts";
import { actionOf, enabled } from "./automation.ts";
import type { Shared } from "../shared.ts";

const PLACEHOLDER = "[redacted]";
/** A pattern can backtrack without end, and only a script's time limit can stop it. */
const TIME_LIMIT_MS = 2000;

/** The user's input without its secrets, or nothing if it must be held back. */
export function redact(input: string, { policy, hits, terminal }: Shared): string | undefined {
  let text = input;
  // A project's pattern must not break up a secret before a personal one has seen it.
  for (const automation of enabled(policy.latest, "redact").sort(personalFirst)) {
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
      return undefined;
    }
    if (count === 0) continue;
    const action = actionOf(
      automation,
      `Removed ${count} ${count === 1 ? "match" : "matches"} from the input.`,
    );
    hits.record(action, { event: "input" });
    terminal.warnOf(action.rule, action.message);
  }
  return text;
}

function personalFirst(a: Entry, b: Entry): number {
  return Number(b.scope === "personal") - Number(a.scope === "personal");
}
