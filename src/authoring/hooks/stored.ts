/** What the bridge's adjustments do to a hook's rules. */
import { fits, type Adjustment, type Says } from "../../../pi-bridge/adjustment.ts";
import { LEVEL_OF_VOICE, VOICES, type Voice } from "../../../pi-bridge/hit.ts";
import { blocks, rank, type Level } from "../../../pi-bridge/levels.ts";
import { UNSEEN, type SourceRule } from "./rules.ts";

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

export function ceilingFor(rule: SourceRule, level: Level): Adjustment {
  return { rule: rule.name, event: rule.event, ...(rule.handlerHolds && { handler: rule.handler }), level };
}
