/** What a change does, or fails to do, beyond what it was planned for. */
import { rulesFile, type Scope } from "../../pi-bridge/layout.ts";
import { SELF_GUARD } from "../../pi-bridge/rules/model.ts";
import { parseRulesFile } from "../../pi-bridge/rules/parse.ts";
import { Rulebook } from "../../pi-bridge/rules/rulebook.ts";
import type { Change } from "../authoring/change.ts";
import type { Inventory } from "./inventory.ts";

/** `scope` is where the changed rule ends up. */
export function withCaveats<C extends Change>(inventory: Inventory, scope: Scope, change: C): C {
  const distrust = inventory.loads(scope)
    ? []
    : ["Pi does not trust this project, so none of its rules run until you use /trust in Pi."];
  return { ...change, notes: [...change.notes, ...distrust, ...selfGuardShift(inventory, change)] };
}

/** The first personal rules file brings a self guard of its own, which a project cannot lower. */
function selfGuardShift(inventory: Inventory, { edits }: Change): string[] {
  const { layout } = inventory;
  const file = rulesFile(layout, "personal");
  const created = edits.find((edit) => edit.file === file && edit.before === undefined)?.after;
  if (!created) return [];
  const next = new Rulebook(layout, [...inventory.files(), parseRulesFile(created, file, "personal")]);
  const [from, to] = [inventory.rulebook(), next].map(
    ({ rules }) => rules.findLast(({ name }) => name === SELF_GUARD)?.level,
  );
  return from === to
    ? []
    : [`${SELF_GUARD} now guards your personal rules too, so it goes from ${from} to ${to}.`];
}
