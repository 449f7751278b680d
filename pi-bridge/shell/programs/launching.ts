/** Programs that start other programs. */
import type { Command } from "../command.ts";
import { withInput } from "../context.ts";
import { noText, UNKNOWN, type Text } from "../effects.ts";
import { setVariables } from "./builtins.ts";
import { inputLines, programPath } from "./printing.ts";
import { UNLISTED } from "./unlisted.ts";

/** For `env` and `sudo`, which take variables before the command. */
export function withVariables(command: Command): Text {
  const context = command.child();
  const split = command.values("split-string").flatMap((text) => text.trim().split(/\s+/));
  return command.run(
    setVariables(
      [...split, ...command.operands].filter((word, index) => index > 0 || word !== "-"),
      context,
    ),
    context,
  );
}

export function withDotenv(command: Command): Text {
  if (command.invocation.paths.length === 0) command.read(".env");
  return command.run(command.operands);
}

/** `command -v` only looks a program up. */
export function commandBuiltin(command: Command): Text {
  return command.has("v V") ? programPath(command) : command.run(command.operands);
}

/** For `mise exec node@22 -- …` and the like, where the command is what follows any `--`. */
export function afterDashes(command: Command): Text {
  return command.run(command.operands.slice(command.invocation.beforeDashes));
}

/** For `yarn workspace app add …`, whose rest is another command of the same program. */
export function again(command: Command): Text {
  return command.run([command.name, ...command.operands.slice(command.invocation.program.wraps)]);
}

/** For `watch` and the like, which hand their words to a shell. */
export function throughShell(command: Command): Text {
  const { operands, invocation } = command;
  return command.script(operands.slice(invocation.program.wraps).join(" "));
}

/** Each value of the option is a command line, or with no option named, each operand. */
export function scriptsIn(option?: string): (command: Command) => void {
  return (command) => {
    for (const line of option ? command.values(option) : command.operands) command.script(line);
  };
}

export function flock(command: Command): Text {
  return command.has("c") ? command.script(command.value("c") ?? "") : command.run(command.operands.slice(1));
}

/** A wrapper that the user named: its options are not known, so each word that follows one may start the command. */
export function namedWrapper(command: Command): Text {
  const { args } = command.invocation;
  const starts = args.flatMap((word, index) => {
    const mayStart =
      index <= 1 ||
      args[index - 1] === "--" ||
      args.slice(Math.max(index - 2, 0), index).some((before) => before.startsWith("-"));
    return mayStart && !word.startsWith("-") ? index : [];
  });
  const outputs: Text[] = [];
  for (const start of starts.slice(0, 4)) {
    const words = args.slice(start);
    const { effects } = command.analysis;
    const before = effects.runs.length;
    outputs.push(
      words[0]?.includes(" ")
        ? command.script(words.join(" "))
        : command.run(setVariables(words, command.context)),
    );
    // The words after a known program are its own.
    if (effects.runs[before]?.invocation.program !== UNLISTED) break;
  }
  return command.analysis.joined(outputs);
}

/** What runs on another machine or in a container counts as run, in a folder that is not known. */
export function elsewhere(command: Command): Text {
  const context = command.child(UNKNOWN);
  const words = command.operands.slice(1).filter((word, index) => index > 0 || word !== "--");
  if (command.name !== "ssh") return command.run(words, context);
  return command.script(words.length > 0 ? words.join(" ") : context.input(), context);
}

/** For `npx` and its kin, where the program may be written as `@scope/name@version`. */
export function fromPackage(command: Command): Text {
  const [name, ...args] = command.operands;
  if (command.has("call")) return command.script(command.value("call") ?? "");
  if (name === undefined) return noText;
  return command.run(name.endsWith(".py") ? ["python", name, ...args] : [withoutVersion(name), ...args]);
}

export function withoutVersion(name: string): string {
  const at = name.indexOf(name.includes("==") ? "==" : "@", 1);
  return at < 0 ? name : name.slice(0, at);
}

export function xargs(command: Command): Text {
  const cut = command.operands.indexOf(":::");
  const words = cut < 0 ? command.operands : command.operands.slice(0, cut);
  const template = words.length > 0 ? words : ["echo"];
  const byLine =
    command.has("i") || (command.name === "parallel" && words.some((word) => word.includes("{}")));
  const mark = command.value("I") ?? command.value("i") ?? (byLine ? "{}" : undefined);
  const lines = cut < 0 ? inputLines(command, command.values("a")) : command.operands.slice(cut + 1);
  const items = mark || command.has("0 d") ? lines : unquotedWords(lines.join("\n"));
  const context = withInput(command.child(), noText);
  const start = (all: readonly string[]): Text =>
    command.name === "parallel" ? command.script(all.join(" "), context) : command.run(all, context);

  const fed = items.length > 0 ? items : [UNKNOWN];
  const size = mark ? 1 : Math.max(Number(command.value("n") ?? command.value("L")) || fed.length, 1);
  const outputs: Text[] = [];
  for (let at = 0; at < fed.length; at += size) {
    const batch = fed.slice(at, at + size);
    outputs.push(
      start(
        mark
          ? template.map((word) => word.replaceAll(mark, () => batch.join("").trim()))
          : [...template, ...batch],
      ),
    );
  }
  return command.analysis.joined(outputs);
}

function unquotedWords(text: string): string[] {
  const words = text.match(/(?:"[^"\n]*"|'[^'\n]*'|\\.|[^\s"'\\])+/g) ?? [];
  return words.map((word) => word.replace(/["']|\\(.)/g, "$1"));
}
