/** Which files find picks, and what it then does to them. */
import type { Command } from "../command.ts";
import { unknownText, type Text } from "../effects.ts";
import { entryAt } from "../files/disk.ts";
import { childOf, nameOf, namesIn, parentOf } from "../files/paths.ts";
import { isListed } from "../names.ts";
import { EXECUTING, Expression, type Action, type File } from "./find-expression.ts";
import { listBelow, type Selection } from "./listing.ts";
import { printLines } from "./printing.ts";

export function find(command: Command): Text {
  const { args } = command.invocation;
  const words = args.slice(args.findIndex((word) => !isListed("-H -L -P -E -s -x", word)));
  const cut = words.findIndex((word) => word.startsWith("-") || word === "(" || word === "!");
  const named = cut < 0 ? words : words.slice(0, cut);
  const expression = new Expression(words.slice(named.length), command);
  const starts = (named.length > 0 ? named : ["."]).map((word) => ({ word, path: command.locate(word) }));

  const outputs = expression.actions.map((action): Text => {
    const files = (): string[] =>
      starts.flatMap(({ word, path }) =>
        picked(command, word, path, { expression, action, cost: words.length }),
      );
    if (isListed("-print -print0", action.name) || isListed("%p\\n %p\\0", action.words[0] ?? ""))
      return printLines(command, files);
    if (action.name.startsWith("-f")) command.write(action.words[0] ?? "");
    if (action.name === "-delete")
      for (const file of files()) command.write(file, { entry: true, folder: true, inPlace: true });
    return isListed(EXECUTING, action.name) ? execute(command, action, files()) : unknownText;
  });
  return command.analysis.joined(outputs);
}

function picked(
  command: Command,
  start: string,
  folder: string,
  { expression, action, cost }: { expression: Expression; action: Action; cost: number },
): string[] {
  const { depth, test } = expression;
  const reach = (relative: string, kind: string): File["reached"] => {
    const file: File = {
      word: childOf(start, relative),
      path: childOf(folder, relative),
      kind,
      reached: [],
    };
    if (depth.min === 0 || namesIn(relative).length >= depth.min) test(file);
    return file.reached;
  };
  const selection: Selection = {
    enters: (relative) => namesIn(relative).length < depth.max && !reach(relative, "d").includes("prune"),
    lists: (relative, kind) => reach(relative, kind).includes(action),
  };
  const isFolder = command.analysis.isFolder(folder);
  const own = selection.lists("", isFolder ? "d" : "f") ? [start] : [];
  if (!selection.enters("") || (!isFolder && entryAt(folder))) return own;
  return orAny(start, [...own, ...listBelow(command, start, folder, selection, cost)]);
}

/** With no match today, a search is like a glob with none: it still shows where the command is aimed. */
export function orAny(start: string, files: string[]): string[] {
  return files.length > 0 ? files : [childOf(start, "*")];
}

export function execute(command: Command, { name, words, isBatch }: Action, files: readonly string[]): Text {
  if (isBatch)
    return command.run(
      words.flatMap((word) => (word === "{}" ? files : word)),
      command.child(),
    );
  const outputs = files.map((file) => {
    const inFolder = name.endsWith("dir") && file.includes("/");
    const given = inFolder ? `./${nameOf(file)}` : file;
    return command.run(
      words.map((word) => word.replaceAll("{}", () => given)),
      command.child(inFolder ? parentOf(file) : "."),
    );
  });
  return command.analysis.joined(outputs);
}
