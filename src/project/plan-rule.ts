/** Plans that set a rule's level or add a rule. */
import { rulesFile, type Scope } from "../../pi-bridge/layout.ts";
import { type Level, rank } from "../../pi-bridge/levels.ts";
import { planInstall } from "../authoring/bridge.ts";
import { type Change, changeOf, type FileEdit, isEmpty, Refusal } from "../authoring/change.ts";
import type { Draft } from "../authoring/drafts.ts";
import { planHookLevel } from "../authoring/hooks/plan.ts";
import type { HookRule } from "../authoring/hooks/scan.ts";
import { removeMember, setMember } from "../authoring/jsonc.ts";
import { unique } from "../authoring/rule.ts";
import { editRules, storeLevels } from "../authoring/rules-file.ts";
import type { Inventory, ProjectRule } from "./inventory.ts";

export function planLevel(inventory: Inventory, rule: ProjectRule, level: Level): Change {
  const { scope } = rule;
  if (rule.kind !== "hook") return { ...planLevelOfEntry(inventory, rule, level), concerns: { scope } };
  const { file, name } = inventory.hookOf(rule);
  return { ...planLevelOfHook(inventory, rule, level), concerns: { scope, hook: { file, name } } };
}

function planLevelOfEntry(inventory: Inventory, rule: ProjectRule, level: Level): Change {
  const { name, scope } = rule;
  if (!rule.levels.includes(level))
    throw new Refusal(`${name} is an automation, which is either off or on. Its levels are off and notify.`);
  const edits = rule.level === level ? [] : levelEdits(inventory, rule, level);
  const summary =
    rule.level === level
      ? `${name} is already at ${level}.`
      : `Set ${name} from ${rule.level} to ${level} in ${rule.file}.`;
  return level === "off" ? changeOf(summary, edits) : withBridge(inventory, scope, changeOf(summary, edits));
}

function levelEdits(inventory: Inventory, { kind, name, scope }: ProjectRule, level: Level): FileEdit[] {
  if (kind === "declared")
    return [editRules(inventory, scope, (text) => setMember(text, ["rules", name, "level"], level))];
  if (kind === "automation") {
    const path = ["automations", name, "enabled"] as const;
    return [
      editRules(inventory, scope, (text) =>
        level === "off" ? setMember(text, path, false) : removeMember(text, path),
      ),
    ];
  }
  // A project may raise the self guard above the personal level, and would then hold it there.
  const raised =
    scope === "personal" && rank(inventory.fileOf("project")?.settings.selfGuard ?? "off") > rank(level);
  const scopes: Scope[] = raised ? ["project", scope] : [scope];
  return scopes.map((each) => editRules(inventory, each, (text) => setMember(text, ["selfGuard"], level)));
}

function planLevelOfHook(inventory: Inventory, rule: HookRule, level: Level): Change {
  const { name, scope } = rule;
  if (rule.level === level) return changeOf(`${name} is already at ${level}.`);
  const { edits, store, isSourceFirst, alsoMoves, notes } = planHookLevel(
    inventory.hookOf(rule),
    rule,
    level,
  );
  const stored = Object.keys(store).length > 0 ? [storeLevels(inventory, scope, store)] : [];
  const storing = Object.values(store).some(Boolean);
  const rules = rulesFile(inventory.layout, scope);
  const how = [
    ...edits.map(({ file }) => `edited the source in ${file}`),
    ...stored.map(() =>
      storing ? `stored the level in ${rules}` : `removed the stored level from ${rules}`,
    ),
  ];
  const summary = `Set ${name} from ${rule.level} to ${level}: ${how.join(" and ")}.`;
  const change = {
    ...changeOf(summary, isSourceFirst ? [...edits, ...stored] : [...stored, ...edits], notes),
    alsoMoves,
  };
  if (storing) return withBridge(inventory, scope, change);
  if (!inventory.hasBridge()) change.notes.push("With no bridge, a running Pi takes this only at /reload.");
  return change;
}

export function planNewRule(inventory: Inventory, draft: Draft, scope: Scope): Change & { name: string } {
  const name = unique(draft.name, takenNames(inventory, scope));
  const spec = draft.section === "rules" ? withLevel(draft) : draft.spec;
  const edit = editRules(inventory, scope, (text) => setMember(text, [draft.section, name], spec));
  const summary = `Added ${name} to ${edit.file}${draft.section === "rules" ? ", at notify" : ""}.`;
  return { ...withBridge(inventory, scope, changeOf(summary, [edit])), concerns: { scope }, name };
}

/** The default level is written out, so that the reader sees what there is to change. */
function withLevel({ spec: { message, ...conditions } }: Draft & { section: "rules" }): object {
  return { ...conditions, level: "notify", message };
}

export function takenNames(inventory: Inventory, scope: Scope): Set<string> {
  return new Set(inventory.rules().flatMap((rule) => (rule.scope === scope ? rule.name : [])));
}

/** What is in a rules file needs its scope's own bridge: a teammate or CI has no other. */
export function withBridge(inventory: Inventory, scope: Scope, change: Change): Change {
  if (inventory.bridges()[scope]?.damaged === false) return change;
  const install = planInstall(inventory.layout, scope, inventory.shipped);
  if (isEmpty(install)) return change;
  const reload = inventory.hasBridge() ? [] : ["A Pi that is running loads it at /reload."];
  const notes = [...change.notes, install.summary, ...reload];
  return { ...change, edits: [...install.edits, ...change.edits], notes };
}
