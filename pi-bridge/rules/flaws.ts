/** What a schema cannot say of an entry: keys that could never hold together, and values that cannot be used. */
import { messageOf } from "../text.ts";
import type { Flaw } from "./entry.ts";
import { spellingsOf } from "./globs.ts";
import { alternatives } from "./model.ts";
import type { AutomationSpec, Condition, RuleSpec } from "./schema.ts";

const CALL_KEYS = ["tool", "writes", "reads", "runs", "contains"] as const;
const GLOB_KEYS = ["writes", "reads", "wrote", "uncommitted"] as const;

interface Placed {
  condition: Condition;
  path: Flaw["path"];
}

export function ruleFlaw({ when, unless }: RuleSpec): Flaw | undefined {
  if (alternatives(when).some((condition) => condition.finishes && callKeyIn(condition)))
    return { path: [], message: '"finishes" is about no call, so use "wrote" or "used" beside it' };
  return globFlaw([...placed("when", when), ...placed("unless", unless)]);
}

/** The exceptions that are about a call where the rule is judged only at the finish, or the other way round. */
export function idleExceptions({ when, unless }: RuleSpec): Flaw[] {
  const atFinish = alternatives(when).map(({ finishes }) => finishes === true);
  return placed("unless", unless).flatMap(({ condition, path }) => {
    const key = callKeyIn(condition);
    if (key && (condition.finishes || !atFinish.includes(false))) {
      const message = `"${key}" is about a call, and there is none at the finish; use "wrote", "used" or "passes"`;
      return { path: [...path, key], message };
    }
    if (!condition.finishes || atFinish.includes(true)) return [];
    return {
      path: [...path, "finishes"],
      message: 'the rule is judged on calls, and "finishes" holds on none',
    };
  });
}

/** The values of `runs` that hold shell syntax, which is no word of any command. */
export function idlePatterns({ when, unless }: RuleSpec): Flaw[] {
  return [...placed("when", when), ...placed("unless", unless)].flatMap(({ condition, path }) =>
    alternatives(condition.runs).flatMap((pattern) => {
      const [operator] =
        /&&|\|\||(?<=\s)\d?[<>]+|(?<=[^\s\\]);(?=\s)/.exec(pattern.replace(/"[^"]*"|'[^']*'/g, "_")) ?? [];
      if (!operator) return [];
      const remedy = /[<>]/.test(operator)
        ? 'use "writes" or "reads" for the file'
        : "list the commands apart";
      return { path: [...path, "runs"], message: `"${operator}" is no part of one command; ${remedy}` };
    }),
  );
}

export function automationFlaw(spec: AutomationSpec): Flaw | undefined {
  if ("run" in spec) {
    return alternatives(spec.after).some(({ writes }) => writes === undefined)
      ? { path: [], message: '"after" needs "writes", since "run" is given the written file' }
      : globFlaw(placed("after", spec.after));
  }
  try {
    if ("redact" in spec) alternatives(spec.redact).forEach((source) => new RegExp(source));
    return undefined;
  } catch (error) {
    return { path: [], message: messageOf(error) };
  }
}

function globFlaw(conditions: Placed[]): Flaw | undefined {
  for (const { condition, path } of conditions) {
    for (const key of GLOB_KEYS) {
      try {
        alternatives(condition[key]).forEach(spellingsOf);
      } catch {
        return { path: [...path, key], message: `the braces in "${key}" spell out too many globs; use "*"` };
      }
    }
  }
  return undefined;
}

function callKeyIn(condition: Condition): string | undefined {
  return CALL_KEYS.find((key) => key in condition);
}

function placed(key: string, value: Condition | Condition[] | undefined): Placed[] {
  return alternatives(value).map((condition, index) => ({
    condition,
    path: Array.isArray(value) ? [key, index] : [key],
  }));
}
