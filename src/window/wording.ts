/** How levels, hits and records are put into words, the same in every view. */
import type { Answer, Hit } from "../../pi-bridge/hit.ts";
import type { Level } from "../../pi-bridge/levels.ts";
import { alternatives } from "../../pi-bridge/rules/model.ts";
import { plural } from "../../pi-bridge/text.ts";
import type { ProjectRule } from "../project/inventory.ts";
import type { Session } from "../sessions/session.ts";
import type { RuleRecord } from "./record.ts";

const EFFECTS: Readonly<Record<Level, string>> = {
  off: "The call runs, and nobody is told.",
  notify: "The call runs, and you get a warning.",
  "append-context": "The call runs, you get a warning, and the model gets the message.",
  "soft-block": "The call waits until you allow or deny it.",
  "hard-block": "The call is refused, and the model gets the message.",
};

const ANSWERS: Readonly<Record<Answer["choice"], string>> = {
  once: "Allowed once",
  session: "Allowed for the session",
  denied: "Denied",
  "timed-out": "Blocked, as nobody answered",
  nobody: "Blocked, with nobody to ask",
  aborted: "Cancelled",
};

export function effectOf(rule: ProjectRule, level: Level): string {
  const onFinish =
    rule.kind === "declared" && alternatives(rule.declared.when).every(({ finishes }) => finishes);
  if (!onFinish) return EFFECTS[level];
  if (level === "off") return "The agent finishes, and nobody is told.";
  return level === "notify"
    ? "The agent finishes, and you get a warning."
    : "The agent is sent back once, with the message.";
}

/** What became of the call, unless it simply ran. */
export function verdictOf({ outcome, answer }: Hit): string | undefined {
  if (outcome === "waiting") return "Waiting for an answer";
  if (answer) return ANSWERS[answer.choice];
  return outcome === "blocked" ? "Blocked" : undefined;
}

/** The verdict, with who gave it and where. */
export function accountOf(hit: Hit): string | undefined {
  const { by, user } = hit.answer ?? {};
  const where = by === "agent" ? "by the agent's repeating the call" : by && `in the ${by}`;
  return [verdictOf(hit), user && `by ${user}`, where].filter(Boolean).join(" ") || undefined;
}

export function headlineOf(hit: Hit): string {
  const verdict = verdictOf(hit);
  return verdict ? `${verdict}: ${hit.message}` : hit.message;
}

export function subjectOf({ call, event }: Hit): string {
  return call ? `${call.tool} ${call.summary}` : event;
}

export function standingOf({ link, activeAt, forked }: Session): string {
  return dotted(link ? "live" : ago(activeAt), forked && "fork");
}

export function ago(at: number, now = Date.now()): string {
  const minutes = Math.floor((now - at) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${plural(Math.floor(minutes / (24 * 60)), "day")} ago`;
}

export function hitCount({ hits, last }: RuleRecord): string {
  return last === undefined ? "no hits" : `${plural(hits, "hit")}, ${ago(last)}`;
}

export function fullRecord({ hits, overrides, retries }: RuleRecord): string {
  return `${plural(hits, "hit")}, ${plural(overrides, "override")}, ${retries} ${retries === 1 ? "retry" : "retries"}`;
}

/** Joins the parts that there are. */
export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
