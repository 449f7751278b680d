/** Plans a change of a hand-written rule's level: in its source where that is safe, and stored otherwise. */
import { readFileSync } from "node:fs";
import type { Adjustment } from "../../../pi-bridge/adjustment.ts";
import { fingerprint } from "../../../pi-bridge/hit.ts";
import { blocks, type Level, rank } from "../../../pi-bridge/levels.ts";
import type { StoredLevelSpec } from "../../../pi-bridge/rules/schema.ts";
import { Conflict, type FileEdit, Refusal } from "../change.ts";
import { withoutBom } from "../files.ts";
import { type Outline, outlineOf, plainOutline } from "./reading/outline.ts";
import type { Passage } from "./reading/passages.ts";
import { rulesOf } from "./reading/rules.ts";
import { rewrite } from "./rewriting/rewrite.ts";
import type { Hook, HookRule } from "./scan.ts";
import { catches, dragsOthers, groupOf, holding, levelUnder } from "./stored.ts";

interface HookPlan {
  /** Of the hook's source. */
  edits: FileEdit[];
  /** The entries of the rules file's `hooks` to set or remove. `hook` is absolute. */
  store: Record<string, StoredLevelSpec | undefined>;
  /** A kill between the two files leaves the rule at its source's level, so the source is to be the stricter for longer. */
  isSourceFirst: boolean;
  alsoMoves: string[];
  notes: string[];
}

export function planHookLevel(hook: Hook, rule: HookRule, level: Level): HookPlan {
  if (!rule.levels.includes(level)) throw new Refusal(whyNot(rule, level));
  if (level === rule.level) return { edits: [], store: {}, isSourceFirst: false, alsoMoves: [], notes: [] };
  const before = readFileSync(hook.file, "utf8");
  if (fingerprint(before) !== hook.print)
    throw new Conflict(`${hook.file} has changed since it was read. Try again.`);

  const { outline, obstacle } = sourceAt(hook, rule, level, withoutBom(before));
  const after = outline
    ? before.replace(/^(\uFEFF?).*/s, (_, bom: string) => bom + outline.current.text)
    : before;
  const rules = outline ? rulesOf(outline, hook.name) : hook.rules;
  const moved = rules.find(({ name }) => name === rule.name);
  const adjustments = moved ? holding(moved, level, rules, storedForOthers(hook, rule)) : [];

  const levels = new Map(rules.map((each) => [each.name, levelUnder(adjustments, each)]));
  if (levels.get(rule.name) !== level)
    throw new Refusal(
      `${rule.name} cannot be told apart from the other rules in ${hook.file}. Give it a message of its own.`,
    );
  const others = hook.rules.filter(
    (other) => other.name !== rule.name && levels.get(other.name) !== other.level,
  );
  const returning = others.filter(({ name }) => levels.get(name) !== level);

  const added = adjustments.filter(
    (adjustment) => !hook.storedLevels.some((stored) => stored === adjustment),
  );
  const store: HookPlan["store"] = {};
  for (const stored of hook.storedLevels) if (!adjustments.includes(stored)) store[stored.name] = undefined;
  for (const { rule: name, ...spec } of added) store[name] = { hook: hook.file, ...spec };
  return {
    edits: after === before ? [] : [{ file: hook.file, before, after }],
    store,
    isSourceFirst: rank(moved?.sourceLevel ?? level) > rank(rule.sourceLevel),
    alsoMoves: others.map(({ name }) => name),
    notes: [
      ...added.flatMap((adjustment) => notesOn(adjustment, obstacle)),
      ...returning.map(({ name }) => `${name} goes back to ${levels.get(name)}.`),
    ],
  };
}

/** The hook's stored levels, less those that held this rule. */
function storedForOthers({ storedLevels, rules }: Hook, rule: HookRule): Adjustment[] {
  const group = groupOf(rule, rules);
  return storedLevels.filter(
    (stored) =>
      !stored.says || (stored.name !== rule.name && !group.some((member) => catches(stored, member))),
  );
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

  const direct = keepsDialog(outline, passage, level)
    ? { obstacle: "an edit would discard its own dialog" }
    : rewrite(outline, passage, level);
  if ("passages" in direct) return { outline: direct };
  // Raising a warning is exact, while waiving a block can hide others.
  const carriers: Level[] =
    blocks(passage.level) && level === "append-context" ? ["notify", passage.level] : [passage.level];
  const carried = carriers.map((carrier) => rewrite(outline, passage, carrier));
  return { outline: carried.find((result) => "passages" in result), obstacle: direct.obstacle };
}

/** An author's dialog stays in the source, unless that would move other rules. */
function keepsDialog({ original }: Outline, { index, lead, level: own }: Passage, level: Level): boolean {
  if (lead.voice !== "ask" || level === own) return false;
  const rules = rulesOf(plainOutline(original), "");
  return !rules.some((rule) => rule.passage === index && dragsOthers(rule, level, rules));
}
