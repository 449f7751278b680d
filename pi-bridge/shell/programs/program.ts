import type { Command } from "../command.ts";
import type { Text } from "../effects.ts";

/** What a program does with its command line. Lists are names separated by spaces. */
export interface Program {
  /**
   * The options that have several spellings or take a value, as in `r|R|recursive t|target-directory=`. The mark at
   * the end says what the value is: `=` a word, `==` two words, `?` a word that must be attached, `<` a file that is
   * read, `=<` a word and then such a file, `>` a file that is written, `+` a folder that is added to, `@` a folder to work in.
   * `D:d,f` makes `-D` short for `-d -f`.
   */
  options?: string;
  /** What is done to each operand in turn; the last goes for all the rest. The roles are listed in `apply.ts`, and `-` is none. */
  operands?: string;
  /** With no roles: it does the same to each operand after this many, so an exception for one excuses no other. */
  each?: number;
  /** The name in an operand that has more to it, such as `main` in `HEAD:main`. A pattern may give either. */
  nameIn?: (operand: string) => string;
  /** Other roles for the operands when one of some options is given. The first that applies is used. */
  with?: Record<string, string>;
  /** The options that make it go into folders, or true if it always does. */
  recursive?: string | true;
  /** The options with which it only tells what it would do. */
  dryRun?: string;
  /** It runs the rest of its command line, after this many operands of its own. */
  wraps?: number;
  /** Its options end at the first operand. */
  optionsFirst?: true;
  /** Its long options have one dash, so `-delete` is not `-d -e -l -t`. */
  oneDash?: true;
  /** It may do more than this entry tells. */
  opaque?: true;
  /** Its subcommands mean the same without it, as `docker container rm` is `docker rm`. */
  optional?: true;
  subcommands?: Programs;
  /** What the fields above cannot say. It may give what the program prints. */
  does?: (command: Command) => Text | void;
}

/** Programs by name. One key may list several, and `install|i` gives two spellings of one subcommand. */
export type Programs = Record<string, Program>;

/** A program whose subcommands take its own options. Listing a word tells it from an operand that is spelled alike. */
export function withSubcommands(program: Program, names: string, others?: Programs): Program {
  return { ...program, subcommands: { ...others, [names]: program } };
}

const SYNONYMS = new Map([
  ["nodejs", "node"],
  ["py", "python"],
  ["pypy", "python"],
  ["pi-hooklens", "hooklens"],
  ["fdfind", "fd"],
  ["flyctl", "fly"],
  ["aws-cdk", "cdk"],
  ["docker-compose", "docker"],
]);
const VERSIONED = ["python", "pypy", "pip", "perl", "ruby", "php"];
/** Beside the BSD programs, these have a `g` in front. */
const GNU = ["sed", "awk", "tar", "grep", "find", "rm", "cp", "mv", "timeout"];

/** The name that a program goes by, however it is called: `/usr/bin/python3.12` is `python`. */
export function programName(word: string): string {
  let name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1).toLowerCase();
  if (name.includes(".")) name = name.replace(/\.(exe|cmd|bat)$/, "");
  if (name.startsWith("g") && GNU.includes(name.slice(1))) return name.slice(1);
  let end = name.length;
  while (end > 0 && "0123456789.".includes(name.charAt(end - 1))) end--;
  if (end < name.length && VERSIONED.includes(name.slice(0, end))) name = name.slice(0, end);
  return SYNONYMS.get(name) ?? name;
}
