/** What the bridge's adjustments do to a hook's rules. */
import { fits, type Adjustment, type Says } from "../../../pi-bridge/adjustment.ts";
import { VOICES } from "../../../pi-bridge/hit.ts";
import { blocks, rank, type Level } from "../../../pi-bridge/levels.ts";
import type { SourceRule } from "./rules.ts";

export function isAround(
  { event, handler }: Pick<Adjustment, "event" | "handler">,
  rule: SourceRule,
): boolean {
  return event === rule.event && (handler ?? rule.handler) === rule.handler;
}

export function isCeilingOver(adjustment: Adjustment, rule: SourceRule): boolean {
  return !adjustment.says && isAround(adjustment, rule);
}

/** Whether an adjustment's patterns would catch what a rule says. */
export function catches(adjustment: Adjustment, rule: SourceRule): boolean {
  const { says } = adjustment;
  if (!says || !isAround(adjustment, rule)) return false;
  // A rule is known by its strongest voice; "Blocked by user" may be shared with others.
  const voice = rule.says.ask ? "ask" : VOICES.findLast((each) => rule.says[each]);
  const own = voice ? (rule.says[voice] ?? []) : [];
  return own.some((text) => voice && says[voice]?.some((pattern) => fits(pattern, text)));
}

/** The level at which the bridge holds a rule. */
export function levelUnder(adjustments: Adjustment[], rule: SourceRule): Level {
  const own = adjustments.find((adjustment) => catches(adjustment, rule));
  const ceiling = adjustments.find((adjustment) => isCeilingOver(adjustment, rule));
  return (
    own?.level ?? (ceiling && rank(ceiling.level) < rank(rule.sourceLevel) ? ceiling.level : rule.sourceLevel)
  );
}

/** The rules that can only move with this one, itself included. */
export function groupOf<R extends SourceRule>(rule: SourceRule, rules: R[]): R[] {
  return rules.filter((other) => other.passage === rule.passage && isAround(rule, other));
}

/** The rules that a block of this one keeps from seeing the call. */
export function hiddenBy<R extends SourceRule>(rule: SourceRule, rules: R[]): R[] {
  return rules.filter(
    (other) =>
      isAround(rule, other) && (rule.passage === undefined || rule.followers.includes(other.passage)),
  );
}

/** Whether waiving a rule's verdict, to hold it at `level`, could hide another block: a handler stops at its first. */
export function couldHideBlock(
  rule: SourceRule,
  level: Level,
  rules: SourceRule[],
  levelOf: (rule: SourceRule) => Level,
): boolean {
  const isWaived = blocks(rule.sourceLevel) && rank(level) < rank(rule.sourceLevel);
  return (
    isWaived && hiddenBy(rule, rules).some((other) => blocks(other.sourceLevel) || blocks(levelOf(other)))
  );
}

/** The adjustment that holds a rule, and those that move with it, at a level. */
export function adjustmentFor(rule: SourceRule, level: Level, rules: SourceRule[]): Adjustment {
  const says: Says = {};
  for (const voice of VOICES) {
    const patterns = groupOf(rule, rules).flatMap((member) => member.says[voice] ?? []);
    if (patterns.length > 0) says[voice] = [...new Set(patterns)];
  }
  const adjustment = { rule: rule.name, event: rule.event, says, level };
  // A lowered dialog should pass on its question, and not its "blocked: no UI". Other rules would see the pretence too.
  const isAlone = rules.every((other) => !isAround(rule, other) || other.passage === rule.passage);
  const isLoweredDialog = rule.says.ask !== undefined && !blocks(level) && isAlone;
  const needsUI = isLoweredDialog || (rule.needsUI && rank(level) > rank("notify"));
  // Without an index it still holds when the user adds a handler above, so it has one only where it must.
  const needsIndex =
    needsUI || rules.some((other) => other.handler !== rule.handler && catches(adjustment, other));
  return {
    ...adjustment,
    ...(needsIndex && rule.handlerHolds && { handler: rule.handler }),
    ...(needsUI && { needsUI }),
    ...(rule.speaksOnce && blocks(level) && { speaksOnce: true }),
  };
}

export function ceilingFor(rule: SourceRule, level: Level): Adjustment {
  return { rule: rule.name, event: rule.event, ...(rule.handlerHolds && { handler: rule.handler }), level };
}
