/** The `runs` key: a program with certain words, in any order and spelling. */
import type { Run } from "../shell/effects.ts";
import { realEntry } from "../shell/files/disk.ts";
import { expandHome, resolvePath } from "../shell/files/paths.ts";
import { escapeWildcards, matchesWildcard } from "../shell/files/wildcard.ts";
import { parseInvocation, programNamed } from "../shell/index.ts";
import type { Invocation, Option } from "../shell/programs/invocation.ts";
import { programName } from "../shell/programs/program.ts";
import type { Ground } from "./globs.ts";

export class RunPattern {
  readonly text: string;
  readonly #ground: Ground;
  #program: string | undefined;
  #parsed: Invocation | undefined;

  constructor(text: string, ground: Ground) {
    this.text = text.trim();
    this.#ground = ground;
  }

  get program(): string {
    return (this.#program ??= programName(wordsOf(this.text)[0] ?? ""));
  }

  /** The words of the run that match, if all of the pattern's do. The others may hold secrets, and are not told. */
  match({ program, invocation, cwd }: Run): string[] | undefined {
    if (!matchesWord(this.program, program)) return undefined;
    const words = this.#match(this.#wanted, invocation, cwd);
    return words && [program, ...new Set([...invocation.path, ...words])];
  }

  /** The operands that it names, if the program does the same to each, as `rm` does. Otherwise it means the whole run. */
  filesNamedIn(run: Run): string[] | undefined {
    const { host } = this.#ground;
    const isNamed = (word: string): boolean => {
      // As text, `build/*` would match `build/../src`.
      const plain = word.includes("..") ? resolvePath(host, run.cwd, word) : word;
      return this.#wanted.operands.some((wanted) => this.#isSameWord(wanted, plain, run.cwd));
    };
    return takesFiles(run) && this.#wanted.operands.length > 0
      ? run.invocation.operands.filter(isNamed)
      : undefined;
  }

  /** The real path of the file that an operand names. */
  fileAt(word: string, { cwd }: Run): string {
    return realEntry(this.#ground.host, resolvePath(this.#ground.host, cwd, word));
  }

  get #wanted(): Invocation {
    return (this.#parsed ??= parseInvocation(programNamed(this.program), wordsOf(this.text).slice(1)));
  }

  #match(wanted: Invocation, given: Invocation, cwd: string): string[] | undefined {
    if (!wanted.path.every((name, index) => given.path[index] === name)) return undefined;
    const options = [...given.outer, ...given.options];
    const found = [...wanted.outer, ...wanted.options].map(
      (option) => options.find((one) => isSameOption(option, one))?.word,
    );

    const { wraps } = wanted.program;
    const inner =
      wraps === 0 && wanted.operands.length > 1 ? this.#matchWrapped(wanted, given, cwd) : undefined;
    // The values of a subcommand's options are messages and settings; those of a plain program say what it acts on.
    const values = given.path.length > 0 ? [] : options.flatMap(({ value }) => value ?? []);
    const words = [...given.path.slice(wanted.path.length), ...given.operands, ...values];
    const operands =
      inner ?? wanted.operands.map((operand) => words.find((word) => this.#isSameWord(operand, word, cwd)));
    const all = [...found, ...operands];
    return all.every((word) => word !== undefined) ? all : undefined;
  }

  /** In `sudo rm -rf`, the words after `rm` are spelled as rm spells them. */
  #matchWrapped(wanted: Invocation, given: Invocation, cwd: string): string[] | undefined {
    const [name, other] = [wanted, given].map(({ operands }) => programName(operands[0] ?? ""));
    if (name === undefined || name !== other) return undefined;
    const parse = ({ operands }: Invocation): Invocation =>
      parseInvocation(programNamed(name), operands.slice(1));
    const inner = parse(given);
    const words = this.#match(parse(wanted), inner, cwd);
    return words && [name, ...inner.path, ...words];
  }

  /** Equal as text, or as paths: `build` is also `./build/`. */
  #isSameWord(pattern: string, word: string, cwd: string): boolean {
    if (matchesWord(pattern, word)) return true;
    if (word === "" || (pattern.includes("*") && !/^[^*]+\//.test(pattern))) return false;
    const { host, root } = this.#ground;
    const path = resolvePath(host, cwd, word);
    return [root, cwd].some((base) => matchesWord(resolvePath(host, base, expandHome(host, pattern)), path));
  }
}

export function takesFiles({ invocation: { program } }: Run): boolean {
  return program.operands !== undefined && !program.operands.includes(" ");
}

function wordsOf(pattern: string): string[] {
  return (pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
}

/** In a pattern's word, only `*` is special. */
function matchesWord(pattern: string, word: string): boolean {
  return pattern.includes("*")
    ? matchesWildcard(pattern.split("*").map(escapeWildcards).join("*"), word)
    : pattern === word;
}

function isSameOption(wanted: Option, given: Option): boolean {
  if (!wanted.names.some((pattern) => given.names.some((name) => matchesWord(pattern, name)))) return false;
  return wanted.value === undefined || matchesWord(wanted.value, given.value ?? "");
}
