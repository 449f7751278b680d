/** What the bridge's adjustments do to a hook's rules. */
import { type Adjustment, fits, type Says } from "../../../pi-bridge/adjustment.ts";
import { LEVEL_OF_VOICE, type Voice, VOICES } from "../../../pi-bridge/hit.ts";
import { blocks, type Level, rank } from "../../../pi-bridge/levels.ts";
import { type SourceRule, UNSEEN } from "./reading/rules.ts";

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
  const voice = leadingVoice(rule);
  return rule.says[voice]?.some((text) => says[voice]?.some((pattern) => fits(pattern, text))) ?? false;
}

/** The voice that a rule is known by. What it says in the others only goes with that. */
function leadingVoice({ sourceLevel, says }: SourceRule): Voice {
  return says.ask ? "ask" : (VOICES.find((voice) => LEVEL_OF_VOICE[voice] === sourceLevel) ?? "notify");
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
    (other) => isAround(rule, other) && (rule.passage === UNSEEN || rule.followers.includes(other.passage)),
  );
}

/** Whether another rule says one of these too, as several dialogs may all say "Blocked by user". */
function isShared(pattern: string, voice: Voice, rule: SourceRule, rules: SourceRule[]): boolean {
  return rules.some(
    (other) =>
      isAround(rule, other) &&
      other.passage !== rule.passage &&
      other.says[voice]?.some((text) => fits(pattern, text)),
  );
}

export function sharesWords(
  rule: SourceRule,
  rules: SourceRule[],
  voices: readonly Voice[] = VOICES,
): boolean {
  return voices.some((voice) => rule.says[voice]?.some((pattern) => isShared(pattern, voice, rule, rules)));
}

/**
 * Whether waiving a rule's verdict, to hold it at `level`, could lose another rule's block: one that would have come
 * later, since a handler stops at its first, or one that is given in the same words.
 */
export function couldHideBlock(
  rule: SourceRule,
  level: Level,
  rules: SourceRule[],
  levelOf: (rule: SourceRule) => Level,
): boolean {
  if (!rule.says.block || level === "hard-block" || level === rule.sourceLevel) return false;
  const canBlock = (other: SourceRule): boolean => other.says.block !== undefined || blocks(levelOf(other));
  return hiddenBy(rule, rules).some(canBlock) || sharesWords(rule, rules, ["block"]);
}

/** The adjustment that holds a rule, and those that move with it, at a level. */
export function adjustmentFor(rule: SourceRule, level: Level, rules: SourceRule[]): Adjustment {
  const says: Says = {};
  for (const voice of VOICES) {
    const patterns = [...new Set(groupOf(rule, rules).flatMap((member) => member.says[voice] ?? []))];
    const own = patterns.filter(
      (pattern) => voice === leadingVoice(rule) || !isShared(pattern, voice, rule, rules),
    );
    if (own.length > 0) says[voice] = own;
  }

  // A lowered dialog should pass on its question, and not its "blocked: no UI". Other rules would see the pretence too.
  const isAlone = rules.every((other) => !isAround(rule, other) || other.passage === rule.passage);
  const isLoweredDialog = rule.says.ask !== undefined && !blocks(level) && isAlone;
  const needsUI = isLoweredDialog || (rule.needsUI && rank(level) > rank("notify"));
  // Without an index it still holds when the user adds a handler above, so it has one only where there are others.
  const needsIndex = rules.some(({ event, handler }) => event === rule.event && handler !== rule.handler);
  return {
    rule: rule.name,
    event: rule.event,
    ...(needsIndex && rule.handlerHolds && { handler: rule.handler }),
    says,
    level,
    ...(needsUI && { needsUI }),
    ...(rule.speaksOnce && blocks(level) && { speaksOnce: true }),
  };
}

/** Whether storing a level for a rule would take others along, beside those that always move with it. */
export function dragsOthers(rule: SourceRule, level: Level, rules: SourceRule[]): boolean {
  const own = adjustmentFor(rule, level, rules);
  return (
    needsCeiling(rule, level, rules, []) ||
    rules.some((other) => other.passage !== rule.passage && catches(own, other))
  );
}

/** Whether holding a rule at a level, and with it any that speaks in the same words, could lose another's block. */
function needsCeiling(rule: SourceRule, level: Level, rules: SourceRule[], others: Adjustment[]): boolean {
  const own = adjustmentFor(rule, level, rules);
  return rules.some(
    (each) =>
      (each === rule || catches(own, each)) &&
      couldHideBlock(each, level, rules, (other) => levelUnder(others, other)),
  );
}

/** The adjustments that hold a rule at a level, changing as little of the others as is safe. */
export function holding(
  rule: SourceRule,
  level: Level,
  rules: SourceRule[],
  others: Adjustment[],
): Adjustment[] {
  const kept = others.filter((adjustment) => !isCeilingOver(adjustment, rule) && !catches(adjustment, rule));
  if (needsCeiling(rule, level, rules, kept)) {
    const isAbove = (adjustment: Adjustment): boolean =>
      rank(adjustment.level) > rank(level) &&
      rules.some((other) => isAround(rule, other) && catches(adjustment, other));
    const place = { event: rule.event, ...(rule.handlerHolds && { handler: rule.handler }) };
    return [...kept.filter((adjustment) => !isAbove(adjustment)), { rule: rule.name, ...place, level }];
  }

  // A ceiling stays while the rule is below it, and goes with the rule that it was stored for.
  const ceiling = others.find((adjustment) => isCeilingOver(adjustment, rule));
  if (ceiling && ceiling.rule !== rule.name && rank(level) <= rank(ceiling.level)) kept.push(ceiling);
  if (levelUnder(kept, rule) !== level) kept.push(adjustmentFor(rule, level, rules));

  // A rule that now blocks must not sit behind a verdict that an earlier change waived.
  const hides = (adjustment: Adjustment, other: SourceRule): boolean =>
    catches(adjustment, other) &&
    couldHideBlock(other, adjustment.level, rules, (each) => levelUnder(kept, each));
  return kept.filter((adjustment) => !rules.some((other) => hides(adjustment, other)));
}
