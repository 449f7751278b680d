/** Tells a program's options from its operands, as the program itself would. */
import type { Program } from "./program.ts";

export interface Option {
  /** All of its spellings, without dashes. */
  names: readonly string[];
  /** The mark that it has in the program table. */
  mark: string;
  value?: string;
  /** The word that it was given in. */
  word: string;
}

export interface Invocation {
  /** The entry of the innermost subcommand. */
  program: Program;
  /** The words after the program's name, for a program with a syntax of its own. */
  args: readonly string[];
  /** The subcommands, each by its first name. */
  path: string[];
  options: Option[];
  /** The options that came before a subcommand. */
  outer: Option[];
  operands: string[];
  /** How many operands came before `--`, if there was one. */
  beforeDashes?: number;
}

type Grammar = Map<string, Pick<Option, "names" | "mark">>;

interface Named<T> {
  /** The first name in the entry's key. */
  name: string;
  entry: T;
}

const grammars = new WeakMap<Program, Grammar>();
const indexes = new WeakMap<object, Map<string, Named<unknown>>>();

/** Looks into a table whose keys hold several names, separated by spaces. */
export function lookUpName<T>(table: Record<string, T>, word: string): Named<T> | undefined {
  let keys = indexes.get(table);
  if (!keys) {
    indexes.set(table, (keys = new Map()));
    for (const [key, entry] of Object.entries(table)) {
      const names = key.split(" ");
      const named = { name: names[0] ?? key, entry };
      for (const name of names) keys.set(name, named);
    }
  }
  return keys.get(word) as Named<T> | undefined;
}

function grammarOf(program: Program): Grammar {
  let grammar = grammars.get(program);
  if (grammar) return grammar;
  grammars.set(program, (grammar = new Map()));
  for (const [, spellings = "", mark = ""] of (program.options ?? "").matchAll(/([^\s=<>?@:]+)(\S*)/g)) {
    const names = spellings.split("|");
    for (const name of names) grammar.set(name, { names, mark });
  }
  return grammar;
}

export function parseInvocation(program: Program, args: readonly string[]): Invocation {
  const found: Invocation = { program, args, path: [], options: [], outer: [], operands: [] };
  const rest = args.toReversed();
  let optionsEnded = false;
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    const { subcommands, optionsFirst, wraps } = found.program;
    if (!optionsEnded && word === "--") {
      optionsEnded = true;
      found.beforeDashes = found.operands.length;
    } else if (!optionsEnded && word.length > 1 && word.startsWith("-")) {
      readOption(word, rest, found);
    } else {
      const sub = subcommands && found.operands.length === 0 ? lookUpName(subcommands, word) : undefined;
      if (sub) {
        found.outer = found.outer.concat(found.options.splice(0));
        found.path.push(sub.name);
        found.program = sub.entry;
        continue;
      }
      found.operands.push(word);
      optionsEnded ||= optionsFirst ?? (wraps !== undefined && found.operands.length > wraps);
    }
  }
  return found;
}

/** `rest` holds the later words, last first. */
function readOption(word: string, rest: string[], found: Invocation): void {
  const grammar = grammarOf(found.program);
  const add = (name: string, attached: string | undefined): void => {
    const { names, mark } = grammar.get(name) ?? { names: [name], mark: "" };
    if (mark.startsWith(":"))
      return mark
        .slice(1)
        .split(",")
        .forEach((part) => add(part, undefined));
    const value = mark === "" || mark === "?" ? attached : (attached ?? rest.pop());
    found.options.push({ names, mark, word, value: mark.length === 2 ? rest.pop() : value });
  };

  const [, dashes, name = "", attached] = /^(--?)([^=]*)(?:=(.*))?/s.exec(word) ?? [];
  if (dashes === "--" || found.program.oneDash || isOneWord(name, found.program)) {
    const undone = name.startsWith("no-") && grammar.get(name.slice(3));
    if (undone) found.options = found.options.filter(({ names }) => names !== undone.names);
    return add(dashes === "--" ? unabbreviated(name, attached !== undefined, grammar) : name, attached);
  }
  for (let at = 1; at < word.length && at < MAX_CLUSTER; at++) {
    const letter = word.charAt(at);
    const takesValue = /^[^:]/.test(grammar.get(letter)?.mark ?? "");
    add(letter, (takesValue && word.slice(at + 1)) || undefined);
    if (takesValue) return;
  }
}

const MAX_CLUSTER = 32;

/** For a program of which nothing is known, `-xvf` is three options and `-refresh` is one. */
function isOneWord(name: string, program: Program): boolean {
  return program.options === undefined && program.opaque === true && name.length > 4;
}

/** A long option may be cut short. The table lists only some options, so a guess never takes the next word as a value. */
function unabbreviated(name: string, hasValue: boolean, grammar: Grammar): string {
  if (name.length < 3 || grammar.has(name)) return name;
  const [only, ...others] = [...grammar.keys()].filter((known) => known.startsWith(name));
  if (only === undefined || others.length > 0 || only[name.length] === "-") return name;
  return hasValue || /^\??$/.test(grammar.get(only)?.mark ?? "") ? only : name;
}
