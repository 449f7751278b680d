/**
 * Reads assignments, loops and branches, and skips the rest of the grammar. That is enough to follow a path to the
 * call that uses it. A loop's body is read once, with a variable that has all of its values.
 */
import { UNKNOWN } from "../effects.ts";
import type { Cursor } from "./cursor.ts";
import { atom, either, expression } from "./expressions.ts";
import { Frame } from "./frame.ts";
import { readDef } from "./functions.ts";
import { anyOf, membersOf, moduleNamed, NOTHING, tupleOf, type Value } from "./value.ts";

const KEYWORDS = ["for", "if", "else", "return", "const", "let", "var"];
const PYTHON_KEYWORDS = ["for", "if", "elif", "else", "return", "def", "class"];
/** Before a colon, these start a block and are no name with a type. */
const BLOCKS = ["try", "except", "finally"];

/** The values of the statements, or of what is in the brackets that start with `opener`. */
export function sequence(code: Cursor, frame: Frame, opener: string): Value[] {
  const values: Value[] = [];
  while (code.left > 0) {
    const value = item(code, frame, opener);
    if (value) values.push(value);
  }
  return values;
}

function item(code: Cursor, frame: Frame, opener: string): Value | undefined {
  const token = code.token();
  if (token?.kind === "mark" && token.closer === undefined && token.text !== "!") return void code.next();
  if (token?.kind === "name" && statement(token.text, code, frame)) return undefined;
  if (opener === "" && frame.isPython && startsPattern(code) && unpacks(code, frame)) return undefined;
  if (token?.kind === "name" && code.peek(1) === "=") return assignment(code, frame, opener === "(");

  const isBareKey = token?.kind === "name" && code.peek(1) === ":" && !frame.isPython;
  const value = expression(code, frame);
  if (opener === "{" && code.take(":"))
    return { ...expression(code, frame), key: isBareKey ? token.text : (value.texts[0] ?? UNKNOWN) };
  if (code.take("as")) frame.set(code.next(), value);
  if (token?.kind === "name" && code.peek() === "from" && code.peek(1) === '"')
    frame.set(token.text, moduleNamed(code.token(1)?.text));
  return value;
}

/** Reads the statement that this keyword starts, if it is one that matters. */
function statement(keyword: string, code: Cursor, frame: Frame): boolean {
  const indent = code.token(-1)?.indent ?? 0;
  if (!code.takeAny(frame.isPython ? PYTHON_KEYWORDS : KEYWORDS)) return false;
  if (keyword === "for") loop(code, frame);
  else if (keyword === "if" || keyword === "elif") filter(code, frame, indent);
  else if (keyword === "else") branch(code, frame, indent);
  else if (keyword === "return")
    frame.returned.push(code.peek() === "\n" ? NOTHING : expression(code, frame));
  else if (keyword === "def") readDef(code, frame, indent);
  else if (keyword === "class") frame.program.className = code.next();
  else if (code.peek(1) !== ",") unpacks(code, frame);
  return true;
}

/** `name = value`, which in a call's brackets only names an argument. */
function assignment(code: Cursor, frame: Frame, isArgument: boolean): Value | undefined {
  const key = code.next();
  code.next();
  if (isArgument) return { ...expression(code, frame), key };
  frame.set(key, tuple(code, frame));
  return undefined;
}

/** Python has no keyword before what it assigns to. */
function startsPattern(code: Cursor): boolean {
  return "\n;".includes(code.peek(-1)) && ",:".includes(code.peek(1)) && !BLOCKS.includes(code.peek());
}

/** Reads `a, b = x, y`, `[a, b] = pair`, `{ a, b: c } = object` or `a: Type = x`, if that is what comes next. */
function unpacks(code: Cursor, frame: Frame): boolean {
  const ahead = code.copy();
  ahead.upTo("=", ";", "\n", ...KEYWORDS);
  if (ahead.peek() !== "=") return false;
  const pattern = code.upTo("=").upTo(":");
  code.next();
  frame.bind(pattern, [tuple(code, frame)]);
  return true;
}

/** In Python, values with commas between them need no brackets. */
function tuple(code: Cursor, frame: Frame, read = expression): Value {
  const values = [read(code, frame)];
  while (frame.isPython && code.take(",")) values.push(read(code, frame));
  return values.length > 1 ? tupleOf(values) : anyOf(values);
}

/** `for x in list`, and `for (const x of list)`. */
function loop(outer: Cursor, frame: Frame): void {
  const code = !frame.isPython && outer.peek() === "(" ? outer.bracketed() : outer;
  const pattern = code.upTo("in", "of", "\n");
  if (code.takeAny(["in", "of"])) frame.bind(pattern, membersOf(frame.paid(tuple(code, frame, either))));
  else frame.read(pattern);
}

/** Where a loop asks about each name, only those that pass go into the block, or past a `continue`. */
function filter(code: Cursor, frame: Frame, indent: number): void {
  const { test } = (frame.isPython ? either : atom)(code, frame);
  if (!test || test.subject.texts.length < 2) return branch(code, frame, indent);
  const { subject, passes } = test;
  const all = frame.paid(subject).texts;
  const action = [0, 1, 2, 3].map((ahead) => code.peek(ahead)).find((text) => !":{\n".includes(text));
  const skips = action === "continue" || action === "return";
  subject.texts = all.filter((text) => passes(text) !== skips);
  // In a comprehension, the test is on all that it gives.
  if (skips || code.left === 0) return;
  branch(code, frame, indent);
  subject.texts = all;
}

function branch(code: Cursor, frame: Frame, indent: number): void {
  if (frame.isPython ? code.peek() !== ":" : code.peek() === "if") return;
  const block = new Frame(frame);
  block.read(frame.isPython ? code.indented(indent) : code.body());
  frame.merge(block);
}
