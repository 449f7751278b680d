/**
 * Decides the tests by which a loop picks among its values, as in `[[ $f == *.md ]] && continue`. No other test is
 * decided, since any other variable may hold something else when the command runs.
 */
import type { Case, If, Word } from "unbash";
import type { Context, Node } from "./context.ts";
import { UNKNOWN } from "./effects.ts";
import { hasWildcard, matchesWildcard } from "./files/wildcard.ts";
import { isListed } from "./names.ts";
import { MAX_TESTED, plainRegExp } from "./programs/listing.ts";
import { expandPattern, expandText } from "./words.ts";

/** The parts of a choice that run, if that is certain. */
export function chosenIn(node: Node, context: Context): readonly Node[] | undefined {
  if (node.type === "If") return armOf(node, context);
  if (node.type === "Case") return itemOf(node, context);
  if (node.type !== "AndOr" || node.commands.length !== 2) return undefined;
  const passes = holds(node.commands[0], context);
  if (passes === undefined) return undefined;
  return passes === (node.operators[0] === "&&") ? node.commands.slice(1) : [];
}

/** Whether the rest of the loop's body is certain to be skipped. */
export function endsRound(node: Node, context: Context): boolean {
  if (node.type === "Command") return isListed("continue break", node.name?.text ?? "");
  if (node.type === "BraceGroup") return endsRound(node.body, context);
  const parts =
    node.type === "CompoundList" ? node.commands.map(({ command }) => command) : chosenIn(node, context);
  return parts?.some((part) => endsRound(part, context)) ?? false;
}

function armOf(node: If, context: Context): Node[] | undefined {
  for (const { clause, then } of [node, ...node.elif]) {
    const passes = clause.commands.length === 1 ? holds(clause.commands[0]?.command, context) : undefined;
    if (passes !== false) return passes && [then];
  }
  return node.else ? [node.else] : [];
}

function itemOf({ word, items }: Case, context: Context): Node[] | undefined {
  for (const { pattern, body, terminator = ";;" } of items) {
    const verdicts = pattern.map((one) => matches(word, one, context));
    if (verdicts.includes(undefined) || terminator !== ";;") return undefined;
    if (verdicts.includes(true)) return [body];
  }
  return [];
}

function holds(test: Node | undefined, context: Context): boolean | undefined {
  const { left, operator = "", right } = comparisonIn(test) ?? {};
  if (!left || !right) return undefined;
  if (operator === "=~") {
    const text = /^[^$"'`]*\$?$/.test(right.text) ? roundText(left, context) : undefined;
    return text === undefined ? undefined : plainRegExp(right.text, "extended")?.test(text);
  }
  const isEqual = isListed("= == !=", operator) ? matches(left, right, context) : undefined;
  return isEqual === undefined ? undefined : isEqual === (operator !== "!=");
}

function comparisonIn(test: Node | undefined): { left: Word; operator: string; right: Word } | undefined {
  if (test?.type === "TestCommand")
    return test.expression.type === "TestBinary" ? test.expression : undefined;
  if (test?.type !== "Command" || test.name?.text !== "[" || test.args.length !== 4) return undefined;
  const [left, operator, right] = test.args.filter((word) => word.type === "Word");
  return left && operator && right && { left, operator: operator.value, right };
}

function matches(subject: Word, pattern: Word, context: Context): boolean | undefined {
  const text = /[$`({]/.test(pattern.text) ? undefined : roundText(subject, context);
  return text === undefined ? undefined : matchesWildcard(expandPattern(pattern, context), text);
}

/** The text of a word that is a loop's variable, whole or trimmed. */
function roundText(word: Word, context: Context): string | undefined {
  const name = /^"?\$\{?(\w+)(?:[#%][^$`]*)?\}?"?$/.exec(word.text)?.[1];
  const value = name === undefined ? undefined : context.scope.roundValue(name);
  // A glob with no match today stands for whatever it will match.
  const isKnown =
    value !== undefined && value.length < MAX_TESTED && !value.includes(UNKNOWN) && !hasWildcard(value);
  return isKnown ? expandText(word, context) : undefined;
}
