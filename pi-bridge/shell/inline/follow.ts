/**
 * Finds the plain file and shell calls in inline code. It reads expressions and skips the rest of the grammar, which
 * is enough to follow a path through variables, loops and a helper function.
 */
import type { Command } from "../command.ts";
import { applyCall, memberOf } from "./calls.ts";
import { tokenise, type Language, type Token } from "./tokens.ts";
import { anyOf, concatenate, formatted, listOf, NOTHING, type Value } from "./value.ts";

const CLOSERS = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

export function followCode(
  code: string,
  language: Language,
  args: readonly string[],
  command: Command,
): void {
  command.analysis.unsure(`only the plain file and shell calls in ${command.name} code are seen`);
  command.analysis.spend("text", code.length * 4);
  const tokens = tokenise(code, language);
  const argv = listOf([command.name, ...args]);
  const names = new Map<string, Value>([
    ["sys.argv", argv],
    ["process.argv", argv],
    ["__dirname", { texts: ["."] }],
  ]);
  const state: State = { command, language, names, helpers: new Map(), isLive: false };
  // A comprehension and a helper use their variables before the code gives them values, so a first pass learns those.
  if (/\b(for|def|function)\b|=>/.test(code)) new Reader(tokens, state).sequence();
  new Reader(tokens, { ...state, isLive: true }).sequence();
}

interface State {
  command: Command;
  language: Language;
  names: Map<string, Value>;
  /** The arguments of each call to a function that the code may itself define. */
  helpers: Map<string, Value[][]>;
  /** Whether calls take effect. */
  isLive: boolean;
}

class Reader {
  readonly #tokens: readonly Token[];
  readonly #state: State;
  #at = 0;

  constructor(tokens: readonly Token[], state: State) {
    this.#tokens = tokens;
    this.#state = state;
  }

  /** The values up to `closer`. A function among them is called with each of `given`. */
  sequence(closer?: string, given?: Value): Value[] {
    const values: Value[] = [];
    while (this.#at < this.#tokens.length && !(closer && this.#take(closer))) {
      const value = this.#item(closer, given);
      if (value) values.push(value);
    }
    return values;
  }

  #peek(ahead = 0): string | undefined {
    const token = this.#tokens[this.#at + ahead];
    return token?.kind === "string" ? '"' : token?.text;
  }

  #next(): string {
    return this.#tokens[this.#at++]?.text ?? "";
  }

  #take(...texts: string[]): boolean {
    const isNext = texts.includes(this.#peek() ?? "");
    if (isNext) this.#at++;
    return isNext;
  }

  #item(closer: string | undefined, given: Value | undefined): Value | undefined {
    const { names } = this.#state;
    const token = this.#tokens[this.#at];
    const [word = "", next] = [this.#peek(), this.#peek(1)];
    if (word === "for" && this.#loop()) return undefined;
    if (this.#take("def", "function"))
      return this.#parameters(this.#peek() === "(" ? "" : this.#next(), given);
    if (this.#isArrow()) return this.#parameters("", given);
    if (token?.kind === "name" && (next === "=" || (next === ":" && closer === "}"))) {
      this.#at += 2;
      if (this.#isArrow()) return this.#parameters(word, given);
      const value = this.#expression();
      if (closer !== ")" && next === "=")
        names.set(word, value.name || value.items || value.texts.length > 0 ? value : NOTHING);
      return { ...value, key: word };
    }
    if (token?.kind === "mark" && !CLOSERS.has(word) && this.#take(word)) return undefined;
    const value = this.#expression();
    if (this.#take("as")) names.set(this.#peek() ?? "", value);
    return value;
  }

  /** `for x in list`, and `for (const x of list)`, whose closing bracket is then skipped like any stray mark. */
  #loop(): boolean {
    const offset = [2, 3, 4, 5, 6].find((ahead) => /^(in|of)$/.test(this.#peek(ahead) ?? ""));
    if (offset === undefined) return false;
    const hasBracket = this.#peek(1) === "(" && this.#state.language === "javascript";
    const variables = this.#tokens
      .slice(this.#at + 1, this.#at + offset)
      .filter(({ kind, text }) => kind === "name" && !/^(const|let|var)$/.test(text));
    this.#at += offset + 1;
    const { items = [] } = this.#expression();
    if (hasBracket) this.#take(")");
    variables.forEach(({ text }, index) => {
      this.#state.names.set(
        text,
        anyOf(variables.length === 1 ? items : items.flatMap((item) => item.items?.[index] ?? [])),
      );
    });
    return true;
  }

  #isArrow(): boolean {
    if (this.#peek() !== "(") return this.#peek(1) === "=>" && this.#tokens[this.#at]?.kind === "name";
    const end = [1, 2, 4, 6, 8].find((ahead) => this.#peek(ahead) === ")");
    return end !== undefined && this.#peek(end + 1) === "=>";
  }

  /** Gives a function's parameters the values that it is called with. Its body is then read like any other code. */
  #parameters(helper: string, given: Value | undefined): undefined {
    const parameters = this.#take("(") ? this.#parameterList() : [this.#next()];
    const calls = given ? [[given]] : (this.#state.helpers.get(helper) ?? []);
    parameters.forEach((name, index) =>
      this.#state.names.set(name, anyOf(calls.flatMap((args) => args[index] ?? []))),
    );
    return undefined;
  }

  #parameterList(): string[] {
    const names: string[] = [];
    while (this.#at < this.#tokens.length && !this.#take(")")) {
      const isName = this.#peek(-1) === "(" || this.#peek(-1) === ",";
      const text = this.#next();
      if (isName) names.push(text);
    }
    return names;
  }

  #expression(): Value {
    let value = this.#chain();
    const joiners = this.#state.language === "python" ? ["+", "/", "%"] : ["+"];
    while (this.#take(...joiners)) {
      const operator = this.#peek(-1);
      const isPath = operator === "/";
      const right = this.#chain();
      if (operator === "%") value = formatted(value, /%[sd]/, right.items ?? [right]);
      else if (value.items && right.items) value = { texts: [], items: [...value.items, ...right.items] };
      else value = { texts: concatenate([value, right], isPath ? "/" : ""), isPath };
      this.#state.command.analysis.spend("text", value.texts.join("").length + (value.items?.length ?? 0));
    }
    return value;
  }

  /** A value with the members, calls and indexes that follow it. */
  #chain(): Value {
    let value = this.#atom();
    for (let receiver: Value | undefined, member = value.name; ;) {
      if (this.#peek() === "\n" && this.#peek(1) === ".") this.#at++;
      if (this.#take(".")) {
        receiver = value;
        member = this.#next();
        value = memberOf(receiver, member);
        value = this.#state.names.get(value.name ?? "") ?? value;
      } else if (this.#take("(")) {
        const args = this.#group(")", receiver?.items && anyOf(receiver.items));
        value = this.#call(value, receiver, member, args);
        receiver = member = undefined;
      } else if (
        this.#peek() === "[" &&
        !/^(in|of|return|const|let)$/.test(value.name ?? "") &&
        this.#take("[")
      ) {
        const [index] = this.#group("]");
        value = value.items?.[Number(index?.name)] ?? anyOf(value.items ?? []);
      } else if (this.#state.language === "script" && value.name && this.#peek() === '"') {
        // Perl and Ruby need no brackets around arguments.
        const args = [this.#atom()];
        while (this.#take(",")) args.push(this.#atom());
        return this.#call(value, receiver, member, args);
      } else return value;
    }
  }

  #call(callee: Value, receiver: Value | undefined, member: string | undefined, args: Value[]): Value {
    const { helpers, isLive, command, language } = this.#state;
    if (!isLive && !receiver && member) {
      if (!helpers.has(member)) helpers.set(member, []);
      helpers.get(member)?.push(args);
    }
    return applyCall({ name: callee.name ?? `.${member}`, receiver, args, isLive, language, command });
  }

  #group(closer: string, given?: Value): Value[] {
    return this.#state.command.analysis.nested(() => this.sequence(closer, given));
  }

  #atom(): Value {
    while (this.#take("await", "new", "\n"));
    const token = this.#tokens[this.#at];
    const closer = CLOSERS.get(this.#peek() ?? "");
    if (!token || (token.kind === "mark" && !closer)) return NOTHING;
    this.#at++;
    if (token.kind === "string") return this.#string(token);
    if (!closer) return this.#state.names.get(token.text) ?? { texts: [], name: token.text };
    const items = this.#group(closer);
    return closer === ")" && items.length === 1 ? anyOf(items) : { texts: [], items };
  }

  #string({ text, holes }: Token): Value {
    if (!holes) return { texts: [text] };
    const fill = (code: string): Value =>
      this.#state.command.analysis.nested(
        () => new Reader(tokenise(code, this.#state.language), this.#state).sequence()[0] ?? NOTHING,
      );
    return {
      texts: concatenate(
        text.split(holes).map((piece, index) => (index % 2 ? fill(piece) : { texts: [piece] })),
      ),
    };
  }
}
