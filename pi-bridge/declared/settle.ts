import { firingOf, type Firing } from "../ladder/firing.ts";
import type { Scope } from "../layout.ts";
import type { Candidate, Match, Probes } from "../rules/evaluator.ts";
import { alternatives } from "../rules/model.ts";
import { messageOf } from "../text.ts";

const TOO_EARLY =
  "It cannot be checked while the files are still being changed. Make the change first, and send this call in a later reply.";

/**
 * The candidates that hold once git has been asked and their commands have run. `unfinished` gives the files that
 * other calls are about to write.
 */
export async function settle(
  candidates: readonly Candidate[],
  probesFor: (scope: Scope) => Probes,
  unfinished: () => string[],
): Promise<Firing[]> {
  const firings: Firing[] = [];
  for (const candidate of candidates) {
    // An error must not lift a rule.
    const match = await settleOne(candidate, probesFor(candidate.rule.scope), unfinished).catch(
      (error: unknown) => ({
        ...candidate,
        output: `This could not be checked: ${messageOf(error)}`,
      }),
    );
    if (match) firings.push(firingOf(match));
  }
  return firings;
}

/** A change that this call or its neighbour has yet to make is one that git cannot see, and that no test has run on. */
async function settleOne(
  candidate: Candidate,
  probes: Probes,
  unfinished: () => string[],
): Promise<Match | undefined> {
  const { open, rule } = candidate;
  if (!open) return candidate;
  const ahead: Probes = {
    uncommitted: async () => unfinished(),
    passes: async () => ({ passed: false, output: TOO_EARLY }),
  };
  const asksGit =
    alternatives(rule.when).every(({ uncommitted }) => uncommitted) &&
    !alternatives(rule.unless).some(({ uncommitted }) => uncommitted);
  return (asksGit ? await open.settle(ahead) : undefined) ?? open.settle(probes);
}
