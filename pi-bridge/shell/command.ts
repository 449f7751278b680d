import type { Analysis } from "./analysis.ts";
import { inSubshell, type Context } from "./context.ts";
import { linesOf, noText, type Access, type Reach, type Text } from "./effects.ts";
import type { Invocation } from "./programs/invocation.ts";

/** One run of a program, as its entry in the program table sees it. */
export class Command {
  readonly name: string;
  readonly invocation: Invocation;
  readonly operands: readonly string[];
  readonly context: Context;
  readonly analysis: Analysis;

  constructor(name: string, invocation: Invocation, context: Context) {
    this.name = name;
    this.invocation = invocation;
    this.operands = invocation.operands;
    this.context = context;
    this.analysis = context.analysis;
  }

  /** Whether any of these options, separated by spaces, is given. */
  has(names: string): boolean {
    const { given } = this.invocation;
    if (given === undefined) return false;
    if (!names.includes(" ")) return given.has(names);
    return names.split(" ").some((name) => given.has(name));
  }

  values(name: string): string[] {
    const values: string[] = [];
    if (!this.has(name)) return values;
    for (const { names, value } of this.invocation.options)
      if (value !== undefined && names.includes(name)) values.push(value);
    return values;
  }

  value(name: string): string | undefined {
    return this.values(name).at(-1);
  }

  locate(word: string): string {
    return this.analysis.locate(this.context.scope.cwd, word);
  }

  read(word: string, reach?: Reach): void {
    this.#access("read", word, reach);
  }

  write(word: string, reach?: Reach): void {
    this.#access("write", word, reach);
  }

  #access(kind: Access["kind"], word: string, reach: Reach = {}): void {
    if (word === "" || word === "-") return;
    // Which file `head -1` picks from a list is not known, so a word may hold them all.
    if (word.includes("\n")) return linesOf(word).forEach((one) => this.#access(kind, one, reach));
    // A slash after a link's name leads through it.
    const entry = reach.entry && !word.endsWith("/") && !word.endsWith("/.");
    const { folder, hollow, inPlace, tree, text, ifPresent, spares } = reach;
    const { by } = this.context;
    this.analysis.record({
      kind,
      path: this.locate(word),
      by,
      entry,
      folder,
      hollow,
      inPlace,
      tree,
      text,
      ifPresent,
      spares,
    });
  }

  /** What these files hold, or else the standard input. */
  contents(words: readonly string[]): Text {
    const { analysis, context } = this;
    if (words.length === 0) return context.input;
    const one = (word: string): Text =>
      word === "-" || word === "/dev/stdin" ? context.input : analysis.contents(this.locate(word));
    return analysis.joined(words.map(one));
  }

  /** The context of a child process, which starts in `folder`. */
  child(folder = "."): Context {
    const context = inSubshell(this.context);
    context.scope.cwd = this.locate(folder);
    return context;
  }

  run(words: readonly string[], context = this.context): Text {
    return words.length === 0 ? noText : context.shell.run(words, context);
  }

  script(source: string, context = this.child()): Text {
    return context.shell.script(source, context);
  }
}
