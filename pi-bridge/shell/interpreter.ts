/**
 * Walks a script as the shell would run it. Every branch counts as taken, and a loop goes round once for each
 * value that is known.
 */
import { parse } from "unbash";
import type { AndOr, Assignment, Command, CompoundList, For, ParsedScript } from "unbash";
import type { Function as ShellFunction, Pipeline, Select, Statement, While } from "unbash";
import { assign, assignAll } from "./assignments.ts";
import { inSubshell, withInput, type Context, type Shell } from "./command.ts";
import { LimitError, linesOf, noText, UNKNOWN, unknownText, type Text } from "./effects.ts";
import { chosenIn, endsRound, type Node } from "./filters.ts";
import { isListed } from "./names.ts";
import { applyProgram } from "./programs/apply.ts";
import { redirected } from "./redirects.ts";
import { expandText, expandWord, followSubstitutions } from "./words.ts";

/** A loop over a long file is working through data and not through paths, so its start is enough to go by. */
const MAX_LINES = 4500;
const MAX_FEEDERS = 16;

export class Interpreter implements Shell {
  /** For each function being followed, innermost last, the ways to undo its `local` variables. */
  readonly #locals: (() => void)[][] = [];
  #loops = 0;
  #hasBranched = false;

  script(source: string | ParsedScript, context: Context): Text {
    const { analysis } = context;
    if (typeof source === "string") analysis.spend("text", source.length * 4);
    // A carriage return at a line's end is a slip of the keyboard, and no part of a name.
    const script = typeof source === "string" ? parse(source.replaceAll("\r\n", "\n")) : source;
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
    const { analysis } = context;
    return analysis.nested(() => analysis.joined(commands.map((one) => this.#statement(one, context))));
  }

  #statement({ command, background }: Statement, context: Context): Text {
    return this.#node(command, background ? inSubshell(context) : context);
  }

  #node(node: Node, context: Context): Text {
    context.analysis.spend("steps", 1);
    const chosen = this.#loops > 0 && chosenIn(node, context);
    if (chosen) return context.analysis.joined(chosen.map((part) => this.#node(part, context)));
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
    if (commands.length === 1 && commands[0]) return this.#node(commands[0], context);
    const start = context.analysis.effects.runs.length;
    // A later stage's input is never `noText` itself, which means that nothing is piped in.
    const follow = (output: Text, stage: Node, index: number): Text =>
      this.#node(stage, inSubshell(index === 0 ? context : fedSince(start, context, () => output())));
    return commands.reduce(follow, noText);
  }

  /** In `cd a || cd b` the first is taken to succeed. In `[ … ] && a=b` or `… || a=b`, either value may hold. */
  #chain({ commands, operators }: AndOr, context: Context): Text {
    const { scope, analysis } = context;
    const start = scope.cwd;
    return analysis.joined(
      commands.map((command, index) => {
        const before = scope.cwd;
        const isChoice =
          index > 0 &&
          isAssignment(command) &&
          (operators[index - 1] === "||" || isTest(commands[index - 1]));
        const output = isChoice ? this.#branches([command], context) : this.#node(command, context);
        if (operators[index - 1] === "||" && before !== start) scope.cwd = before;
        return output;
      }),
    );
  }

  #branches(bodies: readonly Node[], context: Context): Text {
    const branches = bodies.map((body) => ({ body, inner: inSubshell(context) }));
    const outputs = branches.map(({ body, inner }) => this.#node(body, inner));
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
    return this.#rounds(values, context, (value) => this.#round(name.value, value, body, context));
  }

  #while({ clause, body }: While, context: Context): Text {
    const first = clause.commands[0]?.command;
    const test = first?.type === "AndOr" ? first.commands[0] : first;
    if (test?.type !== "Command" || test.name?.value !== "read")
      return context.analysis.joined([this.#list(clause, context), this.#list(body, context)]);
    const name = test.args.at(-1)?.text ?? "REPLY";
    const lines = linesOf(context.input());
    if (lines.length > MAX_LINES) lines.splice(MAX_LINES, Infinity, UNKNOWN);
    return this.#rounds(lines, context, (line) => {
      const fed = withInput(context, () => line);
      this.#list(clause, fed);
      return this.#round(name, context.scope.get(name)?.[0] ?? UNKNOWN, body, withInput(context, noText));
    });
  }

  /** A loop with nothing to go over here and now still shows what its body would do. */
  #rounds(values: readonly string[], { analysis }: Context, round: (value: string) => Text): Text {
    analysis.spend("steps", values.length);
    this.#loops++;
    const outputs = (values.length > 0 ? values : [UNKNOWN]).map(round);
    this.#loops--;
    return analysis.joined(outputs);
  }

  #round(name: string, value: string, { commands }: CompoundList, context: Context): Text {
    const { scope, analysis } = context;
    scope.setForRound(name, value);
    const outputs: Text[] = [];
    analysis.nested(() =>
      commands.some((statement) => {
        const isLast = !statement.background && endsRound(statement.command, context);
        outputs.push(this.#statement(statement, context));
        return isLast;
      }),
    );
    // After the loop, which round was the last is not certain.
    if (scope.roundValue(name) !== undefined) scope.set(name, [value]);
    return analysis.joined(outputs);
  }

  #command(node: Command, outer: Context): Text {
    const { name, prefix, redirects } = node;
    const { runs } = outer.analysis.effects;
    const start = runs.length;
    const words = name ? expandWord(name, outer) : [];
    node.args.forEach((argument) => {
      if (argument.type !== "Word") words.push(this.#declare(argument, words[0] === "local", outer));
      else expandWord(argument, outer, words);
    });
    const context = runs.length > start ? fedSince(start, outer, outer.input) : outer;
    const undo = prefix.length > 0 ? assignAll(node, context) : undefined;
    const output =
      redirects.length > 0 ? this.#startRedirected(words, redirects, context) : this.#start(words, context);
    undo?.forEach((restore) => restore());
    return output;
  }

  /** With no command, as in `$(<file)`, the input is the output. */
  #startRedirected(words: readonly string[], redirects: Command["redirects"], context: Context): Text {
    return redirected(redirects, context, (inner) =>
      words.length === 0 && inner !== context ? inner.input : this.#start(words, inner),
    );
  }

  #start(words: readonly string[], context: Context): Text {
    if (words[0] === undefined) return noText;
    const definition = context.scope.functionNamed(words[0]);
    return definition
      ? (context.analysis.once(definition, () => this.#call(definition, words, context)) ?? unknownText)
      : applyProgram(words, context, true);
  }

  /** An assignment that follows `export`, `local` or their kin, as the word that these get. */
  #declare(assignment: Assignment, isLocal: boolean, context: Context): string {
    const { name } = assignment;
    if (isLocal) this.#locals.at(-1)?.push(context.scope.save(name));
    assign(assignment, context);
    return `${name}=${context.scope.get(name)?.[0] ?? ""}`;
  }

  #call(definition: ShellFunction, words: readonly string[], context: Context): Text {
    const { scope } = context;
    const { args } = scope;
    scope.args = words.with(0, args[0] ?? "");
    const undo: (() => void)[] = [];
    this.#locals.push(undo);
    const output = this.#node(definition.body, context);
    this.#locals.pop();
    for (const restore of undo.reverse()) restore();
    scope.args = args;
    return output;
  }
}

/** The context of what takes the output of the runs from `start` on. */
function fedSince(start: number, context: Context, input: Text): Context {
  const { runs } = context.analysis.effects;
  return withInput(context, input, runs.slice(Math.max(start, runs.length - MAX_FEEDERS)));
}

function isAssignment(node: Node): boolean {
  return node.type === "Command" && !node.name;
}

function isTest(node: Node | undefined): boolean {
  return node?.type === "Command" ? isListed("[ test", node.name?.text ?? "") : node?.type === "TestCommand";
}
