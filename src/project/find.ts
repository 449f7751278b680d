import { hookName, type Scope } from "../../pi-bridge/layout.ts";
import type { Problem } from "../../pi-bridge/protocol.ts";
import { located } from "../../pi-bridge/text.ts";
import { Refusal } from "../authoring/change.ts";
import { folded, type Inventory, type ProjectRule, type ValidRule } from "./inventory.ts";

const MOST_NAMES = 20;

/** The one rule that a typed name stands for. `hook:name` tells a hook's rule from a declared one of the same name. */
export function findRule(inventory: Inventory, name: string, scope: Scope | undefined): ValidRule {
  const inScope = (rule: ProjectRule): boolean => !scope || rule.scope === scope;
  const rules = inventory.rulesLike(name).filter(inScope);
  const exact = rules.filter((rule) => rule.name === name || `${rule.kind}:${rule.name}` === name);
  const found = exact.length > 0 ? exact : rules.filter((rule) => isMeant(rule, folded(name)));
  const [first = soleGroup(rules, name), second] = found;
  if (!first) throw unreadable(inventory, name, scope) ?? unknown(name, inventory.rules().filter(inScope));
  if (!second) return valid(first);
  if (found.some((rule) => rule.scope !== first.scope))
    throw new Refusal(
      `Both the project and your personal rules have ${name}. Add --scope project or --scope personal.`,
    );
  if (first.kind === second.kind && first.name === second.name) throw givenTwice(first, second);
  const choices = found.map((rule) => `${rule.kind}:${rule.name}`);
  throw new Refusal(`Several rules are named ${name}. Choose one of ${choices.join(", ")}.`);
}

/** People type a name loosely, or give the hook's file. A broken hook answers for all its rules. */
function isMeant({ name, kind }: ProjectRule, typed: string): boolean {
  const own = folded(name);
  if (kind === "invalid" && typed.startsWith(`${own}/`)) return true;
  return own === typed || (kind === "hook" && /\.[jt]s$/.test(typed) && own === hookName(typed));
}

/** A hook's name also stands for the rows of its one table, which can only move together. */
function soleGroup(rules: ProjectRule[], hook: string): ProjectRule | undefined {
  const own = rules.filter((rule) => rule.kind === "hook").filter(({ name }) => name.startsWith(`${hook}/`));
  const [first] = own;
  return own.every((rule) => rule.hook === first?.hook && rule.passage === first.passage) ? first : undefined;
}

/** The rule as the files hold it now, which a rule shown in a view may not be. */
export function currentRule(inventory: Inventory, { name, kind, scope }: ProjectRule): ValidRule {
  const named = inventory.rulesLike(name).filter((each) => each.name === name && each.scope === scope);
  const [rule = named.find((each) => each.kind === "invalid"), twin] = named.filter(
    (each) => each.kind === kind,
  );
  if (!rule) throw unreadable(inventory, name, scope) ?? new Refusal(`The rule ${name} is no longer there.`);
  if (twin) throw givenTwice(rule, twin);
  return valid(rule);
}

function valid(rule: ProjectRule): ValidRule {
  if (rule.kind === "invalid") throw faulty(rule.fault);
  return rule;
}

function faulty(problem: Problem): Refusal {
  return new Refusal(`${located(problem)} Fix that and try again.`);
}

function givenTwice({ name, file, line }: ProjectRule, twin: ProjectRule): Refusal {
  return new Refusal(
    `${file} has ${name} twice, at lines ${line} and ${twin.line}. Rename one and try again.`,
  );
}

/** A rule in a broken file is not listed, and the fault is of more use than "no such rule". */
function unreadable(inventory: Inventory, name: string, scope: Scope | undefined): Refusal | undefined {
  const broken = inventory.files().find((file) => file.unreadable && (!scope || file.scope === scope));
  const hook = inventory.hooks().find((each) => each.name === name.split("/")[0]);
  const problem = hook?.findings.find(({ code }) => code === "unreadable") ?? broken?.unreadable;
  return problem && faulty(problem);
}

function unknown(name: string, rules: ProjectRule[]): Refusal {
  const names = [...new Set(rules.map((rule) => rule.name))];
  if (names.length === 0) return new Refusal(`There is no rule named ${name}, nor any other yet.`);
  const nearest = names.sort((a, b) => likeness(b, name) - likeness(a, name)).slice(0, MOST_NAMES);
  const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "";
  return new Refusal(`There is no rule named ${name}. The rules are ${nearest.join(", ")}${more}.`);
}

/** How many pairs of adjacent letters the known name shares with the typed one. */
function likeness(known: string, typed: string): number {
  return Array.from(known.slice(1)).filter((_, index) => typed.includes(known.slice(index, index + 2)))
    .length;
}
