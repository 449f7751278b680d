/** Reads an expression, from the loosest operator down, and makes the calls in it. */
import { Cursor } from "./cursor.ts";
import { Frame } from "./frame.ts";
import { readArrow, readFunction, readLambda } from "./functions.ts";
import { callLibrary } from "./library.ts";
import { isIn, memberOf } from "./results.ts";
import { tokenise, type Token } from "./tokens.ts";
import { anyOf, concatenate, formatted, negated, NOTHING, testOf, tupleOf, type Value } from "./value.ts";

const IGNORED = ["await", "async", "new", "\n"];
const EITHER = ["or", "and", "||", "&&", "??"];
const ORDERS = ["<", "<=", ">", ">=", "is"];
const EQUALITIES = ["==", "===", "!=", "!=="];

/** With `a if test else b` and `test ? a : b`, it may be either. */
export function expression(code: Cursor, frame: Frame): Value {
  const first = either(code, frame);
  if (!code.take(frame.isPython ? "if" : "?")) return first;
  const second = either(code, frame);
  const third = code.takeAny(["else", ":"]) ? nestedExpression(code, frame) : NOTHING;
  return anyOf([frame.isPython ? first : second, third]);
}

function nestedExpression(code: Cursor, frame: Frame): Value {
  return frame.program.command.analysis.nested(() => expression(code, frame));
}

export function either(code: Cursor, frame: Frame): Value {
  const values = [comparison(code, frame)];
  while (code.takeAny(EITHER)) values.push(comparison(code, frame));
  return anyOf(values);
}

function comparison(code: Cursor, frame: Frame): Value {
  let isNegated = false;
  while (code.take("not") || code.take("!")) isNegated = !isNegated;
  let value = sum(code, frame);
  const operator = code.peek();
  if (code.takeAny(EQUALITIES)) value = testOf(value, "equals", sum(code, frame));
  else if (code.takeAny(ORDERS)) sum(code, frame);
  else if (code.take("in") || (code.take("not") && code.take("in"))) value = isIn(value, sum(code, frame));
  return isNegated === (operator === "not" || operator.startsWith("!=")) ? value : negated(value);
}

function sum(code: Cursor, frame: Frame): Value {
  let value = chain(code, frame);
  const operators = frame.isPython ? ["+", "/", "%", '"'] : ["+"];
  for (let operator = code.peek(); operators.includes(operator); operator = code.peek()) {
    if (operator === '"' && value.texts.length === 0) break;
    // In Python, strings side by side are one.
    if (operator !== '"') code.next();
    value = frame.paid(combined(value, operator, chain(code, frame)));
  }
  return value;
}

function combined(left: Value, operator: string, right: Value): Value {
  if (operator === "%") return formatted(left, /%[sd]/, right.items ?? [right]);
  if (left.items && right.items) return tupleOf([...left.items, ...right.items]);
  return { texts: concatenate([left, right], operator === "/" ? "/" : ""), isPath: operator === "/" };
}

/** A value with the members, calls and indexes that follow it. */
function chain(code: Cursor, frame: Frame): Value {
  let value = atom(code, frame);
  let receiver: Value | undefined;
  let name = value.name;
  const call = (args: Value[]): Value => {
    const { command, language } = frame.program;
    args.concat(receiver ?? []).forEach((given) => frame.paid(given));
    return (
      value.call?.(args) ?? callLibrary({ name: value.name ?? `.${name}`, receiver, args, language, command })
    );
  };
  for (;;) {
    if (code.peek() === "\n" && code.peek(1) === ".") code.next();
    const next = code.peek();
    if (code.takeAny([".", "?."])) {
      receiver = value;
      name = code.next();
      value = member(receiver, name, code, frame);
    } else if (next === "(") {
      value = call(group(code, frame));
      receiver = name = undefined;
    } else if (next === "[") value = indexed(value, code, frame);
    else if (next === '"' && value.name && frame.program.language === "script")
      return call(bareArguments(code, frame));
    else return value;
  }
}

/** Perl and Ruby need no brackets around arguments. */
function bareArguments(code: Cursor, frame: Frame): Value[] {
  const args = [atom(code, frame)];
  while (code.take(",")) args.push(atom(code, frame));
  return args;
}

function member(owner: Value, name: string, code: Cursor, frame: Frame): Value {
  const isOwn = owner.name === "self" || owner.name === "this";
  if (isOwn && code.take("=")) frame.set(`.${name}`, nestedExpression(code, frame));
  const value = memberOf(frame.paid(owner), name, frame.program.command);
  return (isOwn || !value.name ? frame.get(`.${name}`) : frame.get(value.name)) ?? value;
}

function indexed(owner: Value, code: Cursor, frame: Frame): Value {
  const { items = [] } = frame.paid(owner);
  const isSlice = code.peek(2) === ":";
  const [{ name, texts } = NOTHING] = group(code, frame);
  if (texts.length === 1 && texts[0]) return memberOf(owner, texts[0], frame.program.command);
  return isSlice ? tupleOf(items.slice(Number(name) || 0)) : (items[Number(name)] ?? anyOf(items));
}

/** What is in the brackets that open here. A comprehension's loop is read before what it gives. */
function group(code: Cursor, frame: Frame): Value[] {
  const opener = code.peek();
  const inner = code.bracketed();
  const given = frame.isPython ? inner.upTo("for") : inner;
  if (given === inner || inner.left === 0) return frame.read(given, opener);
  const loop = new Frame(frame);
  loop.read(inner, opener);
  const values = loop.read(given, opener);
  return opener === "(" ? [tupleOf(values)] : values;
}

export function atom(code: Cursor, frame: Frame): Value {
  const { isPython } = frame;
  while (code.takeAny(IGNORED));
  const token = code.token();
  if (!token || (token.kind === "mark" && token.closer === undefined)) return NOTHING;
  if (!isPython && token.kind !== "string" && code.peek(code.after(0)) === "=>")
    return readArrow(code, frame);
  if (code.take(isPython ? "lambda" : "function")) return (isPython ? readLambda : readFunction)(code, frame);
  if (token.closer !== undefined) {
    const isLone = token.text === "(" && code.peek(code.after(0) - 2) !== ",";
    const items = group(code, frame);
    return isLone && items.length === 1 ? anyOf(items) : tupleOf(items);
  }
  code.next();
  if (token.kind === "string") return { texts: filledIn(token, frame) };
  return frame.get(token.text) ?? { texts: [], name: token.text };
}

function filledIn({ text, holes }: Token, frame: Frame): string[] {
  if (!holes) return [text];
  const fill = (code: string): Value =>
    frame.read(new Cursor(tokenise(code, frame.program.language)))[0] ?? NOTHING;
  return concatenate(text.split(holes).map((piece, index) => (index % 2 ? fill(piece) : { texts: [piece] })));
}
