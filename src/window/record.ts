import type { Hit } from "../../pi-bridge/hit.ts";
import { blocks, rank, type Level } from "../../pi-bridge/levels.ts";
import type { Rule } from "../authoring/rule.ts";

/** How a rule has fared. */
export interface RuleRecord {
  hits: number;
  /** When it last fired. */
  last: number | undefined;
  /** Soft blocks that were let through. */
  overrides: number;
  /** Blocked calls that the agent made again unchanged. */
  retries: number;
  /** Advice for the user. Nothing acts on it. */
  suggestion: Suggestion | undefined;
}

interface Suggestion {
  level: Level;
  /** One sentence, with the counts that it rests on. */
  reason: string;
}

type Rungs = Pick<Rule, "level" | "levels">;

/** The same call counts as a retry when it comes this soon after a block. */
const RETRY_MS = 10 * 60_000;
/** A suggestion rests on the latest hits at the rule's present level, at most this many. */
const RECENT_HITS = 20;
const STEP_DOWN = { answers: 5, overriddenShare: 0.8 };
const STEP_UP = { hits: 10 };

/** `fired` holds the rule's own hits, newest first. The counts that take all of them are made only when asked for. */
export function recordOf(rule: Rungs & Pick<Rule, "kind">, fired: readonly { hit: Hit }[]): RuleRecord {
  const recent = fired.slice(0, RECENT_HITS).map(({ hit }) => hit);
  const moved = recent.findIndex(({ level }) => level !== rule.level);
  return {
    hits: fired.length,
    last: recent[0]?.at,
    get overrides() {
      return fired.filter(({ hit }) => isOverride(hit)).length;
    },
    get retries() {
      return countRetries(fired.map(({ hit }) => hit).reverse());
    },
    suggestion:
      rule.kind === "automation" ? undefined : suggest(rule, moved < 0 ? recent : recent.slice(0, moved)),
  };
}

export function levelAbove({ level, levels }: Rungs): Level | undefined {
  return levels.find((other) => rank(other) > rank(level));
}

export function levelBelow({ level, levels }: Rungs): Level | undefined {
  return levels.findLast((other) => rank(other) < rank(level));
}

function isOverride({ answer }: Hit): boolean {
  return answer?.choice === "once" || answer?.choice === "session";
}

function countRetries(oldestFirst: readonly Hit[]): number {
  const blockedAt = new Map<number, number>();
  let retries = 0;
  for (const { call, at, outcome, level } of oldestFirst) {
    if (!call) continue;
    if (at - (blockedAt.get(call.print) ?? -Infinity) <= RETRY_MS) retries++;
    if (outcome === "blocked" && blocks(level)) blockedAt.set(call.print, at);
    else blockedAt.delete(call.print);
  }
  return retries;
}

function suggest(rule: Rungs, recent: readonly Hit[]): Suggestion | undefined {
  const step = (level: Level | undefined, reason: string): Suggestion | undefined =>
    level && { level, reason };
  if (rule.level !== "soft-block") {
    if (recent.length < STEP_UP.hits) return undefined;
    return step(levelAbove(rule), `It keeps firing: at least ${recent.length} hits at this level.`);
  }
  // A time-out, or a run with nobody to ask, says nothing of what people want.
  const overridden = recent.filter(isOverride).length;
  const denied = recent.filter(({ answer }) => answer?.choice === "denied").length;
  const answers = overridden + denied;
  if (answers >= STEP_DOWN.answers && overridden >= answers * STEP_DOWN.overriddenShare)
    return step(
      levelBelow(rule),
      `It was overridden ${overridden} of the last ${answers} times that it was answered.`,
    );
  if (denied >= STEP_UP.hits && overridden === 0)
    return step(levelAbove(rule), `It was denied all of the last ${denied} times that it was answered.`);
  return undefined;
}
