/** The commands that move a rule along the ladder. */
import type { Level } from "../../pi-bridge/levels.ts";
import { setContext } from "../views/context-keys.ts";
import { CODICONS } from "../views/levels.ts";
import { canHardBlock, running, type Target } from "../views/target.ts";
import type { ListedRule } from "../window/projects.ts";
import { levelAbove, levelBelow } from "../window/record.ts";
import { plain } from "../window/text.ts";
import { dotted, effectOf } from "../window/wording.ts";
import type { Context } from "./context.ts";
import { pick, pickRule } from "./pick.ts";

export async function setLevel(context: Context, target: Target): Promise<void> {
  const listed = await pickRule(context, target, "set the level of", ({ kind }) => kind !== "automation");
  await move(context, listed, target.level ?? (await pickLevel(context, listed)));
}

export async function hardBlock(context: Context, target: Target): Promise<void> {
  await move(context, await pickRule(context, target, "escalate", canHardBlock), "hard-block");
}

export async function raise(context: Context, target: Target): Promise<void> {
  const listed = await pickRule(context, target, "raise");
  await move(context, listed, levelAbove(listed.rule) ?? listed.rule.level);
}

export async function lower(context: Context, target: Target): Promise<void> {
  const listed = await pickRule(context, target, "lower");
  await move(context, listed, levelBelow(listed.rule) ?? listed.rule.level);
}

/** A rule comes back on at the level that it had, so a wall that was switched off for a minute is a wall again. */
export async function toggleRule(context: Context, target: Target): Promise<void> {
  const listed = await pickRule(context, target, "switch on or off");
  const { key, rule } = listed;
  if (rule.level !== "off") return move(context, listed, "off");
  const known = [
    context.memory.get<Level | undefined>(`level ${key}`, undefined),
    rule.kind === "hook" && rule.sourceLevel,
  ];
  const earlier = known.find(
    (level): level is Level => !!level && level !== "off" && rule.levels.includes(level),
  );
  await move(
    context,
    listed,
    earlier ?? (rule.kind === "automation" ? "notify" : await pickLevel(context, listed)),
  );
}

export async function undo({ changes }: Context): Promise<void> {
  await changes.undo();
}

async function move(
  { changes, memory }: Context,
  { key, project, rule }: ListedRule,
  level: Level,
): Promise<void> {
  const offer = {
    Backtest: rule.kind === "declared" && level !== "off" && running("backtest", { ruleKey: key }),
  };
  await changes.make(
    project,
    () => project.planLevel(rule, level),
    () => offer,
  );
  if (level === "off" && rule.level !== "off") memory.update(`level ${key}`, rule.level);
  await setContext("movedRule", true);
}

function pickLevel({ hits }: Context, listed: ListedRule): Promise<Level> {
  const { rule } = listed;
  const { suggestion } = hits.recordOf(listed);
  const limit = rule.levels.includes("hard-block") ? "" : ". It fires too late to block a call";
  return pick(`Level for ${plain(rule.name, 60)}${limit}`, rule.levels, (level) => ({
    label: `$(${CODICONS[level]}) ${level}`,
    description: dotted(
      level === rule.level && "current",
      level === suggestion?.level && `suggested: ${suggestion.reason}`,
    ),
    detail: effectOf(rule, level),
    picked: level === rule.level,
  }));
}
