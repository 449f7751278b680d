/** Programs that start other programs. */
import { withInput, type Command } from "../command.ts";
import { linesOf, noText, shown, UNKNOWN, type Text } from "../effects.ts";
import { nameOf } from "../files/paths.ts";
import { followCode } from "../inline/follow.ts";
import type { Language } from "../inline/tokens.ts";
import { followPowerShell } from "../powershell.ts";
import { setVariables } from "./builtins.ts";
import { filterFiles } from "./editing.ts";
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

/** `command -v` only looks a program up. */
export function commandBuiltin(command: Command): Text {
  return command.has("v V") ? programPath(command) : command.run(command.operands);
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
  return name === undefined ? noText : command.run([withoutVersion(name), ...args]);
}

function withoutVersion(name: string): string {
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
  if (![" ", "\t", '"', "'", "\\"].some((mark) => text.includes(mark))) return linesOf(text);
  const words = text.match(/(?:"[^"\n]*"|'[^'\n]*'|\\.|[^\s"'\\])+/g) ?? [];
  return words.map((word) => word.replace(/["']|\\(.)/g, "$1"));
}

/** A script's text, if this command line made it. One from disk is read, and what it does is not followed. */
function scriptText(command: Command, [file, ...args]: readonly string[]): string | undefined {
  if (file === undefined || file === "-" || file === "/dev/stdin") return command.context.input();
  command.read(file);
  const path = command.locate(file);
  if (command.analysis.made.texts.has(path)) return command.analysis.contents(path)();
  // A package's script is that package's program, as when it is started by name.
  const packaged =
    path.includes("/node_modules/") && /^.*\/node_modules\/(?:\.bin\/|@[^/]+\/)?([^/]+)/.exec(path)?.[1];
  if (packaged) command.run([packaged, ...args]);
  else if (nameOf(file).includes(".")) command.run([file, ...args]);
  else command.analysis.unsure(`what ${shown(file)} does cannot be seen`);
  return undefined;
}

export function shell(command: Command): Text | undefined {
  const { operands } = command;
  const context = command.child();
  const fromInput = !command.has("c") && (command.has("s") || operands.length === 0);
  const source = command.has("c") ? operands[0] : scriptText(command, fromInput ? [] : operands);
  context.scope.args = fromInput ? [command.name, ...operands] : operands.slice(command.has("c") ? 1 : 0);
  return source === undefined
    ? undefined
    : command.script(source, fromInput ? withInput(context, noText) : context);
}

export function source(command: Command): Text | undefined {
  const text = command.operands.length > 0 ? scriptText(command, command.operands) : undefined;
  return text === undefined ? undefined : command.script(text, command.context);
}

export function powerShell(command: Command): void {
  const { args } = command.invocation;
  const start = args.findIndex((word) => /^(-c(ommand)?|\/\/?c)$/i.test(word));
  followPowerShell(args.slice(start + 1).join(" "), command.child());
}

export function denoEval(command: Command): void {
  followCode(command.operands[0] ?? "", "javascript", command.operands.slice(1), command);
}

/** For a language whose code comes after the option `e`, from a file or from the input. */
export function interpreter(language: Language): (command: Command) => Text | undefined {
  return (command) => {
    const { operands, invocation } = command;
    if (command.name === "python" && command.has("m")) {
      const start = invocation.args.indexOf(
        invocation.options.find(({ names }) => names.includes("m"))?.word ?? "",
      );
      const module = command.value("m") ?? "";
      return command.run([
        module,
        ...invocation.args.slice(start + (invocation.args[start + 1] === module ? 2 : 1)),
      ]);
    }
    const inline = command.values("e");
    const isPrinted = command.name === "node" && command.has("p") && inline.length === 0;
    const code =
      inline.length > 0 ? inline.join("\n") : isPrinted ? operands[0] : scriptText(command, operands);
    const args = inline.length > 0 ? operands : operands.slice(1);
    // Perl and Ruby loop over the files that follow the code.
    if (language === "script" && (command.has("n p a i") || code?.includes("<>")))
      filterFiles(command, args, command.has("i"));
    if (code !== undefined) followCode(code, language, args, command);
    return undefined;
  };
}
