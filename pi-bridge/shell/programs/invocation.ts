/** Tells a program's options from its operands, as the program itself would. */
import { entryIn, keyIn, remembering } from "../names.ts";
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
  /** Every spelling of those options. */
  given: Set<string> | undefined;
  /** Those of all its options whose value is a path. */
  paths: Option[];
  /** The options that came before a subcommand. */
  outer: Option[];
  operands: string[];
  /** How many operands came before `--`, if there was one. */
  beforeDashes: number | undefined;
}

type Spelling = Pick<Option, "names" | "mark">;

const MAX_CLUSTER = 32;
/** Among more options than this, `--no-force` is not searched back from. */
const MAX_UNDONE = 100;
const MAX_GUESSED = 8;
const MARKS = "=<>+?@";
const spellings = new Map<string, Spelling>();

export function parseInvocation(program: Program, args: readonly string[]): Invocation {
  const found: Invocation = {
    program,
    args,
    path: [],
    options: [],
    given: undefined,
    paths: [],
    outer: [],
    operands: [],
    beforeDashes: undefined,
  };
  const rest = args.toReversed();
  let optionsEnded = false;
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    if (!optionsEnded && word === "--") {
      optionsEnded = true;
      found.beforeDashes = found.operands.length;
    } else if (!optionsEnded && word.length > 1 && word.startsWith("-")) readOptions(word, rest, found);
    else if (!enterSubcommand(word, found)) {
      const count = found.operands.push(word);
      optionsEnded ||= found.program.optionsFirst ?? count > (found.program.wraps ?? Infinity);
    }
  }
  return found;
}

function enterSubcommand(word: string, found: Invocation): boolean {
  const { subcommands } = found.program;
  const listed = subcommands && keyIn(subcommands, word);
  const program = listed && subcommands[listed.key];
  if (!program || (found.operands.length > 0 && !takeAsValues(found))) return false;
  if (found.options.length > 0) found.outer = found.outer.concat(found.options);
  if (found.program.optional) found.path.pop();
  found.options = [];
  found.given = undefined;
  found.path.push(listed.spelling);
  found.program = program;
  return true;
}

/** Before a subcommand, words that each follow an option are its values: the table lists only some that take one. */
function takeAsValues(found: Invocation): boolean {
  const { args, options, operands } = found;
  if (operands.length > Math.min(options.length, MAX_GUESSED)) return false;
  const owners = operands.flatMap((value) => {
    const before = args[args.indexOf(value) - 1];
    return options.findLast((option) => option.word === before && option.value === undefined) ?? [];
  });
  if (owners.length < operands.length) return false;
  owners.forEach((option) => (option.value = operands.shift()));
  return true;
}

/** Reads one word of options. `rest` holds the later words, last first. */
function readOptions(word: string, rest: string[], found: Invocation): void {
  const { options, oneDash, opaque } = found.program;
  const equals = word.indexOf("=");
  const isLong = word.startsWith("--");
  const name = word.slice(isLong ? 2 : 1, equals < 0 ? word.length : equals);
  // For a program of which nothing is known, `-xvf` is three options and `-refresh` is one.
  if (isLong || oneDash || (options === undefined && opaque && name.length > 4)) {
    const attached = equals < 0 ? undefined : word.slice(equals + 1);
    if (name.startsWith("no-")) undo(name.slice(3), found);
    const known = spellingOf(options, name) ?? (isLong ? abbreviated(options, name, equals >= 0) : undefined);
    return add(known ?? { names: [name], mark: "" }, word, attached, rest, found);
  }
  for (let at = 1; at < word.length && at < MAX_CLUSTER; at++) {
    const letter = word.charAt(at);
    const spelling = spellingOf(options, letter) ?? { names: [letter], mark: "" };
    if (spelling.mark === "" || spelling.mark.startsWith(":")) add(spelling, word, undefined, rest, found);
    else return add(spelling, word, word.slice(at + 1) || undefined, rest, found);
  }
}

function add(
  { names, mark }: Spelling,
  word: string,
  attached: string | undefined,
  rest: string[],
  found: Invocation,
): void {
  if (mark.startsWith(":")) {
    for (const name of mark.slice(1).split(","))
      add(
        spellingOf(found.program.options, name) ?? { names: [name], mark: "" },
        word,
        undefined,
        rest,
        found,
      );
    return;
  }
  const value = mark === "" || mark === "?" ? attached : (attached ?? rest.pop());
  const option = { names, mark, word, value: mark.length === 2 ? rest.pop() : value };
  found.options.push(option);
  if (mark !== "" && !"==?".includes(mark)) found.paths.push(option);
  const given = (found.given ??= new Set());
  for (let at = 0; at < names.length; at++) given.add(names[at] ?? "");
}

function undo(name: string, found: Invocation): void {
  const undone = spellingOf(found.program.options, name);
  if (!undone || found.options.length >= MAX_UNDONE) return;
  found.options = found.options.filter(({ names }) => names !== undone.names);
  for (const spelling of undone.names) found.given?.delete(spelling);
}

const spellingOf = remembering((options: string | undefined, name: string): Spelling | undefined => {
  const entry = options && entryIn(options, name);
  return entry ? parseEntry(entry) : undefined;
});

function parseEntry(entry: string): Spelling {
  let spelling = spellings.get(entry);
  if (spelling) return spelling;
  let end = entry.includes(":") ? entry.indexOf(":") : entry.length;
  while (MARKS.includes(entry.charAt(end - 1))) end--;
  spellings.set(entry, (spelling = { names: entry.slice(0, end).split("|"), mark: entry.slice(end) }));
  return spelling;
}

/** A long option may be cut short. The table lists only some options, so a guess never takes the next word as a value. */
function abbreviated(options: string | undefined, start: string, hasValue: boolean): Spelling | undefined {
  if (start.length < 3 || !options?.includes(start)) return undefined;
  const names = options.split(" ").flatMap((entry) => parseEntry(entry).names);
  const [only, ...others] = names.filter((name) => name.startsWith(start));
  if (only === undefined || others.length > 0 || only[start.length] === "-") return undefined;
  const spelling = spellingOf(options, only);
  return hasValue || spelling?.mark === "" || spelling?.mark === "?" ? spelling : undefined;
}
