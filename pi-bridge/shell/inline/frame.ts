import type { Command } from "../command.ts";
import type { Cursor } from "./cursor.ts";
import { memberOf } from "./results.ts";
import type { Language } from "./tokens.ts";
import { anyOf, NOTHING, type Value } from "./value.ts";

const DECLARING = ["const", "let", "var", "\n"];

/** What all the frames of one piece of code share. */
interface Program {
  command: Command;
  language: Language;
  /** Reads statements, which expressions and functions hold in their turn. */
  sequence: (code: Cursor, frame: Frame, opener: string) => Value[];
  /** The Python class whose `__init__` comes next. */
  className: string;
  /** The functions that are defined and have not been called. */
  uncalled: Set<NonNullable<Value["call"]>>;
  /** How many more tokens may be read again, for functions that are called more than once. */
  allowance: number;
  /** How many calls are being followed. */
  depth: number;
}

/** The variables of the code's top level, of one call to a function, or of a block that may not run. */
export class Frame {
  readonly program: Program;
  readonly isPython: boolean;
  readonly returned: Value[] = [];
  readonly #outer: Frame | undefined;
  readonly #names = new Map<string, Value>();

  constructor(within: Frame | Program) {
    this.#outer = within instanceof Frame ? within : undefined;
    this.program = within instanceof Frame ? within.program : within;
    this.isPython = this.program.language === "python";
  }

  read(code: Cursor, opener = ""): Value[] {
    return this.program.command.analysis.nested(() => this.program.sequence(code, this, opener));
  }

  /** Work on a value goes by its size. */
  paid(value: Value): Value {
    const size = value.texts.reduce((sum, text) => sum + 16 + text.length / 8, 0);
    this.program.command.analysis.spend("text", size + 16 * (value.items?.length ?? 0));
    return value;
  }

  get(name: string): Value | undefined {
    return this.#names.get(name) ?? this.#outer?.get(name);
  }

  /** The members of `self` and `this` go by `.name`, and are one for all objects. */
  set(name: string, value: Value): void {
    if (this.#outer && name.startsWith(".")) this.#outer.set(name, value);
    else this.#names.set(name, value);
  }

  /** Takes over what a block did that may not have run, so that a variable it set has both values. */
  merge(block: Frame): void {
    for (const value of block.returned) this.returned.push(value);
    block.#names.forEach((value, name) => {
      const before = this.get(name);
      const isData = before && (before.texts.length > 0 || before.items);
      this.set(name, isData ? anyOf([before, value]) : value);
    });
  }

  /** Gives the names in a pattern, such as `a, (b, c)` or `{ a, b: c }`, their parts of a value that may be any of these. */
  bind(pattern: Cursor, values: readonly Value[]): void {
    const parts = pattern.parts();
    const [only] = parts;
    if (!only || parts.length > 1) return this.#bindEach(parts, values);
    while (only.takeAny(DECLARING));
    const opener = only.peek();
    // With no value, a name may still be a module's or a library function's.
    if (only.token()?.closer === undefined)
      return this.set(opener, values.length > 0 ? anyOf(values) : { texts: [], name: opener });
    this.program.command.analysis.nested(() => {
      if (opener === "{") this.#bindMembers(only.bracketed().parts(), values);
      else this.#bindEach(only.bracketed().parts(), values);
    });
  }

  #bindEach(patterns: readonly Cursor[], values: readonly Value[]): void {
    patterns.forEach((pattern, index) =>
      this.bind(
        pattern,
        values.map(({ items }) => items?.[index] ?? NOTHING),
      ),
    );
  }

  #bindMembers(patterns: readonly Cursor[], values: readonly Value[]): void {
    for (const pattern of patterns) {
      while (pattern.take("\n"));
      const key = pattern.peek(1) === ":" ? pattern.next() : pattern.peek();
      pattern.take(":");
      const members = (values.length > 0 ? values : [NOTHING]).map((value) =>
        memberOf(value, key, this.program.command),
      );
      this.bind(
        pattern,
        members.map((member) => ({ ...member, name: member.name ?? key })),
      );
    }
  }
}
