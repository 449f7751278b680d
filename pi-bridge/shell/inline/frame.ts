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
  /** The functions that are defined and have not been called. */
  uncalled: Set<NonNullable<Value["call"]>>;
  /** How many more tokens may be read again, for functions that are called more than once. */
  allowance: number;
  /** How many calls are being followed. */
  depth: number;
}

/** The variables of the code's top level, or of one call to a function. */
export class Frame {
  readonly program: Program;
  readonly returned: Value[] = [];
  readonly #outer: Frame | undefined;
  readonly #names = new Map<string, Value>();

  constructor(within: Frame | Program) {
    this.#outer = within instanceof Frame ? within : undefined;
    this.program = within instanceof Frame ? within.program : within;
  }

  get(name: string): Value | undefined {
    return this.#names.get(name) ?? this.#outer?.get(name);
  }

  /** The members of `self` and `this` go by `.name`, and are one for all objects. */
  set(name: string, value: Value): void {
    if (this.#outer && name.startsWith(".")) this.#outer.set(name, value);
    else this.#names.set(name, value);
  }

  /** Gives the names in a pattern, such as `a, (b, c)` or `{ a, b: c }`, their parts of a value that may be any of these. */
  bind(pattern: Cursor, values: readonly Value[]): void {
    const parts = pattern.parts();
    const [only] = parts;
    if (!only || parts.length > 1) return this.#bindEach(parts, values);
    while (only.takeAny(DECLARING));
    const opener = only.peek();
    if (only.token()?.closer === undefined) return this.set(only.next(), anyOf(values));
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
      const members = values.map((value) => memberOf(value, key, this.program.command));
      this.bind(
        pattern,
        members.map((member) => ({ ...member, name: member.name ?? key })),
      );
    }
  }
}
