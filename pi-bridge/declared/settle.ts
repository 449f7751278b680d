import { firingOf, type Firing } from "../ladder/firing.ts";
import type { Scope } from "../layout.ts";
import type { Candidate, Match, Probes } from "../rules/evaluator.ts";
import { messageOf } from "../text.ts";

/** The candidates that hold once git has been asked and their commands have run. */
export async function settle(
  candidates: readonly Candidate[],
  probesFor: (scope: Scope, root: string) => Probes,
): Promise<Firing[]> {
  const firings: Firing[] = [];
  for (const candidate of candidates) {
    const { open, rule } = candidate;
    try {
      let match: Match | undefined = open ? undefined : candidate;
      for (const root of open?.roots ?? []) match ??= await open?.settle(probesFor(rule.scope, root));
      if (match) firings.push(firingOf(match));
    } catch (error) {
      // An error must not lift a rule.
      firings.push(firingOf({ ...candidate, output: `This could not be checked: ${messageOf(error)}` }));
    }
  }
  return firings;
}
