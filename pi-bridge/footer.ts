/** What Pi's footer shows. */
import { SELF_GUARD } from "./rules/model.ts";
import type { Rulebook } from "./rules/rulebook.ts";
import { plural } from "./text.ts";

export interface Tally {
  hooks: number;
  hits: number;
  paired: boolean;
}

export function footer(book: Rulebook, { hooks, hits, paired }: Tally): string {
  const rules = book.rules.filter(({ level, name }) => level !== "off" && name !== SELF_GUARD).length;
  const automations = book.automations.filter(({ enabled }) => enabled !== false).length;
  const counts = { rule: rules + automations, hook: hooks, hit: hits, problem: book.problems.length };
  const parts = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : []));
  return `Hooklens: ${[...parts, paired ? "paired" : "no editor"].join(" · ")}`;
}
