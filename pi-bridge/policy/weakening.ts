import { rank } from "../levels.ts";
import { SELF_GUARD, type Entry } from "../rules/model.ts";
import type { Rulebook } from "../rules/rulebook.ts";

/** Each way in which `after` may hold the agent to less than `before` did, in words. */
export function weakenings(before: Rulebook, after: Rulebook): string[] {
  const rules = compare(before.rules, after.rules, (old, next) => {
    if (old.level === "off") return undefined;
    if (!next) return "was removed";
    if (rank(next.level) < rank(old.level)) return `went from ${old.level} down to ${next.level}`;
    const changed = (["when", "unless", "override", "abort", "includeUser"] as const).filter(
      (key) => !same(old[key], next[key]),
    );
    return changed.length > 0 ? `has a different "${changed.join('" and "')}"` : undefined;
  });

  const automations = compare(before.automations, after.automations, (old, next) => {
    if (old.enabled === false) return undefined;
    if (!next) return "was removed";
    if (next.enabled === false) return "was switched off";
    return same({ ...old, line: 0, enabled: true }, { ...next, line: 0, enabled: true })
      ? undefined
      : "was changed";
  });

  // The bridge does not know a hook's own level, so any change to a stored one may be a lowering.
  const unstored = compare(before.storedLevels, after.storedLevels, (_, next) =>
    next ? undefined : "is back at the level in its source",
  );
  const stored = compare(after.storedLevels, before.storedLevels, (next, old) =>
    same({ ...old, line: 0 }, { ...next, line: 0 }) ? undefined : `is now held at ${next.level}`,
  );

  const wrappers = (book: Rulebook): string[] =>
    book.files.flatMap(({ settings }) => settings.wrappers ?? []);
  const lost = wrappers(before).filter((name) => !wrappers(after).includes(name));
  return [
    ...rules,
    ...automations,
    ...unstored,
    ...stored,
    ...lost.map((name) => `"${name}" is no longer a wrapper`),
  ];
}

function compare<T extends Entry>(
  these: readonly T[],
  those: readonly T[],
  describe: (entry: T, counterpart: T | undefined) => string | undefined,
): string[] {
  const keyOf = ({ scope, name }: Entry): string => (name === SELF_GUARD ? name : `${scope} ${name}`);
  const counterparts = new Map(those.map((entry) => [keyOf(entry), entry]));
  return these.flatMap((entry) => {
    const change = describe(entry, counterparts.get(keyOf(entry)));
    return change ? `"${entry.name}" ${change}` : [];
  });
}

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
