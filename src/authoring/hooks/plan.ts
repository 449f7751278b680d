/** Plans a change of a hand-written rule's level: in its source where that is safe, and stored otherwise. */
import { readFileSync } from "node:fs";
import type { Adjustment } from "../../../pi-bridge/adjustment.ts";
import { fingerprint } from "../../../pi-bridge/hit.ts";
import { blocks, rank, type Level } from "../../../pi-bridge/levels.ts";
import type { StoredLevelSpec } from "../../../pi-bridge/rules/schema.ts";
import { Refusal, type FileEdit } from "../change.ts";
import { withoutBom } from "./modules.ts";
import { outlineOf, plainOutline, type Outline } from "./outline.ts";
import { rewrite } from "./rewrite.ts";
import { rulesOf, type SourceRule } from "./rules.ts";
import type { Hook, HookRule } from "./scan.ts";
import {
  adjustmentFor,
  catches,
  ceilingFor,
  couldHideBlock,
  groupOf,
  isAround,
  isCeilingOver,
  levelUnder,
} from "./stored.ts";

export interface HookPlan {
  /** Of the hook's source. */
  edits: FileEdit[];
  /** The entries of the rules file's `hooks` to set or remove. `hook` is absolute. */
  store: Record<string, StoredLevelSpec | undefined>;
  alsoMoves: string[];
  notes: string[];
}

export function planHookLevel(hook: Hook, rule: HookRule, level: Level): HookPlan {
  if (!rule.levels.includes(level)) throw new Refusal(whyNot(rule, level));
  if (level === rule.level) return { edits: [], store: {}, alsoMoves: [], notes: [] };
  const before = readFileSync(hook.file, "utf8");
  if (fingerprint(before) !== hook.print)
    throw new Refusal(`${hook.file} has changed since it was read. Try again.`);

  const { outline, obstacle } = sourceAt(hook, rule, level, withoutBom(before));
  const after = outline
    ? before.replace(/^(\uFEFF?).*/s, (_, bom: string) => bom + outline.current.text)
    : before;
  const rules = outline ? rulesOf(outline, hook.name) : hook.rules;
  const moved = rules.find(({ name }) => name === rule.name);
  if (!moved) throw new Refusal(`${rule.name} is no longer in ${hook.file}.`);
  const stale = hook.storedLevels.filter(
    (stored) =>
      stored.says &&
      (stored.name === rule.name || groupOf(rule, hook.rules).some((member) => catches(stored, member))),
  );
  const adjustments = holding(
    moved,
    level,
    rules,
    hook.storedLevels.filter((stored) => !stale.includes(stored)),
  );

  const store: HookPlan["store"] = {};
  for (const stored of hook.storedLevels) if (!adjustments.includes(stored)) store[stored.name] = undefined;
  const added = adjustments.filter(
    (adjustment) => !hook.storedLevels.some((stored) => stored === adjustment),
  );
  for (const { rule: name, ...spec } of added) store[name] = { hook: hook.file, ...spec };

  const levels = new Map(rules.map((each) => [each.name, levelUnder(adjustments, each)]));
  if (levels.get(rule.name) !== level)
    throw new Refusal(
      `${rule.name} cannot be told apart from the other rules in ${hook.file}. Give it a message of its own.`,
    );
  const others = hook.rules.filter(
    (other) => other.name !== rule.name && levels.get(other.name) !== other.level,
  );
  const returning = others.filter(({ name }) => levels.get(name) !== level);
  const notes = [
    ...added.flatMap((adjustment) => notesOn(adjustment, obstacle)),
    ...returning.map(({ name }) => `${name} goes back to ${levels.get(name)}.`),
  ];
  const edits = after === before ? [] : [{ file: hook.file, before, after }];
  return { edits, store, alsoMoves: others.map(({ name }) => name), notes };
}

function notesOn({ says, speaksOnce }: Adjustment, obstacle: string | undefined): string[] {
  return [
    obstacle && `The level is stored because ${obstacle}, so it holds only with the bridge.`,
    !says && "Waiving this block alone could lose another, so the lower level covers the whole handler.",
    speaksOnce &&
      "It blocks each path or command that the hook has spoken about, but none that the hook is silent on.",
  ].filter((note) => typeof note === "string");
}

function whyNot({ name, event, levels }: HookRule, level: Level): string {
  const when = event === "tool_result" ? "after the tool has run" : `on ${event}`;
  const limit = blocks(level) ? "so there is no call that it could block" : `where it cannot be at ${level}`;
  return `${name} fires ${when}, ${limit}. It can be at ${levels.join(", ")}.`;
}

/** The source at the level, or else at the one that best carries it as a stored level, with the reason. */
function sourceAt(
  hook: Hook,
  rule: HookRule,
  level: Level,
  text: string,
): { outline?: Outline | undefined; obstacle?: string } {
  if (hook.packaged) return { obstacle: "the hook comes from a package" };
  const outline = outlineOf(hook.file, text);
  const passage = outline.passages[rule.passage];
  if (!passage) return { obstacle: "its code cannot be followed" };

  const keepsDialog =
    passage.lead.voice === "ask" && level !== passage.level && !dragsOthers(hook, outline, rule, level);
  const direct = keepsDialog
    ? { obstacle: "an edit would discard its own dialog" }
    : rewrite(outline, passage, level);
  if ("passages" in direct) return { outline: direct };
  // Raising a warning is exact, while waiving a block can hide others.
  const carriers: Level[] =
    blocks(passage.level) && level === "append-context" ? ["notify", passage.level] : [passage.level];
  const carried = carriers.map((carrier) => rewrite(outline, passage, carrier));
  return { outline: carried.find((result) => "passages" in result), obstacle: direct.obstacle };
}

/** Whether storing a level for a rule would take other rules along. That alone is reason to edit a dialog away. */
function dragsOthers(hook: Hook, { original }: Outline, { name }: HookRule, level: Level): boolean {
  const rules = rulesOf(plainOutline(original), hook.name);
  const rule = rules.find((each) => each.name === name);
  if (!rule) return false;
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
function holding(rule: SourceRule, level: Level, rules: SourceRule[], others: Adjustment[]): Adjustment[] {
  const kept = others.filter((adjustment) => !isCeilingOver(adjustment, rule));
  if (needsCeiling(rule, level, rules, kept)) {
    const isAbove = (adjustment: Adjustment): boolean =>
      rank(adjustment.level) > rank(level) &&
      rules.some((other) => isAround(rule, other) && catches(adjustment, other));
    return [...kept.filter((adjustment) => !isAbove(adjustment)), ceilingFor(rule, level)];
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
