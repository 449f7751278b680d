/** `${name}` and its operators. */
import type { ParameterExpansionPart, ParameterOperation, Word } from "unbash";
import { UNKNOWN } from "./effects.ts";
import { matchesWildcard } from "./files/wildcard.ts";
import type { Scope } from "./scope.ts";

/** How the words inside an expansion are themselves expanded, and how its work is paid for. */
interface Expander {
  text(word: Word): string;
  pattern(word: Word): string;
  spend(amount: number): void;
}

/** Finding a pattern takes time in the square of the length, and what is longer than this is no path. */
const MAX_EDITED = 512;

export function parameterValues(part: ParameterExpansionPart, scope: Scope, expand: Expander): string[] {
  const { parameter, prefix, operation } = part;
  const index = part.index && expand.text(part.index);
  const name = prefix === "!" && index === undefined ? (scope.get(parameter)?.[0] ?? UNKNOWN) : parameter;
  const whole = [index, name].find((selector) => selector === "@" || selector === "*");
  const values = whole ? scope.get(name) : element(scope.get(name), index);
  const result = operation ? operate(values, operation, expand, whole !== undefined) : (values ?? [UNKNOWN]);
  if (operation?.type === "Default" && operation.operator.endsWith("=")) scope.set(name, result);
  if (prefix === "#" || (prefix === "!" && index !== undefined)) return [UNKNOWN];
  return whole === "*" || (result.length === 0 && !whole) ? [result.join(" ")] : result;
}

/** An index that is not a plain number could pick any element, so it gives them all. */
function element(values: string[] | undefined, index = "0"): string[] | undefined {
  if (!values || !/^-?\d+$/.test(index)) return values;
  const value = values.at(Number(index));
  return value === undefined ? [] : [value];
}

function operate(
  set: string[] | undefined,
  operation: ParameterOperation,
  expand: Expander,
  isList: boolean,
): string[] {
  const values = set ?? [UNKNOWN];
  const edit = (change: (value: string) => string): string[] =>
    values.map((value) => {
      if (value.length > MAX_EDITED) return UNKNOWN;
      expand.spend(value.length ** 2 / 8);
      return change(value);
    });
  switch (operation.type) {
    case "Default": {
      const { operator, operand } = operation;
      const other = [expand.text(operand)];
      const isSet = operator.startsWith(":") ? set?.some((value) => value !== "") : set?.length;
      if (operator.endsWith("?")) return values;
      if (operator.endsWith("+")) return isSet ? other : [];
      return isSet ? values : other;
    }
    case "Remove": {
      const pattern = expand.pattern(operation.operand);
      return edit((value) => trim(value, pattern, operation.operator));
    }
    case "Replace": {
      const pattern = expand.pattern(operation.pattern);
      const replacement = expand.text(operation.replacement);
      return edit((value) => replace(value, pattern, replacement, operation.operator));
    }
    case "Slice": {
      const offset = Number(expand.text(operation.offset));
      const length = operation.length ? Number(expand.text(operation.length)) : Infinity;
      if (!set || Number.isNaN(offset + length)) return [UNKNOWN];
      return isList
        ? values.slice(offset).slice(0, length)
        : edit((value) => value.slice(offset).slice(0, length));
    }
    case "CaseModification": {
      const upper = operation.operator.startsWith("^");
      const span = operation.operator.length === 1 ? /^./ : /.+/s;
      return edit((value) =>
        value.replace(span, (text) => (upper ? text.toUpperCase() : text.toLowerCase())),
      );
    }
    default:
      return [UNKNOWN];
  }
}

/** The lengths from 0 to that of the text, in the order in which they are tried. */
function lengths(text: string, longestFirst: boolean): number[] {
  return Array.from({ length: text.length + 1 }, (_, length) =>
    longestFirst ? text.length - length : length,
  );
}

function trim(value: string, pattern: string, operator: string): string {
  const fromStart = operator.startsWith("#");
  const cut = lengths(value, operator.length === 2).find((length) =>
    matchesWildcard(pattern, fromStart ? value.slice(0, length) : value.slice(value.length - length)),
  );
  return fromStart ? value.slice(cut) : value.slice(0, value.length - (cut ?? 0));
}

function replace(value: string, pattern: string, replacement: string, operator: string): string {
  if (operator === "/#" || operator === "/%") {
    const rest = trim(value, pattern, operator === "/#" ? "##" : "%%");
    if (rest === value && pattern !== "") return value;
    return operator === "/#" ? replacement + rest : rest + replacement;
  }
  for (let start = 0; start < value.length; start++) {
    const tail = value.slice(start);
    const rest = matchesWildcard(`${pattern}*`, tail) ? trim(tail, pattern, "##") : tail;
    if (rest === tail) continue;
    return (
      value.slice(0, start) +
      replacement +
      (operator === "//" ? replace(rest, pattern, replacement, "//") : rest)
    );
  }
  return value;
}
