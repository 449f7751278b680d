import type { Adjustment } from "../adjustment.ts";
import type { Scope } from "../layout.ts";
import type { Level } from "../levels.ts";
import type { Problem } from "../protocol.ts";
import type { AutomationSpec, RuleSpec, Settings } from "./schema.ts";

export const FORMAT_VERSION = 1;

/** The name of the built-in rule that guards the rules themselves. */
export const SELF_GUARD = "self-guard";

/** The name that a hit bears when a call could not be held to the rules. */
export const RULES_FILE = "rules-file";

/** Where an entry of a rules file stands. */
export interface Entry {
  name: string;
  scope: Scope;
  file: string;
  /** From 1. */
  line: number;
}

export interface DeclaredRule extends Entry, RuleSpec {
  level: Level;
  message: string;
  /** Set on a self guard that leaves the other scope's hooks alone. */
  guardsOnly?: Scope;
}

export type Automation = Entry & AutomationSpec;

export interface StoredLevel extends Entry, Adjustment {
  /** The real path of the hook's entry file. */
  hook: string;
}

/** What one rules file holds. */
export interface RulesFile {
  file: string;
  scope: Scope;
  rules: DeclaredRule[];
  automations: Automation[];
  storedLevels: StoredLevel[];
  settings: Settings;
  problems: Problem[];
  /** The entries that `problems` kept out of the lists above. */
  invalid: (Entry & { section: "rules" | "automations" | "hooks" })[];
  /** Set when the file as a whole cannot be read. It is among the `problems` too. */
  unreadable?: Problem;
  /** The file holds nothing, as it does for a moment while some editors save. */
  blank?: true;
}

/** A key takes one value or a list of alternatives; this gives the list. */
export function alternatives<T>(value: T | T[] | undefined): T[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}
