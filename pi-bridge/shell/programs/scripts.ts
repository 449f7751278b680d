/** Shells and interpreters, and the scripts that they are given. */
import type { Command } from "../command.ts";
import { addRun, withInput, type Context } from "../context.ts";
import { noText, shown, type Text } from "../effects.ts";
import { nameOf } from "../files/paths.ts";
import { followCode } from "../inline/follow.ts";
import type { Language } from "../inline/tokens.ts";
import { followPowerShell } from "../powershell.ts";
import { loadDraft } from "./drafts.ts";
import { filterFiles } from "./editing.ts";
import { parseInvocation } from "./invocation.ts";
import { programName } from "./program.ts";
import { guess, UNLISTED } from "./unlisted.ts";

/** Follows the script in the file that `words` start with, or else in the input, if its text is known. */
function followScript(
  command: Command,
  words: readonly string[],
  follow: (text: string) => Text | void,
): Text | void {
  const { analysis, context } = command;
  const [file = "-", ...args] = words;
  if (file === "-" || file === "/dev/stdin") return follow(context.input());
  command.read(file);
  const path = command.locate(file);
  if (!loadDraft(analysis, path)) return runUnseen(command, file, args);
  addRun(programName(file), parseInvocation(UNLISTED, args), context);
  return analysis.once(path, () => follow(analysis.contents(path)()));
}

/** A script counts as a program, and one in a package as that package's. */
function runUnseen(command: Command, file: string, args: readonly string[]): void {
  const path = command.locate(file);
  const packaged =
    path.includes("/node_modules/") && /^.*\/node_modules\/(?:\.bin\/|@[^/]+\/)?([^/]+)/.exec(path)?.[1];
  if (packaged || nameOf(file).includes(".")) command.run([packaged || nameOf(file), ...args]);
  else command.analysis.unsure(`what ${shown(file)} does cannot be seen`);
}

function followShellScript(command: Command, context: Context): Text | void {
  const { operands } = command;
  return followScript(command, operands, (text) => {
    const restore = context.scope.save("BASH_SOURCE");
    context.scope.set("BASH_SOURCE", operands.slice(0, 1));
    const output = command.script(text, context);
    restore();
    return output;
  });
}

export function shell(command: Command): Text | void {
  const { name, operands } = command;
  const context = command.child();
  if (command.has("c")) {
    context.scope.args = operands.slice(1);
    return command.script(operands[0] ?? "", context);
  }
  if (command.has("s") || operands.length === 0) {
    context.scope.args = [name, ...operands];
    return command.script(context.input(), withInput(context, noText));
  }
  context.scope.args = operands;
  return followShellScript(command, context);
}

export function source(command: Command): Text | void {
  const { operands, context } = command;
  const { args } = context.scope;
  if (operands.length === 0) return;
  if (operands.length > 1) context.scope.args = operands.with(0, args[0] ?? "");
  const output = followShellScript(command, context);
  context.scope.args = args;
  return output;
}

export function powerShell(command: Command): void {
  const { args } = command.invocation;
  const start = args.findIndex((word) => /^(-c(ommand)?|\/\/?c)$/i.test(word));
  followPowerShell(args.slice(start + 1).join(" "), command.child());
}

/** The first operand is the code. */
export function evaluateJavaScript(command: Command): void {
  const [text = "", ...args] = command.operands;
  followCode({ text, language: "javascript", args }, command);
}

export function python(command: Command): Text | void {
  const { args, options } = command.invocation;
  const module = options.find(({ names }) => names.includes("m"));
  if (!module?.value) return interpret(command, "python");
  const after = args.indexOf(module.word) + (module.word.endsWith(module.value) ? 1 : 2);
  return command.run([module.value, ...args.slice(after)]);
}

export function javaScript(command: Command): Text | void {
  if (command.has("check")) return command.read(command.operands[0] ?? "");
  if (command.values("r").includes("dotenv/config")) command.read(".env");
  if (!command.has("p") || command.has("e")) return interpret(command, "javascript");
  evaluateJavaScript(command);
}

/** Perl and Ruby may loop over the files that follow the code. */
export function otherLanguage(command: Command): Text | void {
  const { operands } = command;
  if (command.has("n p a i") || command.value("e")?.includes("<>"))
    filterFiles(
      command,
      command.has("e") ? operands : operands.slice(1),
      command.values("e").join("\n"),
      command.has("i"),
    );
  return interpret(command, "script");
}

/** The code comes after the option `e`, from a file or from the input. */
function interpret(command: Command, language: Language): Text | void {
  const { operands } = command;
  if (command.has("e"))
    return followCode({ text: command.values("e").join("\n"), language, args: operands }, command);
  const [file = "-", ...args] = operands;
  return followScript(command, operands, (text) => {
    // The code may take its arguments through a parser that is not followed.
    if (file !== "-") guess(command, args);
    followCode({ text, language, file, args }, command);
  });
}
