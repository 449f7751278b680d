import type { Firing } from "../ladder/firing.ts";
import type { Automation } from "../rules/model.ts";
import type { Rulebook } from "../rules/rulebook.ts";

type Kind = "run" | "truncate" | "redact" | "tell";
export type AutomationOf<K extends Kind> = Extract<Automation, Record<K, unknown>>;

export function enabled<K extends Kind>({ automations }: Rulebook, kind: K): AutomationOf<K>[] {
  return automations.filter((each): each is AutomationOf<K> => kind in each && each.enabled !== false);
}

/** An automation has acted, as `message` says. */
export function actionOf({ name, scope }: Automation, message: string): Firing {
  return { kind: "automation", rule: name, scope, level: "notify", message };
}
