/**
 * Walks a script as the shell would run it. No test is decided, so every branch counts as taken, and a loop goes
 * round once for each value that is known.
 */
import type { AndOr, Assignment, Command, CompoundList, For, ParsedScript } from "unbash";
import type { Function as ShellFunction, Pipeline, PipelineNode, Select, Statement, While } from "unbash";
import { inSubshell, withInput, type Context, type Shell } from "./command.ts";
import { LimitError, linesOf, noText, UNKNOWN, unknownText, type Text } from "./effects.ts";
import { applyProgram } from "./programs/apply.ts";
import { redirected } from "./redirects.ts";
import { parse } from "./syntax/full.ts";
import { parsePlain } from "./syntax/plain.ts";
import { expandText, expandWord, followSubstitutions } from "./words.ts";

/** A loop over a long file is working through data and not through paths, so its start is enough to go by. */
const MAX_LINES = 4500;

export class Interpreter implements Shell {
  /** The functions being followed, innermost last, each with the way to undo its `local` variables. */
  readonly #calls = new Map<ShellFunction, (() => void)[]>();
  #hasBranched = false;

  script(source: string | ParsedScript, context: Context): Text {
    const { analysis } = context;
    if (typeof source === "string") analysis.spend("text", source.length * 4);
    // A carriage return at a line's end is a slip of the keyboard, and no part of a name.
    const script =
      typeof source === "string" ? (parsePlain(source) ?? parse(source.replaceAll("\r\n", "\n"))) : source;
    const output = this.#list(script, context);
    script.errors?.forEach(({ message }) => {
      if (message.includes("nesting depth")) throw new LimitError("nesting");
      analysis.unsure(`it has a syntax error: ${message}`);
    });
    return output;
  }

  run(words: readonly string[], context: Context): Text {
    return applyProgram(words, context, true);
  }

  imitate(words: readonly string[], context: Context): Text {
    return applyProgram(words, context, false);
  }

  #list({ commands }: { commands: readonly Statement[] }, context: Context): Text {
    const follow = ({ command, background }: Statement): Text =>
      this.#node(command, background ? inSubshell(context) : context);
    return context.analysis.nested(() => context.analysis.joined(commands.map(follow)));
  }

  #node(node: PipelineNode | AndOr | CompoundList, context: Context): Text {
    context.analysis.spend("steps", 1);
    switch (node.type) {
      case "Command":
        if (this.#hasBranched) this.#variants(node, context);
        return this.#command(node, context);
      case "Pipeline":
        return this.#pipeline(node, context);
      case "AndOr":
        return this.#chain(node, context);
      case "CompoundList":
        return this.#list(node, context);
      case "BraceGroup":
        return this.#list(node.body, context);
      case "Subshell":
      case "Coproc":
        return this.#node(node.body, inSubshell(context));
      case "Redirected":
        return redirected(node.redirects, context, (inner) => this.#node(node.command, inner));
      case "If": {
        const arms = [node, ...node.elif];
        for (const { clause } of arms) this.#list(clause, context);
        return this.#branches([...arms.map((arm) => arm.then), ...(node.else ? [node.else] : [])], context);
      }
      case "Case":
        expandText(node.word, context);
        return this.#branches(
          node.items.map((item) => item.body),
          context,
        );
      case "For":
      case "Select":
        return this.#for(node, context);
      case "While":
        return this.#while(node, context);
      case "ArithmeticFor":
        return this.#list(node.body, context);
      case "Function":
        context.scope.define(node);
        return noText;
      case "TestCommand":
      case "ArithmeticCommand":
        followSubstitutions(node, context);
        return noText;
    }
  }

  #pipeline({ commands }: Pipeline, context: Context): Text {
    return commands.reduce((output: Text, stage, index) => {
      if (commands.length === 1) return this.#node(stage, context);
      // A later stage's input is never `noText` itself, which means that nothing is piped in.
      return this.#node(stage, inSubshell(context, index === 0 ? context.input : () => output()));
    }, noText);
  }

  /** In `cd a || cd b` the first is taken to succeed. */
  #chain({ commands, operators }: AndOr, context: Context): Text {
    const { scope, analysis } = context;
    const start = scope.cwd;
    return analysis.joined(
      commands.map((command, index) => {
        const before = scope.cwd;
        const output = this.#node(command, context);
        if (operators[index - 1] === "||" && before !== start) scope.cwd = before;
        return output;
      }),
    );
  }

  #branches(bodies: readonly CompoundList[], context: Context): Text {
    const branches = bodies.map((body) => ({ body, inner: inSubshell(context) }));
    const outputs = branches.map(({ body, inner }) => this.#list(body, inner));
    context.scope.merge(branches.map(({ inner }) => inner.scope));
    this.#hasBranched = true;
    return context.analysis.joined(outputs);
  }

  /** Follows a command with each other value that a branch may have left in one of its variables. */
  #variants(node: Command, context: Context): void {
    const targets = node.redirects.map((redirect) =>
      redirect.type === "Redirect" ? redirect.target : undefined,
    );
    const text = [node.name, ...node.args, ...targets].map((word) => word?.text).join(" ");
    context.analysis.spend("text", text.length);
    for (const name of new Set(text.match(/(?<=\$\{?)\w+/g))) {
      for (const values of context.scope.othersOf(name)) {
        const inner = inSubshell(context);
        inner.scope.set(name, values);
        this.#command(node, inner);
      }
    }
  }

  #for({ name, wordlist, body }: For | Select, context: Context): Text {
    const values = wordlist?.flatMap((word) => expandWord(word, context)) ?? context.scope.args.slice(1);
    return this.#rounds(values, context, (value) => {
      context.scope.set(name.value, [value]);
      return this.#list(body, context);
    });
  }

  #while({ clause, body }: While, context: Context): Text {
    const first = clause.commands[0]?.command;
    const test = first?.type === "AndOr" ? first.commands[0] : first;
    const readsLines = test?.type === "Command" && test.name?.value === "read";
    const lines = readsLines ? linesOf(context.input()) : [];
    return this.#rounds(
      lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), UNKNOWN] : lines,
      context,
      (line) => {
        this.#list(
          clause,
          withInput(context, () => line),
        );
        return this.#list(body, readsLines ? withInput(context, noText) : context);
      },
    );
  }

  /** A loop with nothing to go over here and now still shows what its body would do. */
  #rounds(values: readonly string[], { analysis }: Context, round: (value: string) => Text): Text {
    analysis.spend("steps", values.length);
    return analysis.joined((values.length > 0 ? values : [UNKNOWN]).map(round));
  }

  #command(node: Command, context: Context): Text {
    const { name, prefix } = node;
    const words = name ? expandWord(name, context) : [];
    node.args.forEach((argument) => {
      if (argument.type !== "Word") words.push(this.#declare(argument, words[0] === "local", context));
      else expandWord(argument, context, words);
    });
    const undo = prefix.length > 0 ? assignAll(node, context) : undefined;
    const output =
      node.redirects.length === 0
        ? this.#start(words, context)
        : redirected(node.redirects, context, (inner) =>
            // With no command, as in `$(<file)`, the input is the output.
            words.length === 0 && inner !== context ? inner.input : this.#start(words, inner),
          );
    undo?.forEach((restore) => restore());
    return output;
  }

  #start(words: readonly string[], context: Context): Text {
    if (words[0] === undefined) return noText;
    const definition = context.scope.functionNamed(words[0]);
    return definition ? this.#call(definition, words, context) : applyProgram(words, context, true);
  }

  /** An assignment that follows `export`, `local` or their kin, as the word that these get. */
  #declare(assignment: Assignment, isLocal: boolean, context: Context): string {
    const { name } = assignment;
    if (isLocal) [...this.#calls.values()].at(-1)?.unshift(context.scope.save(name));
    assign(assignment, context);
    return `${name}=${context.scope.get(name)?.[0] ?? ""}`;
  }

  #call(definition: ShellFunction, words: readonly string[], context: Context): Text {
    // Inside a function, its own name is recursion, which shows nothing new.
    if (this.#calls.has(definition)) return unknownText;
    const { scope } = context;
    const { args } = scope;
    const undo = [(): void => void (scope.args = args)];
    this.#calls.set(definition, undo);
    scope.args = words;
    const output = this.#node(definition.body, context);
    this.#calls.delete(definition);
    for (const restore of undo) restore();
    return output;
  }
}

/** The assignments before a command hold for it alone, so this gives the ways to undo them. */
function assignAll({ name, prefix }: Command, context: Context): (() => void)[] {
  const undo: (() => void)[] = [];
  for (const assignment of prefix) {
    if (assignment.type !== "Assignment") continue;
    if (name) undo.push(context.scope.save(assignment.name));
    assign(assignment, context);
  }
  return undo.reverse();
}

function assign({ name, value, append, index }: Assignment, context: Context): void {
  const { scope, analysis } = context;
  const before = append || index ? (scope.get(name) ?? []) : [];
  analysis.spend("text", before.length);
  if (value.type === "ArrayValue") {
    scope.set(name, [...before, ...value.elements.flatMap((word) => expandWord(word, context))]);
    return;
  }
  const text = expandText(value, context);
  const at = Math.min(index ? Number(expandText(index, context)) : 0, before.length);
  const place = at >= 0 ? at : before.length;
  scope.set(name, before.toSpliced(place, 1, append ? (before[place] ?? "") + text : text));
}
