/** One command with its words, assignments and redirections: a program, or a function of the script's. */
import type { Assignment, Command, Function as ShellFunction } from "unbash";
import { assign, assignAll } from "./assignments.ts";
import { fedSince, inSubshell, type Context } from "./context.ts";
import { noText, unknownText, type Text } from "./effects.ts";
import { applyProgram } from "./programs/apply.ts";
import { redirected } from "./redirects.ts";
import { expandWord } from "./words.ts";

export function followCommand(node: Command, outer: Context): Text {
  const { name, prefix, suffix } = node;
  const { runs } = outer.analysis.effects;
  const before = runs.length;
  const words = name ? expandWord(name, outer) : [];
  let isPlain = prefix.length === 0;
  suffix.forEach((item) => {
    if (item.type === "Word") expandWord(item, outer, words);
    else if (item.type === "Assignment") words.push(declare(item, words[0] === "local", outer));
    // `2>&1` is on every other command, and changes nothing that is followed.
    else isPlain &&= item.type === "Redirect" && item.operator === ">&" && item.target?.text === "1";
  });
  const context = runs.length > before ? fedSince(before, outer, outer.input) : outer;
  return isPlain ? start(words, context) : startWithSettings(words, node, context);
}

/** Follows a command with each other value that a branch may have left in one of its variables. */
export function followVariants(node: Command, context: Context): void {
  const targets = node.redirects.map((redirect) =>
    redirect.type === "Redirect" ? redirect.target : undefined,
  );
  const text = [node.name, ...node.args, ...targets].map((word) => word?.text).join(" ");
  context.analysis.spend("text", text.length);
  for (const name of new Set(text.match(/(?<=\$\{?)\w+/g))) {
    for (const values of context.scope.othersOf(name)) {
      const inner = inSubshell(context);
      inner.scope.set(name, values);
      followCommand(node, inner);
    }
  }
}

function startWithSettings(words: readonly string[], node: Command, context: Context): Text {
  const undo = assignAll(node, context);
  // With no command, as in `$(<file)`, the input is the output.
  const output = redirected(node.redirects, context, (inner) =>
    words.length === 0 && inner !== context ? inner.input : start(words, inner),
  );
  undo.forEach((restore) => restore());
  return output;
}

function start(words: readonly string[], context: Context): Text {
  if (words[0] === undefined) return noText;
  const definition = context.scope.functionNamed(words[0]);
  return definition ? call(definition, words, context) : applyProgram(words, context, true);
}

/** An assignment that follows `export`, `local` or their kin, as the word that these get. */
function declare(assignment: Assignment, isLocal: boolean, context: Context): string {
  const { name } = assignment;
  if (isLocal) context.scope.makeLocal(name);
  assign(assignment, context);
  return `${name}=${context.scope.get(name)?.[0] ?? ""}`;
}

function call(definition: ShellFunction, words: readonly string[], context: Context): Text {
  const { analysis, scope, shell } = context;
  const follow = (): Text => scope.inFunction(words, () => shell.follow(definition.body, context));
  return analysis.once(definition, follow) ?? unknownText;
}
