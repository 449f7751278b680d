/** What simple programs print, so that it can be followed into `xargs`, a loop or a substitution. */
import { posix } from "node:path";
import type { Command } from "../command.ts";
import { linesOf, noText, UNKNOWN, type Text } from "../effects.ts";
import { list, realPath } from "../files/disk.ts";
import { isListed } from "../names.ts";

export function printLines(command: Command, lines: () => readonly string[]): Text {
  return command.analysis.lazy(() => lines().concat("").join("\n"));
}

/** A NUL ends a line here, as in `find -print0`, so that all lists have one form. */
function unescape(text: string): string {
  return text.replace(/\\([nt0\\])/g, (_, char: string) =>
    char === "t" ? "\t" : char === "\\" ? char : "\n",
  );
}

export function echo(command: Command): Text {
  return command.analysis.lazy(() => {
    const { args } = command.invocation;
    const start = args.findIndex((word) => !/^-[neE]+$/.test(word));
    const flags = args.slice(0, start < 0 ? args.length : start);
    const has = (letter: string): boolean => flags.some((flag) => flag.includes(letter));
    const text = args.slice(flags.length).join(" ");
    return (has("e") ? unescape(text) : text) + (has("n") ? "" : "\n");
  });
}

export function printf(command: Command): Text {
  const [format = "", ...values] = command.operands;
  const text = command.analysis.lazy(() => {
    const rounds: string[] = [];
    const rest = values.toReversed();
    const fill = (spec: string): string => (spec === "%%" ? "%" : (rest.pop() ?? ""));
    for (let left = Infinity; rest.length < left && (rest.length > 0 || rounds.length === 0);) {
      left = rest.length;
      command.analysis.spend("text", format.length);
      rounds.push(unescape(format).replace(/%%|%[-+ #\d.]{0,8}[a-zA-Z]/g, fill));
    }
    return rounds.join("");
  });
  const variable = command.value("v");
  if (variable === undefined) return text;
  command.context.scope.set(variable, [text()]);
  return noText;
}

/** Prints its files, or some of their lines in some order. All of them count. */
export function passOn(command: Command): Text {
  return command.contents(command.operands);
}

export function tee(command: Command): Text {
  const { input } = command.context;
  for (const word of command.operands) {
    command.write(word, { text: input });
    command.analysis.store(command.locate(word), input, command.has("a"));
  }
  return input;
}

/** Only a change of separators or of letter case keeps the words that go through `tr`. */
export function translate(command: Command): Text | undefined {
  const { analysis, context } = command;
  const [from = "", to = ""] = command.operands.map(unescape);
  if (isListed("A-Z [:upper:]", from)) return analysis.lazy(() => context.input().toLowerCase());
  if (from.length !== 1 || to.length > 1) return undefined;
  return analysis.lazy(() => context.input().replaceAll(from, () => to));
}

/** One field, or one range of fields or characters. */
export function cut(command: Command): Text {
  return printLines(command, () => {
    const range = /^(\d+)(-(\d*))?$/.exec(command.value("f") ?? command.value("c") ?? "");
    if (!range) return [UNKNOWN];
    const [, from, isRange, to] = range;
    const separator = command.has("f") ? (command.value("d") ?? "\t") : "";
    const end = isRange ? Number(to) || Infinity : Number(from);
    const pick = (line: string): string =>
      line
        .split(separator)
        .slice(Number(from) - 1, end)
        .join(separator);
    return inputLines(command, command.operands).map((line) => pick(line) || UNKNOWN);
  });
}

export function listNames(command: Command): Text | undefined {
  if (command.has("l R")) return undefined;
  const { operands, analysis } = command;
  const paths = (operands.length > 0 ? operands : ["."]).map((word) => [word, command.locate(word)] as const);
  return printLines(command, () =>
    paths.flatMap(([word, path]) => {
      if (command.has("d") || !analysis.isFolder(path)) return word;
      const names = list(path).map(({ name }) => name);
      analysis.spend("entries", names.length);
      return command.has("a A") ? names : names.filter((name) => !name.startsWith("."));
    }),
  );
}

export function workingFolder({ context: { scope } }: Command): Text {
  const { cwd } = scope;
  return () => `${cwd}\n`;
}

export function baseName(command: Command): Text {
  const [path = "", suffix] = command.operands;
  return printLines(command, () => [posix.basename(path, suffix)]);
}

export function folderOf(path: string): string {
  return path.startsWith(UNKNOWN) ? UNKNOWN : posix.dirname(path);
}

export function folderName(command: Command): Text {
  return printLines(command, () => command.operands.map(folderOf));
}

export function realName(command: Command): Text {
  const paths = command.operands.map((word) => command.locate(word));
  return printLines(command, () => paths.map((path) => realPath(command.analysis.host, path)));
}

export function programPath(command: Command): Text {
  return printLines(command, () => command.operands.map((name) => `/usr/bin/${name}`));
}

export function temporaryName(command: Command): Text {
  const [template] = command.operands;
  const folder = command.value("p") ?? (template && !command.has("t") ? "." : "/tmp");
  const name = `${template ?? "tmp"}.${command.analysis.effects.runs.length}`;
  const path = command.locate(name.startsWith("/") ? name : `${folder}/${name}`);
  if (command.has("d")) command.analysis.made.folders.add(path);
  command.write(path);
  return () => `${path}\n`;
}

/** The lines of a command's input, paid for. */
export function inputLines(command: Command, files: readonly string[] = []): string[] {
  const text = command.contents(files)();
  command.analysis.spend("text", text.length);
  return linesOf(text);
}
