/** Moving a rule between the project and the user's personal rules. */
import { basename, join, relative } from "node:path";
import { extensionsDir, rulesFile, type Scope } from "../../pi-bridge/layout.ts";
import type { StoredLevel } from "../../pi-bridge/rules/model.ts";
import type { StoredLevelSpec } from "../../pi-bridge/rules/schema.ts";
import { type Change, changeOf, type Move, Refusal } from "../authoring/change.ts";
import { realPath } from "../authoring/files.ts";
import type { Hook } from "../authoring/hooks/scan.ts";
import { cutMember, pasteMember } from "../authoring/jsonc.ts";
import { strandedImport } from "../authoring/stranded.ts";
import { editRules, storeLevels } from "../authoring/rules-file.ts";
import { liesIn, pathWithin } from "../sessions/workspace.ts";
import type { Inventory, ProjectRule } from "./inventory.ts";
import { takenNames, withBridge } from "./plan-rule.ts";

const REACH: Record<Scope, string> = {
  personal: "It now holds in all your projects, and no longer for your teammates.",
  project: "It now holds for everyone in this project, and no longer in your other projects.",
};

export function planMove(inventory: Inventory, rule: ProjectRule, to: Scope): Change {
  if (rule.kind === "built-in") throw new Refusal(`${rule.name} is built in, and holds in both scopes.`);
  if (rule.scope === to) return changeOf(`${rule.name} is already a ${to} rule.`);
  const change =
    rule.kind === "hook" ? moveHook(inventory, inventory.hookOf(rule), to) : moveEntry(inventory, rule, to);
  return {
    ...change,
    alsoMoves: change.alsoMoves.filter((name) => name !== rule.name),
    notes: [REACH[to], ...change.notes],
    concerns: { scope: "personal" },
  };
}

/** The rule is written at its new place before it is taken from the old, so that it holds throughout. */
function moveEntry(inventory: Inventory, { kind, name, scope }: ProjectRule, to: Scope): Change {
  const { layout } = inventory;
  refuseTaken(inventory, [name], to);
  const section = kind === "declared" ? "rules" : "automations";
  let member = "";
  const leaving = editRules(inventory, scope, (text) => {
    const cut = cutMember(text, [section, name]);
    if (!cut)
      throw new Refusal(`${rulesFile(layout, scope)} has "${section}" twice. Join the two and try again.`);
    member = cut.member;
    return cut.rest;
  });
  const arriving = editRules(inventory, to, (text) => pasteMember(text, [section], member));
  return withBridge(inventory, to, changeOf(`Moved ${name} to ${arriving.file}.`, [arriving, leaving]));
}

function moveHook(inventory: Inventory, hook: Hook, scope: Scope): Change {
  const { layout } = inventory;
  const from = homeOf(inventory, hook);
  const to = join(realPath(extensionsDir(layout, scope)), basename(from));
  const moving = inventory.hooks().filter(({ file }) => liesIn(from, file));
  const names = moving.flatMap(({ rules }) => rules.map(({ name }) => name));
  refuseTaken(inventory, names, scope);
  refuseEntangled(inventory, { from, to }, moving);

  const change = { ...changeOf(`Moved ${from} to ${to}.`), move: { from, to }, alsoMoves: names };
  const stored = inventory.fileOf(hook.scope)?.storedLevels.filter((each) => liesIn(from, each.hook)) ?? [];
  if (stored.length === 0) return change;
  const moved = stored.map((each) => [each.name, specOf(each, join(to, relative(from, each.hook)))] as const);
  const edits = [
    storeLevels(inventory, scope, Object.fromEntries(moved)),
    storeLevels(inventory, hook.scope, Object.fromEntries(stored.map(({ name }) => [name, undefined]))),
  ];
  return withBridge(inventory, scope, { ...change, edits });
}

/** The file or folder, directly in the extensions folder, that is the hook. */
function homeOf({ layout }: Inventory, { name, file, scope, packaged }: Hook): string {
  const extensions = realPath(extensionsDir(layout, scope));
  if (packaged)
    throw new Refusal(`${name} comes from a package. Move it with \`pi remove\` and \`pi install\`.`);
  const [home] = pathWithin(extensions, file)?.split("/") ?? [];
  if (!home)
    throw new Refusal(
      `${name} is loaded from ${file} by a link, a setting or -e, and only a hook in ${extensions} can be moved.`,
    );
  return join(extensions, home);
}

function refuseTaken(inventory: Inventory, names: string[], scope: Scope): void {
  const taken = takenNames(inventory, scope);
  const clash = names.find((name) => taken.has(name));
  if (clash) throw new Refusal(`There is already a ${scope} rule named ${clash}, so nothing was moved.`);
}

/** An import that no longer resolves stops Pi from starting, and for a personal hook it does so in every project. */
function refuseEntangled(inventory: Inventory, move: Move, moving: Hook[]): void {
  const staying = inventory.hooks().filter((hook) => !moving.includes(hook));
  const user = staying.find(({ files }) => files.some((file) => liesIn(move.from, file)));
  if (user) throw new Refusal(`${user.file} imports from ${move.from}, so nothing was moved.`);
  for (const hook of moving) {
    const lost = strandedImport(hook.file, move);
    if (lost)
      throw new Refusal(
        `${lost.file} imports "${lost.specifier}", which would be left behind, so nothing was moved.`,
      );
  }
}

function specOf(stored: StoredLevel, hook: string): StoredLevelSpec {
  const { name: _name, scope: _scope, file: _file, line: _line, rule: _rule, ...spec } = stored;
  return { ...spec, hook };
}
