/** Plans a change of a hand-written rule's level: in its source where that is safe, and stored otherwise. */
import { readFileSync } from "node:fs";
import type { Adjustment } from "../../../pi-bridge/adjustment.ts";
import { fingerprint } from "../../../pi-bridge/hit.ts";
import { blocks, rank, type Level } from "../../../pi-bridge/levels.ts";
import type { StoredLevelSpec } from "../../../pi-bridge/rules/schema.ts";
import { Refusal, type FileEdit } from "../change.ts";
import { withoutBom } from "./modules.ts";
import { outlineOf } from "./outline.ts";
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

  const { text: after, obstacle } = sourceAt(hook, rule, level, before);
  const rules = after === before ? hook.rules : rulesOf(outlineOf(hook.file, withoutBom(after)), hook.name);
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
  const others = hook.rules.filter(
    (other) => other.name !== rule.name && levels.get(other.name) !== other.level,
  );
  const notes = [
    ...(obstacle && added.length > 0
      ? [`The level is stored because ${obstacle}, so it holds only with the bridge.`]
      : []),
    ...(added.some(({ says }) => !says)
      ? ["A handler stops at its first block, so the lower level covers the whole handler."]
      : []),
    ...others
      .filter((other) => levels.get(other.name) !== level)
      .map(({ name }) => `${name} goes back to ${levels.get(name)}.`),
  ];
  const edits = after === before ? [] : [{ file: hook.file, before, after }];
  return { edits, store, alsoMoves: others.map(({ name }) => name), notes };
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
): { text: string; obstacle?: string } {
  if (hook.packaged) return { text, obstacle: "the hook comes from a package" };
  const bom = text.slice(0, text.length - withoutBom(text).length);
  const outline = outlineOf(hook.file, withoutBom(text));
  const passage = rule.passage === undefined ? undefined : outline.passages[rule.passage];
  if (!passage) return { text, obstacle: "its code cannot be followed" };

  const direct = rewrite(outline, passage, level);
  if ("text" in direct) return { text: bom + direct.text };
  // Raising a warning is exact, while waiving a block can hide others.
  const carriers: Level[] =
    blocks(passage.level) && level === "append-context" ? ["notify", passage.level] : [passage.level];
  const carried = carriers
    .map((carrier) => rewrite(outline, passage, carrier))
    .find((result) => "text" in result);
  return { text: carried ? bom + carried.text : text, obstacle: direct.obstacle };
}

/** The adjustments that hold a rule at a level, changing as little of the others as is safe. */
function holding(rule: SourceRule, level: Level, rules: SourceRule[], others: Adjustment[]): Adjustment[] {
  const isCeiling = (adjustment: Adjustment): boolean => !adjustment.says && isAround(adjustment, rule);
  const ceiling = others.find(isCeiling);
  let kept = others.filter((adjustment) => !isCeiling(adjustment));

  if (couldHideBlock(rule, level, rules, (other) => levelUnder(kept, other)))
    return [...kept, ceilingFor(rule, level)];
  if (ceiling && rank(ceiling.level) >= rank(level)) kept.push(ceiling);
  // One name has one entry. A ceiling that has it goes on under the name of another rule that it holds down.
  kept = kept.flatMap((adjustment) => {
    if (adjustment.rule !== rule.name) return adjustment;
    const heir = rules.find(
      (other) =>
        other !== rule && isAround(adjustment, other) && !kept.some(({ rule: name }) => name === other.name),
    );
    return heir && level !== rule.sourceLevel ? ceilingFor(heir, adjustment.level) : [];
  });
  if (level !== rule.sourceLevel) kept.push(adjustmentFor(rule, level, rules));

  // A rule that now blocks must not sit behind a verdict that an earlier change waived.
  return kept.filter(
    (adjustment) =>
      !rules.some(
        (other) =>
          catches(adjustment, other) &&
          couldHideBlock(other, adjustment.level, rules, (each) => levelUnder(kept, each)),
      ),
  );
}
