/** The `runs` key: a program with certain words, in any order and spelling. */
import type { Run } from "./effects.ts";
import { realEntry } from "./files/disk.ts";
import { expandHome, resolvePath, type Host } from "./files/paths.ts";
import { escapeWildcards, matchesWildcard } from "./files/wildcard.ts";
import type { Invocation, Option } from "./programs/invocation.ts";
import { programName } from "./programs/program.ts";
import { invocationOf } from "./programs/table.ts";

/** Where the paths in a pattern are read from. */
interface Project {
  host: Host;
  root: string;
}

export function parsePattern(text: string, project: Project): Pattern {
  return new Pattern(text.match(/(?:"[^"]*"|'[^']*'|[^\s|])+|\|/g) ?? [], project);
}

export class Pattern {
  readonly program: string;
  readonly #words: string[];
  readonly #project: Project;
  /** What stands before the last pipe. */
  readonly #feeder: Pattern | undefined;
  #parsed: Invocation | undefined;

  constructor(words: readonly string[], project: Project) {
    const pipe = words.lastIndexOf("|");
    this.#feeder = pipe > 0 ? new Pattern(words.slice(0, pipe), project) : undefined;
    this.#words = words.slice(pipe + 1).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
    this.#project = project;
    this.program = programName(this.#words[0] ?? "");
  }

  /** The words of the run that match, if all of the pattern's do. The others may hold secrets, and are not told. */
  match({ program, invocation, cwd, feeders }: Run): string[] | undefined {
    const found = matchesWord(this.program, program) && this.#match(this.#wanted, invocation, cwd);
    if (!found) return undefined;
    const words = [program, ...new Set([...invocation.path, ...found])];
    if (!this.#feeder) return words;
    for (const feeder of feeders) {
      const before = this.#feeder.match(feeder);
      if (before) return [...before, "|", ...words];
    }
    return undefined;
  }

  /** The items that it picks out of a run that it matches. If it names none, it means them all. */
  itemsIn(run: Run): readonly string[] {
    const { host } = this.#project;
    const items = itemsOf(run.invocation);
    const isNamed = (item: string): boolean =>
      spellingsOf(item, run.invocation).some((word) =>
        this.#wanted.operands.some((wanted) => this.#isSameWord(wanted, word, run.cwd)),
      );
    if (!items.some(isNamed)) return items;
    // As text, `build/*` would match `build/../src`.
    return items.filter((item) => isNamed(item.includes("..") ? resolvePath(host, run.cwd, item) : item));
  }

  /** The real path of the file that an item names. */
  fileAt(item: string, { cwd }: Run): string {
    return realEntry(this.#project.host, resolvePath(this.#project.host, cwd, item));
  }

  get #wanted(): Invocation {
    return (this.#parsed ??= invocationOf(this.program, this.#words));
  }

  #match(wanted: Invocation, given: Invocation, cwd: string): string[] | undefined {
    if (!wanted.path.every((name, index) => given.path[index] === name)) return undefined;
    const options = [...given.outer, ...given.options];
    const found = [...wanted.outer, ...wanted.options].map(
      (option) => options.find((one) => isSameOption(option, one))?.word,
    );
    const words = [
      ...given.path.slice(wanted.path.length),
      ...given.operands.flatMap((word) => spellingsOf(word, given)),
      ...subjectsOf(given, options),
    ];
    const operands =
      this.#matchWrapped(wanted, given, cwd) ??
      wanted.operands.map((operand) => words.find((word) => this.#isSameWord(operand, word, cwd)));
    const all = [...found, ...operands];
    return all.every((word) => word !== undefined) ? all : undefined;
  }

  /** In `sudo rm -rf`, the words after `rm` are spelled as rm spells them. */
  #matchWrapped(wanted: Invocation, given: Invocation, cwd: string): string[] | undefined {
    if (wanted.program.wraps !== 0 || wanted.operands.length < 2) return undefined;
    const name = programName(wanted.operands[0] ?? "");
    if (name !== programName(given.operands[0] ?? "")) return undefined;
    const inner = invocationOf(name, given.operands);
    const words = this.#match(invocationOf(name, wanted.operands), inner, cwd);
    return words && [name, ...inner.path, ...words];
  }

  /** Equal as text, or as paths: `build` is also `./build/`. */
  #isSameWord(pattern: string, word: string, cwd: string): boolean {
    if (matchesWord(pattern, word)) return true;
    if (word === "" || (pattern.includes("*") && !/^[^*]+\//.test(pattern))) return false;
    const { host, root } = this.#project;
    const path = resolvePath(host, cwd, word);
    return [root, cwd].some((base) => matchesWord(resolvePath(host, base, expandHome(host, pattern)), path));
  }
}

/** The operands that the program does the same to, such as the files of `rm` or the packages of `npm install`. */
function itemsOf({ program: { each, operands: roles }, operands }: Invocation): readonly string[] {
  return operands.slice(each ?? (roles === undefined ? Infinity : roles.split(" ").length - 1));
}

function spellingsOf(operand: string, { program: { nameIn } }: Invocation): string[] {
  return nameIn ? [operand, nameIn(operand)] : [operand];
}

/** The values of options may say what a program acts on. Those of a subcommand that is fully known are messages and settings. */
function subjectsOf({ path, program }: Invocation, options: readonly Option[]): string[] {
  if (path.length > 0 && !program.opaque) return [];
  return options.flatMap(({ value, mark }) => (path.length > 0 && mark === "@" ? [] : (value ?? [])));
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
