/** How a running session gets from the text that it loaded to the text on disk. */
import type { Adjustment } from "../../../pi-bridge/adjustment.ts";
import { fingerprint } from "../../../pi-bridge/hit.ts";
import { blocks, type Level, rank } from "../../../pi-bridge/levels.ts";
import type { LiveEdit } from "../../../pi-bridge/protocol.ts";
import type { HookFile } from "../discovery/discover.ts";
import { withoutBom } from "../files.ts";
import { asItRuns, levelsOf, type Outline, tryOutline } from "./reading/outline.ts";
import { isStateless } from "./reading/reach.ts";
import { rulesOf, type SourceRule } from "./reading/rules.ts";
import { rewrite } from "./rewriting/rewrite.ts";
import {
  adjustmentFor,
  catches,
  couldHideBlock,
  groupOf,
  hiddenBy,
  isAround,
  sharesWords,
} from "./stored.ts";

/** Nothing where the texts differ by more than levels, which takes a reload. */
export function reconcile(
  hook: HookFile & { name: string },
  loaded: string,
  current: string,
  mayRefresh = true,
): LiveEdit | undefined {
  const [before, after] = [loaded, current].map((text) => tryOutline(hook.file, withoutBom(text)));
  if (!before || !after || !differOnlyInLevels(before, after)) return undefined;

  const { name } = hook;
  const rules = rulesOf(before, name);
  const wanted = new Map(rulesOf(after, name).map((rule) => [rule.name, rule.sourceLevel]));
  const levelOf = (rule: SourceRule): Level => wanted.get(rule.name) ?? rule.sourceLevel;
  const edit: LiveEdit = {
    hook: hook.file,
    print: fingerprint(current),
    adjustments: [],
    refresh: [],
    pending: [],
  };
  for (const [index, handler] of after.handlers.entries()) {
    const place = { event: handler.event, handler: handler.index };
    const moved = rules.filter(
      (rule) =>
        isAround(place, rule) && levelOf(rule) !== rule.sourceLevel && groupOf(rule, rules)[0] === rule,
    );
    const stand = moved.map((rule) => ({ rule, ...standIn(rule, rules, levelOf) }));
    if (mayRefresh && stand.some(({ isExact }) => !isExact) && canRefresh(after, index)) {
      edit.refresh.push(place);
      continue;
    }
    for (const { rule, adjustment, isInForce } of stand) {
      if (adjustment) edit.adjustments.push(adjustment);
      if (!isInForce) edit.pending.push(...groupOf(rule, rules).map((member) => member.name));
    }
  }
  return edit;
}

/** Judged by the code as it now runs, since a flag whose latch has gone is no longer state. */
function canRefresh(outline: Outline, index: number): boolean {
  const { tracer, handlers } = asItRuns(outline);
  const handler = handlers[index];
  return handler !== undefined && isStateless(tracer, handler);
}

interface StandIn {
  /** Left out where none is safe. */
  adjustment?: Adjustment;
  /** The rule itself acts at its new level on every call. */
  isInForce: boolean;
  /** And every other rule acts as it will after a reload. */
  isExact: boolean;
}

function standIn(rule: SourceRule, rules: SourceRule[], levelOf: (rule: SourceRule) => Level): StandIn {
  const level = levelOf(rule);
  const none = { isInForce: false, isExact: false };
  // The bridge can refuse a call, but only the hook knows how to refuse anything else.
  if (blocks(level) && rule.event !== "tool_call") return none;
  if (rule.sourceLevel === "off" || couldHideBlock(rule, level, rules, levelOf)) return none;

  const adjustment = adjustmentFor(rule, level, rules);
  const isRaised = rank(level) > rank(rule.sourceLevel);
  if (rules.some((other) => catches(adjustment, other) && levelOf(other) !== level)) return none;
  const isInForce = !(rule.speaksOnce && isRaised);
  const hidesOthers = blocks(rule.sourceLevel) && !isRaised && hiddenBy(rule, rules).length > 0;
  return {
    adjustment,
    isInForce,
    isExact: isInForce && !hidesOthers && !rule.needsUI && !sharesWords(rule, rules),
  };
}

/** With each rule that moved written afresh at one level, the texts must be the same. */
function differOnlyInLevels(before: Outline, after: Outline): boolean {
  if (before.passages.length !== after.passages.length) return false;

  const [from, to] = [levelsOf(before), levelsOf(after)];
  const common = before.passages.flatMap(({ level }, index) =>
    from[index] === to[index] ? [] : { index, level },
  );
  const levelled = (start: Outline): string => {
    let outline = start;
    for (const { index, level } of common) {
      const passage = outline.passages[index];
      const result = passage && rewrite(outline, passage, level);
      if (result && "passages" in result) outline = result;
    }
    return outline.current.text;
  };
  return levelled(before) === levelled(after);
}
