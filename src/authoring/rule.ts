import type { Scope } from "../../pi-bridge/layout.ts";
import type { Level } from "../../pi-bridge/levels.ts";

/** A rule of any kind, as the views and the CLI show it. */
export interface Rule {
  /** Unique within a scope, and unchanged by a change of level. */
  name: string;
  /** `invalid` stands for an entry or a hook that is too faulty to be read as a rule. */
  kind: "declared" | "hook" | "automation" | "built-in" | "invalid";
  scope: Scope;
  /** An automation is at `notify` while it is enabled. */
  level: Level;
  /** The levels that it can take. A rule that fires after the tool has run cannot block, for one. */
  levels: Level[];
  message: string;
  file: string;
  /** From 1. */
  line: number;
}

/** Takes a name, with a number after it if it is taken already. */
export function unique(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted}-${count}`;
  taken.add(name);
  return name;
}
