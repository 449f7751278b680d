/**
 * Reads expressions, assignments, loops and functions, and skips the rest of the grammar. That is enough to follow a
 * path to the call that uses it. A loop's body is read once, with a variable that has all of its values.
 */
import type { Analysis } from "../analysis.ts";
import { UNKNOWN } from "../effects.ts";
import { Cursor } from "./cursor.ts";
import { Frame } from "./frame.ts";
import { callLibrary } from "./library.ts";
import { isIn, memberOf } from "./results.ts";
import { tokenise, type Token } from "./tokens.ts";
import {
  anyOf,
  concatenate,
  formatted,
  membersOf,
  negated,
  NOTHING,
  testOf,
  tupleOf,
  type Value,
} from "./value.ts";

const KEYWORDS = ["for", "if", "else", "return", "const", "let", "var"];
const PYTHON_KEYWORDS = ["for", "if", "elif", "else", "return", "def", "class"];
/** Before a colon, these start a block and are no name with a type. */
const BLOCKS = ["try", "except", "finally"];
const IGNORED = ["await", "async", "new", "\n"];
const EITHER = ["or", "and", "||", "&&", "??"];
const ORDERS = ["<", "<=", ">", ">=", "is"];
const EQUALITIES = ["==", "===", "!=", "!=="];
/** How deep calls are followed, which is also how far a function that walks a folder gets. */
const MAX_DEPTH = 6;

type Defined = Value & Required<Pick<Value, "call">>;

export class Reader {
  readonly #code: Cursor;
  readonly #frame: Frame;
  readonly #analysis: Analysis;
  readonly #isPython: boolean;
  /** The class whose `__init__` comes next. */
  #className = "";

  constructor(code: Cursor, frame: Frame) {
    this.#code = code;
    this.#frame = frame;
    this.#analysis = frame.program.command.analysis;
    this.#isPython = frame.program.language === "python";
  }

  /** A JavaScript function may be called before its definition. */
  hoist(): void {
    const code = this.#code.copy();
    const reader = new Reader(code, this.#frame);
    while (code.left > 0) {
      code.upTo(({ text }) => text === "function");
      if (code.take("function")) this.#frame.program.uncalled.delete(reader.#function().call);
    }
  }

  /** The values of the statements, or of what is in a pair of brackets. */
  sequence(opener = ""): Value[] {
    const values: Value[] = [];
    while (this.#code.left > 0) {
      const value = this.#item(opener);
      if (value) values.push(value);
    }
    return values;
  }

  #read(code: Cursor, opener = "", frame = this.#frame): Value[] {
    return this.#analysis.nested(() => new Reader(code, frame).sequence(opener));
  }

  /** Work on a value goes by its size. */
  #paid(value: Value): Value {
    const size = value.texts.reduce(
      (sum, text) => sum + 16 + text.length / 8,
      16 * (value.items?.length ?? 0),
    );
    this.#analysis.spend("text", size);
    return value;
  }

  #nestedExpression(): Value {
    return this.#analysis.nested(() => this.#expression());
  }

  #item(opener: string): Value | undefined {
    const code = this.#code;
    const token = code.token();
    if (token?.kind === "mark" && token.closer === undefined && token.text !== "!") return void code.next();
    if (token?.kind === "name" && this.#statement(token.text)) return undefined;
    if (opener === "" && this.#startsPattern() && this.#unpacks()) return undefined;
    if (token?.kind === "name" && code.peek(1) === "=") return this.#assignment(opener === "(");

    const isBareKey = token?.kind === "name" && code.peek(1) === ":" && !this.#isPython;
    const value = this.#expression();
    if (opener === "{" && code.take(":"))
      return { ...this.#expression(), key: isBareKey ? token.text : (value.texts[0] ?? UNKNOWN) };
    if (code.take("as")) this.#frame.set(code.next(), value);
    return value;
  }

  /** Reads the statement that this keyword starts, if it is one that matters. */
  #statement(keyword: string): boolean {
    const code = this.#code;
    const indent = code.token(-1)?.indent ?? 0;
    if (!code.takeAny(this.#isPython ? PYTHON_KEYWORDS : KEYWORDS)) return false;
    if (keyword === "for") this.#loop();
    else if (keyword === "if" || keyword === "elif") this.#filter(indent);
    else if (keyword === "else") this.#branch(indent);
    else if (keyword === "return")
      this.#frame.returned.push(code.peek() === "\n" ? NOTHING : this.#expression());
    else if (keyword === "def") this.#method(indent);
    else if (keyword === "class") this.#className = code.next();
    else if (code.peek(1) !== ",") this.#unpacks();
    return true;
  }

  /** `name = value`, which in a call's brackets only names an argument. */
  #assignment(isArgument: boolean): Value | undefined {
    const key = this.#code.next();
    this.#code.next();
    if (isArgument) return { ...this.#expression(), key };
    this.#frame.set(
      key,
      this.#tuple(() => this.#expression()),
    );
    return undefined;
  }

  /** Python has no keyword before what it assigns to. */
  #startsPattern(): boolean {
    const code = this.#code;
    return (
      this.#isPython &&
      "\n;".includes(code.peek(-1)) &&
      ",:".includes(code.peek(1)) &&
      !BLOCKS.includes(code.peek())
    );
  }

  /** Reads `a, b = x, y`, `[a, b] = pair`, `{ a, b: c } = object` or `a: Type = x`, if that is what comes next. */
  #unpacks(): boolean {
    const code = this.#code;
    const ahead = code.copy();
    ahead.upTo(({ text }) => "=;\n".includes(text) || KEYWORDS.includes(text));
    if (ahead.peek() !== "=") return false;
    const pattern = code.upTo(({ text }) => text === "=");
    code.next();
    this.#frame.bind(
      pattern.upTo(({ text }) => text === ":"),
      [this.#tuple(() => this.#expression())],
    );
    return true;
  }

  /** In Python, values with commas between them need no brackets. */
  #tuple(read: () => Value): Value {
    const values = [read()];
    while (this.#isPython && this.#code.take(",")) values.push(read());
    return values.length > 1 ? tupleOf(values) : anyOf(values);
  }

  /** `for x in list`, and `for (const x of list)`. */
  #loop(): void {
    const code = !this.#isPython && this.#code.peek() === "(" ? this.#code.bracketed() : this.#code;
    const pattern = code.upTo(({ text }) => text === "in" || text === "of" || text === "\n");
    if (!code.takeAny(["in", "of"])) return void this.#read(pattern);
    const reader = new Reader(code, this.#frame);
    this.#frame.bind(pattern, membersOf(this.#paid(reader.#tuple(() => reader.#either()))));
  }

  /** Where a loop asks about each name, only those that pass go into the block, or past a `continue`. */
  #filter(indent: number): void {
    const code = this.#code;
    const { test } = this.#isPython ? this.#either() : this.#atom();
    if (!test || test.subject.texts.length < 2) return this.#branch(indent);
    const { subject, passes } = test;
    const all = subject.texts;
    const action = [0, 1, 2, 3].map((ahead) => code.peek(ahead)).find((text) => !":{\n".includes(text));
    const skips = action === "continue" || action === "return";
    this.#paid(subject);
    subject.texts = all.filter((text) => passes(text) !== skips);
    // In a comprehension, the test is on all that it gives.
    if (skips || code.left === 0) return;
    this.#branch(indent);
    subject.texts = all;
  }

  #branch(indent: number): void {
    const code = this.#code;
    if (this.#isPython ? code.peek() !== ":" : code.peek() === "if") return;
    const block = new Frame(this.#frame);
    this.#read(this.#isPython ? code.indented(indent) : this.#body(), "", block);
    this.#frame.merge(block);
  }

  /** A block in braces, or else the one expression or statement that stands for it. */
  #body(): Cursor {
    const code = this.#code;
    while (code.take("\n"));
    return code.peek() === "{" ? code.bracketed() : code.upTo(({ text }) => ",;\n".includes(text));
  }

  #method(indent: number): void {
    const code = this.#code;
    const name = code.next();
    const parameters = code.bracketed();
    const isMethod = parameters.take("self");
    parameters.take(",");
    code.upTo(({ text }) => text === ":");
    const value = this.#define(parameters, code.indented(indent));
    this.#frame.set(name === "__init__" ? this.#className : isMethod ? `.${name}` : name, value);
  }

  #function(): Defined {
    const code = this.#code;
    const name = code.peek() === "(" ? "" : code.next();
    const parameters = code.bracketed();
    code.upTo(({ text }) => "{;\n".includes(text));
    const value = this.#define(parameters, this.#body());
    this.#frame.set(name, value);
    return value;
  }

  #arrow(): Value {
    const code = this.#code;
    const parameters = code.peek() === "(" ? code.bracketed() : code.upTo(({ text }) => text === "=>");
    code.take("=>");
    const isExpression = code.peek() !== "{";
    return this.#define(parameters, this.#body(), isExpression);
  }

  #lambda(): Value {
    const parameters = this.#code.upTo(({ text }) => text === ":");
    this.#code.next();
    return this.#define(parameters, this.#body(), true);
  }

  /** A function's body is read at each call, while the allowance lasts. */
  #define(parameters: Cursor, body: Cursor, isExpression = false): Defined {
    const { program } = this.#frame;
    const call = (args: Value[]): Value => {
      if (program.depth === MAX_DEPTH) return NOTHING;
      const isFirst = program.uncalled.delete(call);
      if (!isFirst && (program.allowance -= body.left + parameters.left + 1) < 0) return NOTHING;
      program.depth++;
      const frame = new Frame(this.#frame);
      this.#pass(args, parameters.copy().parts(), frame);
      const values = this.#read(body.copy(), "", frame);
      program.depth--;
      return anyOf(isExpression ? values : frame.returned);
    };
    program.uncalled.add(call);
    return { texts: [], call };
  }

  #pass(args: readonly Value[], parameters: readonly Cursor[], frame: Frame): void {
    const positional = args.filter(({ key }) => key === undefined);
    parameters.forEach((parameter, index) => {
      const pattern = parameter.upTo(({ text }) => text === "=").upTo(({ text }) => text === ":");
      const given = positional[index] ?? args.find(({ key }) => key === pattern.peek());
      frame.bind(pattern, given ? [given] : this.#read(parameter));
    });
  }

  /** With `a if test else b` and `test ? a : b`, it may be either. */
  #expression(): Value {
    const code = this.#code;
    const first = this.#either();
    if (!code.take(this.#isPython ? "if" : "?")) return first;
    const second = this.#either();
    const third = code.takeAny(["else", ":"]) ? this.#nestedExpression() : NOTHING;
    return anyOf([this.#isPython ? first : second, third]);
  }

  #either(): Value {
    const values = [this.#comparison()];
    while (this.#code.takeAny(EITHER)) values.push(this.#comparison());
    return anyOf(values);
  }

  #comparison(): Value {
    const code = this.#code;
    let isNegated = false;
    while (code.take("not") || code.take("!")) isNegated = !isNegated;
    let value = this.#sum();
    const operator = code.peek();
    if (code.takeAny(EQUALITIES)) value = testOf(value, "equals", this.#sum());
    else if (code.takeAny(ORDERS)) this.#sum();
    else if (code.take("in") || (code.take("not") && code.take("in"))) value = isIn(value, this.#sum());
    return isNegated === (operator === "not" || operator.startsWith("!=")) ? value : negated(value);
  }

  #sum(): Value {
    const code = this.#code;
    let value = this.#chain();
    const operators = this.#isPython ? ["+", "/", "%", '"'] : ["+"];
    for (let operator = code.peek(); operators.includes(operator); operator = code.peek()) {
      if (operator === '"' && value.texts.length === 0) break;
      // In Python, strings side by side are one.
      if (operator !== '"') code.next();
      value = combined(value, operator, this.#chain());
      this.#paid(value);
    }
    return value;
  }

  /** A value with the members, calls and indexes that follow it. */
  #chain(): Value {
    const code = this.#code;
    let value = this.#atom();
    for (let receiver: Value | undefined, member = value.name; ;) {
      if (code.peek() === "\n" && code.peek(1) === ".") code.next();
      if (code.take(".") || code.take("?.")) {
        receiver = value;
        member = code.next();
        value = this.#member(receiver, member);
      } else if (code.peek() === "(") {
        value = this.#call(value, receiver, member, this.#group());
        receiver = member = undefined;
      } else if (code.peek() === "[") value = this.#indexed(value);
      else if (code.peek() === '"' && value.name && this.#frame.program.language === "script") {
        // Perl and Ruby need no brackets around arguments.
        const args = [this.#atom()];
        while (code.take(",")) args.push(this.#atom());
        return this.#call(value, receiver, member, args);
      } else return value;
    }
  }

  #member(owner: Value, member: string): Value {
    const frame = this.#frame;
    const isOwn = owner.name === "self" || owner.name === "this";
    if (isOwn && this.#code.take("=")) frame.set(`.${member}`, this.#nestedExpression());
    const value = memberOf(this.#paid(owner), member, frame.program.command);
    return (isOwn || !value.name ? frame.get(`.${member}`) : frame.get(value.name)) ?? value;
  }

  #indexed(owner: Value): Value {
    const { items = [] } = this.#paid(owner);
    const isSlice = this.#code.peek(2) === ":";
    const [{ name, texts } = NOTHING] = this.#group();
    if (texts.length === 1 && texts[0]) return memberOf(owner, texts[0], this.#frame.program.command);
    return isSlice ? tupleOf(items.slice(Number(name) || 0)) : (items[Number(name)] ?? anyOf(items));
  }

  #call(callee: Value, receiver: Value | undefined, member: string | undefined, args: Value[]): Value {
    const { command, language } = this.#frame.program;
    args.concat(receiver ?? []).forEach((value) => this.#paid(value));
    return (
      callee.call?.(args) ??
      callLibrary({ name: callee.name ?? `.${member}`, receiver, args, language, command })
    );
  }

  /** What is in the brackets that open here. A comprehension's loop is read before what it gives. */
  #group(): Value[] {
    const opener = this.#code.peek();
    const inner = this.#code.bracketed();
    const given = this.#isPython ? inner.upTo(({ text }) => text === "for") : inner;
    if (given === inner || inner.left === 0) return this.#read(given, opener);
    const frame = new Frame(this.#frame);
    this.#read(inner, opener, frame);
    const values = this.#read(given, opener, frame);
    return opener === "(" ? [tupleOf(values)] : values;
  }

  #atom(): Value {
    const code = this.#code;
    while (code.takeAny(IGNORED));
    const token = code.token();
    if (!token || (token.kind === "mark" && token.closer === undefined)) return NOTHING;
    if (!this.#isPython && token.kind !== "string" && code.peek(code.after(0)) === "=>") return this.#arrow();
    if (code.take(this.#isPython ? "lambda" : "function"))
      return this.#isPython ? this.#lambda() : this.#function();
    if (token.closer !== undefined) {
      const isLone = token.text === "(" && code.peek(code.after(0) - 2) !== ",";
      const items = this.#group();
      return isLone && items.length === 1 ? anyOf(items) : tupleOf(items);
    }
    code.next();
    return token.kind === "string"
      ? this.#string(token)
      : (this.#frame.get(token.text) ?? { texts: [], name: token.text });
  }

  #string({ text, holes }: Token): Value {
    if (!holes) return { texts: [text] };
    const fill = (code: string): Value =>
      this.#read(new Cursor(tokenise(code, this.#frame.program.language)))[0] ?? NOTHING;
    return {
      texts: concatenate(
        text.split(holes).map((piece, index) => (index % 2 ? fill(piece) : { texts: [piece] })),
      ),
    };
  }
}

function combined(left: Value, operator: string, right: Value): Value {
  if (operator === "%") return formatted(left, /%[sd]/, right.items ?? [right]);
  if (left.items && right.items) return tupleOf([...left.items, ...right.items]);
  return { texts: concatenate([left, right], operator === "/" ? "/" : ""), isPath: operator === "/" };
}
