/** What was meant as a rule and cannot be read as one. It is listed all the same, or it would seem to have vanished. */
import type { Problem } from "../../pi-bridge/protocol.ts";
import type { Entry, RulesFile } from "../../pi-bridge/rules/model.ts";
import type { Hook } from "../authoring/hooks/scan.ts";
import type { Rule } from "../authoring/rule.ts";

export interface InvalidRule extends Rule {
  kind: "invalid";
  fault: Problem;
}

/** A stored level is left out, since its hook is listed at the level of its source. */
export function invalidEntries({ invalid, problems }: RulesFile): InvalidRule[] {
  return invalid.flatMap((entry) => {
    const fault = problems.find(
      ({ line, message }) => line >= entry.line && message.includes(`"${entry.name}"`),
    );
    return fault && entry.section !== "hooks" ? invalidRule(entry, fault) : [];
  });
}

export function rulesOrFault({ name, scope, rules, findings }: Hook): Hook["rules"] | InvalidRule[] {
  const fault = findings.find(({ severity }) => severity === "error");
  if (rules.length > 0 || !fault) return rules;
  return [invalidRule({ name, scope, file: fault.file, line: fault.line }, fault)];
}

function invalidRule({ name, scope, file, line }: Entry, fault: Problem): InvalidRule {
  return {
    name,
    kind: "invalid",
    scope,
    level: "off",
    levels: [],
    message: fault.message,
    file,
    line,
    fault,
  };
}
