/** Walks a script as the shell would run it. Every branch counts as taken. */
import { parse, type AndOr, type ParsedScript, type Pipeline, type Statement } from "unbash";
import { fedSince, inSubshell, type Context, type Node, type Shell } from "./context.ts";
import { LimitError, noText, type Text } from "./effects.ts";
import { chosenIn } from "./filters.ts";
import { followFor, followWhile } from "./loops.ts";
import { isListed } from "./names.ts";
import { applyProgram } from "./programs/apply.ts";
import { redirected } from "./redirects.ts";
import { followCommand, followVariants } from "./simple-command.ts";
import { expandText, followSubstitutions } from "./words.ts";

export class Interpreter implements Shell {
  // Until these are set, there is no loop's test to decide and no variable with several values.
  #hasLooped = false;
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

  follow(node: Node, context: Context): Text {
    context.analysis.spend("steps", 1);
    const chosen = this.#hasLooped && chosenIn(node, context);
    if (chosen) return context.analysis.joined(chosen.map((part) => this.follow(part, context)));
    switch (node.type) {
      case "Command":
        if (this.#hasBranched) followVariants(node, context);
        return followCommand(node, context);
      case "Pipeline":
        return this.#pipeline(node, context);
      case "AndOr":
        return this.#chain(node, context);
      case "CompoundList":
        return this.#list(node, context);
      case "BraceGroup":
      case "ArithmeticFor":
        return this.#list(node.body, context);
      case "Subshell":
      case "Coproc":
        return this.follow(node.body, inSubshell(context));
      case "Redirected":
        return redirected(node.redirects, context, (inner) => this.follow(node.command, inner));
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
      case "While":
        this.#hasLooped = true;
        return node.type === "While" ? followWhile(node, context) : followFor(node, context);
      case "Function":
        context.scope.define(node);
        return noText;
      case "TestCommand":
      case "ArithmeticCommand":
        followSubstitutions(node, context);
        return noText;
    }
  }

  #list({ commands }: { commands: readonly Statement[] }, context: Context): Text {
    const { analysis } = context;
    const follow = ({ command, background }: Statement): Text =>
      this.follow(command, background ? inSubshell(context) : context);
    return commands.length === 1 && commands[0]
      ? analysis.nested(follow, commands[0])
      : analysis.nested(() => analysis.joined(commands.map(follow)));
  }

  #pipeline({ commands }: Pipeline, context: Context): Text {
    if (commands.length === 1 && commands[0]) return this.follow(commands[0], context);
    const start = context.analysis.effects.runs.length;
    // A later stage's input is never `noText` itself, which means that nothing is piped in.
    const follow = (output: Text, stage: Node, index: number): Text =>
      this.follow(stage, inSubshell(index === 0 ? context : fedSince(start, context, () => output())));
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
        const output = isChoice ? this.#branches([command], context) : this.follow(command, context);
        if (operators[index - 1] === "||" && before !== start) scope.cwd = before;
        return output;
      }),
    );
  }

  #branches(bodies: readonly Node[], context: Context): Text {
    const branches = bodies.map((body) => ({ body, inner: inSubshell(context) }));
    const outputs = branches.map(({ body, inner }) => this.follow(body, inner));
    context.scope.merge(branches.map(({ inner }) => inner.scope));
    this.#hasBranched = true;
    return context.analysis.joined(outputs);
  }
}

function isAssignment(node: Node): boolean {
  return node.type === "Command" && !node.name;
}

function isTest(node: Node | undefined): boolean {
  return node?.type === "Command" ? isListed("[ test", node.name?.text ?? "") : node?.type === "TestCommand";
}
