/** The tests and actions on find's command line. */
import type { Command } from "../command.ts";
import { entryAt, list } from "../files/disk.ts";
import { nameOf } from "../files/paths.ts";
import { matchesWildcard } from "../files/wildcard.ts";
import { isListed } from "../names.ts";
import { plainRegExp } from "./listing.ts";

export interface File {
  /** As find prints it. */
  word: string;
  path: string;
  kind: string;
  /** The actions that the expression came to for this file. */
  reached: (Action | "prune")[];
}

/** Undefined is "it may be": the answer of a test of age, size or owner. */
type Test = (file: File) => boolean | undefined;

export interface Action {
  name: string;
  words: string[];
  /** It ends in `+`, and so takes all files at once. */
  isBatch?: boolean;
}

const WITH_VALUE =
  /^-([acm](time|min|newer)|newer\w*|size|perm|user|group|[ug]id|links|inum|samefile|i?lname|fstype|used)$/;
export const EXECUTING = "-exec -execdir -ok -okdir";
const ALWAYS: Test = () => true;

export class Expression {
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
