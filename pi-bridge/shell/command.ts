import type { ParsedScript } from "unbash";
import type { Analysis } from "./analysis.ts";
import { noText, type Access, type Reach, type Run, type Text } from "./effects.ts";
import type { Invocation, Option } from "./programs/invocation.ts";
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
  /** The runs whose output comes here. */
  feeders: readonly Run[];
  /** The run that is answerable for what happens here. */
  by: Run | undefined;
}

/** A subshell has a scope of its own. */
export function inSubshell({ analysis, shell, scope, input, feeders, by }: Context): Context {
  return { analysis, shell, scope: new Scope(scope), input, feeders, by };
}

export function withInput(context: Context, input: Text, feeders = context.feeders): Context {
  const { analysis, shell, scope, by } = context;
  return { analysis, shell, scope, input, feeders, by };
}

/** Notes that a program runs here. */
export function addRun(program: string, invocation: Invocation, context: Context): Run {
  const { analysis, scope, input, feeders } = context;
  const run = { program, invocation, cwd: scope.cwd, input, feeders };
  analysis.effects.runs.push(run);
  return run;
}

/** One run of a program, as its entry in the program table sees it. */
export class Command {
  readonly name: string;
  readonly invocation: Invocation;
  readonly operands: readonly string[];
  readonly context: Context;
  readonly analysis: Analysis;
  /** Every spelling of the options that are given. */
  #given: Set<string> | undefined;

  constructor(name: string, invocation: Invocation, context: Context) {
    this.name = name;
    this.invocation = invocation;
    this.operands = invocation.operands;
    this.context = context;
    this.analysis = context.analysis;
  }

  /** Whether any of these options, separated by spaces, is given. */
  has(names: string): boolean {
    const { options } = this.invocation;
    if (options.length === 0) return false;
    const given = (this.#given ??= spellingsOf(options));
    return names.includes(" ") ? names.split(" ").some((name) => given.has(name)) : given.has(names);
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

function spellingsOf(options: readonly Option[]): Set<string> {
  const given = new Set<string>();
  options.forEach(({ names }) => names.forEach((name) => given.add(name)));
  return given;
}
