/**
 * The comment that keeps what a rewritten rule was, so that going back needs nothing but the file. It is a stored
 * format, described in docs/hooks.md.
 */
import type * as t from "@babel/types";
import type { Level } from "../../../../pi-bridge/levels.ts";
import type { Offsets } from "../../finding.ts";
import { withoutParentheses } from "../source/expressions.ts";
import { extentOf, indentAt, rangeOf, textOf } from "../source/ranges.ts";
import { statementsOf } from "../source/statements.ts";
import { type Node, parentOf, type Source } from "../source/syntax.ts";
import { readForm } from "./forms.ts";
import type { Style } from "./style.ts";

/** The parts of the original that live on in the form, where the user can go on editing them. */
export const MESSAGE = "<message>";
export const CONDITION = "<condition>";

/** What a rewrite put around its form. */
export type Extra = "braces" | "negation" | "fallback" | "return" | "break" | "continue";

/** A rewritten rule: the comment, the form and any extras. */
export interface Mark extends Offsets {
  level: Level;
  /** The text that going back puts in its place. */
  original: string;
}

const HEAD = /^ hooklens: (?:off; )?(?:added ([a-z, ]+); )?was(.*)$/s;
const CONTINUATION = /^( ?)\| ?(.*)$/s;

/** The comment's lines. `indent` is that of the original, and is left out wherever a line has it. */
export function writeMarker(
  level: Level,
  extras: Extra[],
  was: string,
  indent: string,
  { eol }: Style,
): string[] {
  const [first = "", ...rest] = was.split(eol);
  const head = `// hooklens: ${level === "off" ? "off; " : ""}${extras.length > 0 ? `added ${extras.join(", ")}; ` : ""}was`;
  const continued = (line: string): string => {
    if (line === "") return "// |";
    return line.startsWith(indent) && line !== indent ? `// | ${line.slice(indent.length)}` : `//| ${line}`;
  };
  return [head + (extras.includes("braces") ? "" : " ") + first, ...rest.map(continued)];
}

/** A comment above code that is no longer one of the forms is only a comment. */
export function readMarks(source: Source): Mark[] {
  const heads = source.comments.flatMap((comment, index) => (isLine(comment, HEAD) ? index : []));
  if (heads.length === 0) return [];
  const listed = source.nodes.flatMap((node) => statementsOf(node) ?? []);
  const statements = new Map(listed.map((statement) => [statement.start, statement]));
  const marks = heads.flatMap((index) => {
    const lines = markerAt(source, index);
    const statement = statements.get(skipSpace(source.text, lines.at(-1)?.end ?? 0));
    return (statement && readMark(source, lines, statement)) ?? [];
  });
  return marks.filter((mark, index) => marks.slice(0, index).every(({ end }) => end <= mark.start));
}

function isLine(comment: t.Comment | undefined, pattern: RegExp): comment is t.CommentLine {
  return comment?.type === "CommentLine" && pattern.test(comment.value);
}

function skipSpace(text: string, offset: number): number {
  let position = offset;
  while (/\s/.test(text.charAt(position))) position++;
  return position;
}

function markerAt({ comments, text }: Source, first: number): t.Comment[] {
  let next = first + 1;
  while (
    isLine(comments[next], CONTINUATION) &&
    skipSpace(text, comments[next - 1]?.end ?? 0) === comments[next]?.start
  )
    next++;
  return comments.slice(first, next);
}

function readMark(source: Source, [head, ...rest]: t.Comment[], statement: t.Statement): Mark | undefined {
  const [, added = "", firstLine = ""] = HEAD.exec(head?.value ?? "") ?? [];
  const extras = added.split(", ") as Extra[];
  const holes = [firstLine, ...rest.map(({ value }) => value)].join("");
  const found = readRewrite(statement, extras, holes.includes(CONDITION));
  if (!head || !found) return undefined;

  const own = { start: rangeOf(head).start, end: extentOf(statement, found.last).end };
  const braces = extras.includes("braces") ? addedBraces(source, statement, own) : undefined;
  const { start, end } = braces ?? own;
  const indent = indentAt(source.text, braces ? end - 1 : start);
  const eol = source.text.charAt(rangeOf(head).end) === "\r" ? "\r\n" : "\n";
  const lines = rest.map(({ value }) => {
    const [, isRelative, line = ""] = CONTINUATION.exec(value) ?? [];
    return isRelative && line ? indent + line : line;
  });
  const was = [firstLine, ...lines].join(eol);
  return { start, end, level: found.level, original: fill(braces ? was : was.trimStart(), found) };
}

interface Rewrite {
  level: Level;
  message: Node;
  condition?: Node;
  last: Node;
}

function readRewrite(first: t.Statement, extras: Extra[], isConditional: boolean): Rewrite | undefined {
  const siblings = statementsOf(parentOf(first)) ?? [];
  const following = siblings.slice(siblings.indexOf(first));
  const wrapper = isConditional && first.type === "IfStatement" && !first.alternate ? first : undefined;
  const statements = isConditional ? (statementsOf(wrapper?.consequent) ?? []) : following;
  const form = readForm(statements);
  if (!form || (wrapper && form.length < statements.length)) return undefined;

  const length = wrapper ? 1 : form.length;
  const exit = following[length];
  const hasExit = extras.some((extra) => exit?.type.toLowerCase() === `${extra}statement`);
  const given = withoutParentheses(form.message);
  const message = extras.includes("fallback") && given.type === "LogicalExpression" ? given.left : given;
  const rewrite = { level: form.level, message, last: following[hasExit ? length : length - 1] ?? first };
  if (!wrapper) return rewrite;
  if (!extras.includes("negation")) return { ...rewrite, condition: wrapper.test };
  return wrapper.test.type === "UnaryExpression"
    ? { ...rewrite, condition: wrapper.test.argument }
    : undefined;
}

/** The braces that were put round a mark, with the space before them, unless the user has put more inside. */
function addedBraces(source: Source, statement: Node, mark: Offsets): Offsets | undefined {
  const { start, end } = rangeOf(parentOf(statement) ?? statement);
  const isAlone =
    skipSpace(source.text, start + 1) === mark.start && skipSpace(source.text, mark.end) === end - 1;
  return isAlone ? { start: gapBefore(source, start), end } : undefined;
}

/** Where the white space before an offset begins. After a comment there is none to take: it ends the line. */
export function gapBefore({ text, comments }: Source, offset: number): number {
  const start = text.slice(0, offset).trimEnd().length;
  return comments.some(({ end }) => end === start) ? offset : start;
}

function fill(was: string, { message, condition }: Rewrite): string {
  return was.replace(/<message>|<condition>/g, (hole, offset: number) => {
    if (hole === MESSAGE || !condition) return textOf(withoutParentheses(message));
    // The user may have changed the condition into one that binds less tightly than its old place needs.
    const test = withoutParentheses(condition);
    const [before, after] = [was.slice(0, offset).trimEnd(), was.slice(offset + hole.length).trimStart()];
    const isLoose =
      test.type === "ConditionalExpression" || (test.type === "LogicalExpression" && test.operator !== "&&");
    const isCompound = isLoose || test.type === "LogicalExpression" || test.type === "BinaryExpression";
    const needsParentheses = before.endsWith("!")
      ? isCompound
      : isLoose && (before.endsWith("&&") || after.startsWith("&&"));
    return needsParentheses ? `(${textOf(test)})` : textOf(test);
  });
}
