/** find and fd: which files they pick, and what they then do to them. */
import type { Command } from "../command.ts";
import { unknownText, type Text } from "../effects.ts";
import { entryAt, list } from "../files/disk.ts";
import { searchFilter } from "../files/ignore.ts";
import { childOf, nameOf, namesIn, parentOf } from "../files/paths.ts";
import { matchesWildcard } from "../files/wildcard.ts";
import { listBelow, plainRegExp, type Selection } from "./listing.ts";
import { printLines } from "./printing.ts";

interface File {
  /** As find prints it. */
  word: string;
  path: string;
  kind: string;
  /** The actions that the expression came to for this file. */
  reached: Set<Action | "prune">;
}

/** Undefined is "it may be": the answer of a test of age, size or owner. */
type Test = (file: File) => boolean | undefined;

interface Action {
  name: string;
  words: string[];
  /** It ends in `+`, and so takes all files at once. */
  isBatch?: boolean;
}

const WITH_VALUE =
  /^-([acm](time|min|newer)|newer\w*|size|perm|user|group|[ug]id|links|inum|samefile|i?lname|fstype|regextype|used)$/;

class Expression {
  readonly actions: Action[] = [];
  readonly depth = { min: 0, max: Infinity };
  readonly test: Test;
  /** The words still to be read, last first. */
  readonly #rest: string[];
  readonly #command: Command;
  #dialect: "basic" | "extended" = "basic";

  constructor(words: readonly string[], command: Command) {
    this.#rest = words.toReversed();
    this.#command = command;
    const test = this.#either();
    this.test = this.actions.length > 0 ? test : all([test, this.#act({ name: "-print", words: [] })]);
  }

  #take(...words: string[]): boolean {
    return words.includes(this.#rest.at(-1) ?? "") && this.#rest.pop() !== undefined;
  }

  #either(): Test {
    const choices: Test[] = [];
    do {
      const tests: Test[] = [];
      while (!/^(-o|-or|\)|,)$/.test(this.#rest.at(-1) ?? ")"))
        tests.push(this.#command.analysis.nested(() => this.#one()));
      choices.push(not(all(tests)));
    } while (this.#take("-o", "-or", ","));
    return not(all(choices));
  }

  #one(): Test {
    if (this.#take("!", "-not")) return not(this.#one());
    if (!this.#take("(")) return this.#primary(this.#rest.pop() ?? "");
    const inner = this.#either();
    this.#take(")");
    return inner;
  }

  #primary(name: string): Test {
    const value = (): string => this.#rest.pop() ?? "";
    if (/^-i?(name|path|wholename)$/.test(name)) {
      const fold = (text: string): string => (name.startsWith("-i") ? text.toLowerCase() : text);
      const pattern = fold(value());
      return ({ word }) => matchesWildcard(pattern, fold(/^-i?name$/.test(name) ? nameOf(word) : word));
    }
    if (/^-i?regex$/.test(name)) {
      const source =
        this.#dialect === "basic" ? `^\\(${value().replace(/[+?]/g, "\\$&")}\\)$` : `^(${value()})$`;
      const pattern = plainRegExp(source, this.#dialect, name === "-iregex" ? "i" : "");
      return ({ word }) => pattern?.test(word);
    }
    if (/^-(exec|ok)(dir)?$/.test(name)) return this.#execute(name);
    if (/^-(delete|print0?|ls)$/.test(name)) return this.#act({ name, words: [] });
    if (/^-(printf|fprint0?|fls)$/.test(name)) return this.#act({ name, words: [value()] });
    if (name === "-type") {
      const kinds = value();
      return ({ kind }) => kinds.includes(kind);
    }
    if (name === "-empty")
      return ({ path, kind }) => (kind === "d" ? list(path).length : entryAt(path)?.size) === 0;
    if (name === "-prune") return ({ reached }) => Boolean(reached.add("prune"));
    if (name === "-maxdepth") this.depth.max = Number(value());
    else if (name === "-mindepth") this.depth.min = Number(value());
    else if (name === "-regextype") this.#dialect = /basic|emacs|sed/.test(value()) ? "basic" : "extended";
    else if (WITH_VALUE.test(name)) value();
    return /^-(a|and|true|(max|min)?depth|regextype|xdev|mount)$/.test(name) ? () => true : () => undefined;
  }

  #execute(name: string): Test {
    const words: string[] = [];
    for (let word = this.#rest.pop(); word !== undefined && word !== ";"; word = this.#rest.pop()) {
      if (word === "+" && words.at(-1) === "{}") return this.#act({ name, words, isBatch: true });
      words.push(word);
    }
    return all([this.#act({ name, words }), () => undefined]);
  }

  #act(action: Action): Test {
    this.actions.push(action);
    return ({ reached }) => Boolean(reached.add(action));
  }
}

function all(tests: readonly Test[]): Test {
  return (file) => {
    let verdict: true | undefined = true;
    for (const test of tests) {
      const answer = test(file);
      if (answer === false) return false;
      verdict &&= answer;
    }
    return verdict;
  };
}

function not(test: Test): Test {
  return (file) => {
    const answer = test(file);
    return answer === undefined ? undefined : !answer;
  };
}

export function find(command: Command): Text {
  const { args } = command.invocation;
  const words = args.slice(
    Math.max(
      args.findIndex((word) => !/^-[HLPEsx]$/.test(word)),
      0,
    ),
  );
  const cut = words.findIndex((word) => /^[-(!]/.test(word));
  const named = cut < 0 ? words : words.slice(0, cut);
  const expression = new Expression(words.slice(named.length), command);
  const starts = (named.length > 0 ? named : ["."]).map((word) => ({ word, path: command.locate(word) }));

  const outputs = expression.actions.map((action): Text => {
    const files = (): string[] =>
      starts.flatMap(({ word, path }) =>
        picked(command, word, path, { expression, action, cost: words.length }),
      );
    if (/^-print0?$/.test(action.name) || /^%p\\[n0]$/.test(action.words[0] ?? ""))
      return printLines(command, files);
    if (action.name.startsWith("-f")) command.write(action.words[0] ?? "");
    if (action.name === "-delete")
      for (const file of files()) command.write(file, { entry: true, folder: true });
    return /^-(exec|ok)/.test(action.name) ? execute(command, action, files()) : unknownText;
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
      reached: new Set(),
    };
    if (namesIn(relative).length >= depth.min) test(file);
    return file.reached;
  };
  const selection: Selection = {
    enters: (relative) => namesIn(relative).length < depth.max && !reach(relative, "d").has("prune"),
    lists: (relative, kind) => reach(relative, kind).has(action),
  };
  const isFolder = command.analysis.isFolder(folder);
  const own = selection.lists("", isFolder ? "d" : "f") ? [start] : [];
  if (!selection.enters("") || (!isFolder && entryAt(folder))) return own;
  return orAny(start, [...own, ...listBelow(command, start, folder, selection, cost)]);
}

/** With no match today, a search is like a glob with none: it still shows where the command is aimed. */
function orAny(start: string, files: string[]): string[] {
  return files.length > 0 ? files : [childOf(start, "*")];
}

function execute(command: Command, { name, words, isBatch }: Action, files: readonly string[]): Text {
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

export function fd(command: Command): Text {
  const { args } = command.invocation;
  const cut = args.findIndex((word) => /^(-[xX]|--exec(-batch)?)$/.test(word));
  if (cut < 0) return printLines(command, () => fdFiles(command));
  const listed = command.context.shell.imitate(["fd", ...args.slice(0, cut)], command.context);
  const words = args.slice(cut + 1).filter((word) => word !== ";");
  const action = {
    name: "-exec",
    words: words.some((word) => word.includes("{}")) ? words : [...words, "{}"],
  };
  return execute(command, action, listed().trimEnd().split("\n"));
}

function fdFiles(command: Command): string[] {
  const [pattern = "", ...starts] = command.operands;
  const expression = plainRegExp(pattern, command.has("F") ? "fixed" : "extended", "i");
  const [extensions = [], kinds = [], excluded = []] = ["e", "t", "E"].map((name) => command.values(name));
  const options = {
    globs: excluded.map((glob) => `!${glob}`),
    hidden: command.has("H u"),
    ignored: command.has("I u"),
  };
  const isWanted = (name: string, kind: string): boolean =>
    (command.has("g") ? matchesWildcard(pattern, name) : expression?.test(name) !== false) &&
    (extensions.length === 0 || extensions.some((extension) => name.endsWith(`.${extension}`))) &&
    (kinds.length === 0 || kinds.some((wanted) => wanted.startsWith(kind)));
  return (starts.length > 0 ? starts : ["."]).flatMap((start) => {
    const folder = command.locate(start);
    const accepts = searchFilter(folder, options);
    const selection: Selection = {
      enters: (relative) => accepts(relative, true),
      lists: (relative, kind) => isWanted(nameOf(relative), kind) && accepts(relative, kind === "d"),
    };
    return orAny(start, listBelow(command, start, folder, selection));
  });
}
