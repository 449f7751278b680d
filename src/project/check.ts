import type { Scope } from "../../pi-bridge/layout.ts";
import { type Level, rank, strictest } from "../../pi-bridge/levels.ts";
import type { Call } from "../../pi-bridge/rules/call.ts";
import type { Candidate } from "../../pi-bridge/rules/evaluator.ts";
import type { Inventory } from "./inventory.ts";

const NEEDED_INPUT = new Map([
  ["bash", "command"],
  ["powershell", "command"],
  ["read", "path"],
  ["write", "path"],
  ["edit", "path"],
]);

export interface Verdict {
  /** The strictest level among the hits that have nothing open. */
  level: Level;
  /** The strictest first. */
  hits: CheckedHit[];
  /** What could not be understood of the call. */
  unsure: string[];
}

export interface CheckedHit {
  rule: string;
  scope: Scope;
  level: Level;
  message: string;
  why: string;
  /** Where the rule is written. */
  file: string;
  line: number;
  /** The conditions that only git or a command could settle. */
  open: string[];
}

/** Judges a call as if it were the first after a prompt. */
export function check(inventory: Inventory, call: Call): Verdict {
  const { evaluator, holds } = inventory.rulebook();
  const { candidates, unsure } = evaluator.judge(call, () => ({ wrote: [], used: new Set() }));
  const hits = [...holds, ...candidates].map(hitOf);
  const level = strictest(hits.filter(({ open }) => open.length === 0).map((hit) => hit.level));
  hits.sort((a, b) => rank(b.level) - rank(a.level));
  return { level, hits, unsure: [...missingInput(call), ...unsure] };
}

/** Without this, a call typed with the wrong key would pass for one that no rule matches. */
function missingInput({ tool, input }: Call): string[] {
  const key = NEEDED_INPUT.get(tool);
  return key && typeof input[key] !== "string"
    ? [`Pi's ${tool} tool takes "${key}", which the input lacks`]
    : [];
}

function hitOf({ rule: { name, scope, level, message, file, line }, why, open }: Candidate): CheckedHit {
  return { rule: name, scope, level, message, why, file, line, open: open?.conditions ?? [] };
}
