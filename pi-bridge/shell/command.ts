import type { ParsedScript } from "unbash";
import type { Analysis } from "./analysis.ts";
import { noText, type Access, type Reach, type Run, type Text } from "./effects.ts";
import type { Invocation } from "./programs/invocation.ts";
import { Scope } from "./scope.ts";

/** The ways to follow a command. Each gives what it prints. */
export interface Shell {
  script(source: string | ParsedScript, context: Context): Text;
  run(words: readonly string[], context: Context): Text;
  /** Does to files what this command would, without counting as a run of its program. */
  imitate(words: readonly string[], context: Context): Text;
}

/** Where in a command line the analysis stands. */
export interface Context {
  analysis: Analysis;
  shell: Shell;
  scope: Scope;
  input: Text;
  /** The run that is answerable for what happens here. */
  by?: Run;
}

/** One run of a program, as its entry in the program table sees it. */
export class Command {
  readonly name: string;
  readonly invocation: Invocation;
  readonly operands: readonly string[];
  readonly context: Context;
  readonly analysis: Analysis;
  readonly #given = new Set<string>();

  constructor(name: string, invocation: Invocation, context: Context) {
    this.name = name;
    this.invocation = invocation;
    this.operands = invocation.operands;
    this.context = context;
    this.analysis = context.analysis;
    for (const { names } of invocation.options) for (const one of names) this.#given.add(one);
  }

  /** Whether any of these options, separated by spaces, is given. */
  has(names: string): boolean {
    return this.#given.size > 0 && names.split(" ").some((name) => this.#given.has(name));
  }

  values(name: string): string[] {
    return this.invocation.options.flatMap((one) => (one.names.includes(name) ? (one.value ?? []) : []));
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
    // A slash after a link's name leads through it.
    const entry = reach.entry && !/\/\.?$/.test(word);
    this.analysis.record({ ...reach, kind, path: this.locate(word), entry, by: this.context.by });
  }

  /** What these files hold, or else the standard input. */
  contents(words: readonly string[]): Text {
    const { analysis, context } = this;
    const one = (word: string): Text =>
      word === "-" || word === "/dev/stdin" ? context.input : analysis.contents(this.locate(word));
    return words.length === 0 ? context.input : analysis.joined(words.map(one));
  }

  /** The context of a child process, which starts in `folder`. */
  child(folder = "."): Context {
    const scope = new Scope(this.context.scope);
    scope.cwd = this.locate(folder);
    return { ...this.context, scope };
  }

  run(words: readonly string[], context = this.context): Text {
    return words.length === 0 ? noText : context.shell.run(words, context);
  }

  script(source: string, context = this.child()): Text {
    return context.shell.script(source, context);
  }
}
