/** find and fd: which files they pick, and what they then do to them. */
import type { Command } from "../command.ts";
import { unknownText, type Text } from "../effects.ts";
import { entryAt, list } from "../files/disk.ts";
import { searchFilter } from "../files/ignore.ts";
import { childOf, nameOf, namesIn, parentOf } from "../files/paths.ts";
import { matchesWildcard } from "../files/wildcard.ts";
import { isListed } from "../names.ts";
import { listBelow, plainRegExp, type Selection } from "./listing.ts";
import { printLines } from "./printing.ts";

interface File {
  /** As find prints it. */
  word: string;
  path: string;
  kind: string;
  /** The actions that the expression came to for this file. */
  reached: (Action | "prune")[];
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
  /^-([acm](time|min|newer)|newer\w*|size|perm|user|group|[ug]id|links|inum|samefile|i?lname|fstype|used)$/;
const EXECUTING = "-exec -execdir -ok -okdir";
const ALWAYS: Test = () => true;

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
      while (!isListed("-o -or ) ,", this.#rest.at(-1) ?? ")"))
        tests.push(this.#command.analysis.nested(() => this.#one()));
      choices.push(all(tests));
    } while (this.#take("-o", "-or", ","));
    return any(choices);
  }

  #one(): Test {
    if (this.#take("!", "-not")) return not(this.#one());
    if (!this.#take("(")) return this.#primary(this.#rest.pop() ?? "");
    const inner = this.#either();
    this.#take(")");
    return inner;
  }

  #value(): string {
    return this.#rest.pop() ?? "";
  }

  #primary(name: string): Test {
    switch (name) {
      case "-name":
      case "-iname":
      case "-path":
      case "-ipath":
      case "-wholename":
      case "-iwholename":
        return this.#glob(name);
      case "-regex":
      case "-iregex":
        return this.#regex(name);
      case "-type": {
        const kinds = this.#value();
        return ({ kind }) => kinds.includes(kind);
      }
      case "-empty":
        return ({ path, kind }) => (kind === "d" ? list(path).length : entryAt(path)?.size) === 0;
      case "-prune":
        return ({ reached }) => reached.push("prune") > 0;
      case "-maxdepth":
      case "-mindepth":
        this.depth[name === "-maxdepth" ? "max" : "min"] = Number(this.#value());
        return ALWAYS;
      case "-regextype":
        this.#dialect = /basic|emacs|sed/.test(this.#value()) ? "basic" : "extended";
        return ALWAYS;
    }
    if (isListed(EXECUTING, name)) return this.#execute(name);
    if (isListed("-delete -print -print0 -ls", name)) return this.#act({ name, words: [] });
    if (isListed("-printf -fprint -fprint0 -fls", name)) return this.#act({ name, words: [this.#value()] });
    if (isListed("-a -and -true -depth -xdev -mount", name)) return ALWAYS;
    if (WITH_VALUE.test(name)) this.#value();
    return () => undefined;
  }

  #glob(name: string): Test {
    const fold = (text: string): string => (name.startsWith("-i") ? text.toLowerCase() : text);
    const pattern = fold(this.#value());
    const isOfName = name === "-name" || name === "-iname";
    return ({ word }) => matchesWildcard(pattern, fold(isOfName ? nameOf(word) : word));
  }

  #regex(name: string): Test {
    const typed = this.#value();
    const source = this.#dialect === "basic" ? `^\\(${typed.replace(/[+?]/g, "\\$&")}\\)$` : `^(${typed})$`;
    const pattern = plainRegExp(source, this.#dialect, name === "-iregex" ? "i" : "");
    return ({ word }) => pattern?.test(word);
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
    return ({ reached }) => reached.push(action) > 0;
  }
}

/** Tries the tests in turn until one gives `decisive`. */
function until(decisive: boolean, tests: readonly Test[]): Test {
  if (tests.length === 1 && tests[0]) return tests[0];
  return (file) => {
    let verdict: boolean | undefined = !decisive;
    const isDecided = tests.some((test) => {
      const answer = test(file);
      if (answer === undefined) verdict = undefined;
      return answer === decisive;
    });
    return isDecided ? decisive : verdict;
  };
}

const all = (tests: readonly Test[]): Test => until(false, tests);
const any = (tests: readonly Test[]): Test => until(true, tests);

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
      args.findIndex((word) => !isListed("-H -L -P -E -s -x", word)),
      0,
    ),
  );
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
