/** The shell's expansions: from the words as typed to the words that a program gets. */
import { forEachChild } from "unbash";
import type { HereDoc, ParsedScript, SyntaxNode, Word, WordPart } from "unbash";
import { inSubshell, type Context } from "./context.ts";
import { UNKNOWN, unknownText, type Text } from "./effects.ts";
import { expandGlob } from "./files/glob.ts";
import { expandHome } from "./files/paths.ts";
import {
  escapeWildcards,
  expandBraces,
  hasWildcard,
  matchesWildcard,
  unescapeWildcards,
} from "./files/wildcard.ts";
import { parameterValues } from "./parameters.ts";
import type { Scope } from "./scope.ts";

/** While a word is put together it is a pattern, with marks for where it splits and for a pair of quotes. */
const SPLIT = "\uFDD0";
const QUOTED = "\uFDD1";
/** Most words stand for themselves, and asking the parser for their parts would have it read them again. */
const LITERAL = /^(?:[\w./:=@%+,-]+|'[^']*'|"[^"$`\\]*")$/;
/** A longer numeric range is followed for its two ends and one unknown value. */
const MAX_RANGE = 100;

/** Adds to `words` those that one typed word becomes. */
export function expandWord(word: Word, context: Context, words: string[] = []): string[] {
  const { text } = word;
  if (LITERAL.test(text)) words.push(text[0] === "'" || text[0] === '"' ? text.slice(1, -1) : text);
  else if (!word.parts) words.push(atHome(word, word.value, context));
  else expandParts(word, word.parts, context).forEach((field) => words.push(field));
  return words;
}

function expandParts(word: Word, parts: readonly WordPart[], context: Context): string[] {
  const { analysis, scope } = context;
  // What is all in quotes is neither split nor a pattern.
  if (parts.length === 1 && parts[0]?.type === "DoubleQuoted") {
    const values = valuesOf(parts[0], context);
    analysis.spend("steps", values.length);
    return values;
  }
  const fields = expandBraces(patternOf(word, context), expandRange).join(SPLIT).split(SPLIT);
  analysis.spend("steps", fields.length);
  return fields.flatMap((field) => {
    if (field === "") return [];
    const pattern = field.replaceAll(QUOTED, "");
    const found = hasWildcard(pattern) ? expandGlob(pattern, scope.cwd, analysis) : [];
    return found.length > 0 ? withoutNegated(found, word) : unescapeWildcards(pattern);
  });
}

/** `!(a|b)` is expanded as `*`, and then what `a` or `b` would match in its place is left out. */
function withoutNegated(paths: string[], { text, parts }: Word): string[] {
  const negation = parts?.find((part) => part.type === "ExtendedGlob" && part.operator === "!");
  if (negation?.type !== "ExtendedGlob") return paths;
  const patterns = negation.pattern.split("|").map((choice) => text.replace(negation.text, () => choice));
  return paths.filter((path) => !patterns.some((pattern) => matchesWildcard(pattern, path)));
}

/** A word where the shell neither splits nor globs, as in an assignment. */
export function expandText(word: Word, context: Context): string {
  return atHome(word, textOf(word.parts, context) ?? word.value, context);
}

/** A word that is compared with text, in which only what is not quoted is a wildcard. */
export function expandPattern(word: Word, context: Context): string {
  return patternOf(word, context).replaceAll(QUOTED, "").replaceAll(SPLIT, " ");
}

function textOf(parts: readonly WordPart[] | undefined, context: Context): string | undefined {
  return parts?.map((part) => valuesOf(part, context).join(" ")).join("");
}

export function expandHereDoc({ body, delimiter, operator }: HereDoc, context: Context): Text {
  const literal = (): string => (delimiter?.quoted ? body.text : body.text.replace(/\\\n|\\([$`\\])/g, "$1"));
  const expanded = textOf(body.parts, context);
  return context.analysis.lazy(() => {
    const text = expanded ?? literal();
    return operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
  });
}

/** Follows the substitutions in syntax that has no other effect, such as a test or a sum. */
export function followSubstitutions(node: SyntaxNode, context: Context): void {
  if (node.type === "Script") substitute(node, context);
  else forEachChild(node, (child) => followSubstitutions(child, context));
}

function atHome(word: Word, text: string, { analysis }: Context): string {
  return word.text.startsWith("~") ? expandHome(analysis.host, text) : text;
}

function patternOf(word: Word, context: Context): string {
  const pattern = word.parts?.map((part) => partPattern(part, context)).join("") ?? word.text;
  const isAtHome = word.text === "~" || word.text.startsWith("~/");
  return isAtHome ? escapeWildcards(context.analysis.host.home) + pattern.slice(1) : pattern;
}

function partPattern(part: WordPart, context: Context): string {
  switch (part.type) {
    case "Literal":
      return escapeWildcards(part.value);
    case "Glob":
      return part.text;
    case "ExtendedGlob":
      if (part.operator === "@") return `{${part.pattern.replaceAll("|", ",")},${UNKNOWN}}`;
      if (part.operator !== "!") context.analysis.unsure("it has an extended glob");
      return "*";
    case "BraceExpansion": {
      const inner = part.parts?.map((one) => (one.type === "Literal" ? one.text : partPattern(one, context)));
      return inner ? `{${inner.join("")}}` : part.text;
    }
    case "SimpleExpansion":
    case "ParameterExpansion":
    case "CommandExpansion":
      return valuesOf(part, context)
        .map((value) =>
          splitFields(value, context.scope)
            .join(SPLIT)
            .replace(/[\\{},]/g, "\\$&"),
        )
        .join(SPLIT);
    default:
      return valuesOf(part, context)
        .map((value) => QUOTED + escapeWildcards(value))
        .join(SPLIT);
  }
}

export function splitFields(text: string, scope: Scope): string[] {
  const separators = scope.own("IFS")?.[0];
  return text.split(
    separators === undefined ? /[ \t\n]+/ : new RegExp(`[${separators.replace(/[\\\]^-]/g, "\\$&")}]+`),
  );
}

/** One value, or several for `"$@"` and `"${list[@]}"`. */
function valuesOf(part: WordPart, context: Context): string[] {
  const values = rawValuesOf(part, context);
  values.forEach((value) => context.analysis.spend("text", value.length + 1));
  return values;
}

function rawValuesOf(part: WordPart, context: Context): string[] {
  const { analysis, scope } = context;
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [part.value];
    case "DoubleQuoted":
    case "LocaleString":
      return quotedValues(part.parts, context);
    case "SimpleExpansion": {
      const values = scope.get(part.text.slice(1)) ?? [UNKNOWN];
      return part.text === "$@" ? values : [part.text === "$*" ? values.join(" ") : (values[0] ?? "")];
    }
    case "ParameterExpansion":
      return analysis.nested(() =>
        parameterValues(part, scope, {
          text: (word) => expandText(word, context),
          pattern: (word) => expandPattern(word, context),
          spend: (amount) => analysis.spend("text", amount),
        }),
      );
    case "CommandExpansion":
      return [substitute(part.script, context)().trimEnd()];
    case "ProcessSubstitution": {
      const pipe = `/dev/fd/${analysis.made.texts.size + 10}`;
      analysis.store(pipe, substitute(part.script, context), false);
      return [pipe];
    }
    case "ArithmeticExpansion":
      followSubstitutions(part, context);
      return [UNKNOWN];
    default:
      return [part.text];
  }
}

function quotedValues(parts: readonly WordPart[], context: Context): string[] {
  const values: string[] = parts.length === 0 ? [""] : [];
  for (const part of parts) {
    valuesOf(part, context).forEach((value, index) =>
      values.push(index === 0 ? (values.pop() ?? "") + value : value),
    );
  }
  return values;
}

function substitute(script: ParsedScript | undefined, context: Context): Text {
  return script ? context.shell.script(script, inSubshell(context)) : unknownText;
}

function expandRange(body: string): string[] | undefined {
  const [, from, to, step = "1"] =
    /^(-?\d{1,15}|[a-z])\.\.(-?\d{1,15}|[a-z])(?:\.\.-?(\d+))?$/i.exec(body) ?? [];
  if (from === undefined || to === undefined) return undefined;
  const letters = Number.isNaN(Number(from));
  if (letters !== Number.isNaN(Number(to))) return undefined;
  const [first = 0, last = 0] = [from, to].map((end) => (letters ? end.charCodeAt(0) : Number(end)));
  const stride = Number(step) || 1;
  const length = Math.floor(Math.abs(last - first) / stride) + 1;
  if (length > MAX_RANGE) return [from, UNKNOWN, to];
  return Array.from({ length }, (_, index) => {
    const value = first + Math.sign(last - first) * stride * index;
    return letters
      ? String.fromCharCode(value)
      : String(value).padStart(from.startsWith("0") ? from.length : 0, "0");
  });
}
