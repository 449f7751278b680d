/** What each program does. To teach Hooklens a program, add an entry in `table/`; `program.ts` explains the fields. */
import { lookUp } from "../names.ts";
import { parseInvocation, type Invocation } from "./invocation.ts";
import type { Program, Programs } from "./program.ts";
import { archives, files, text } from "./table/files.ts";
import { gitCommands } from "./table/git.ts";
import { services } from "./table/services.ts";
import { launchers, shell } from "./table/shell.ts";
import { formatters, tools } from "./table/tools.ts";
import { UNLISTED } from "./unlisted.ts";

/** A part is built only when a name is not in those before it, so the most used come first. */
const PARTS = [shell, text, files, launchers, archives, formatters, tools, services];
const built: Programs[] = [];
const known = new Map<string, Program>();

/** Parses a command line whose first word stands for the program of this name. */
export function invocationOf(name: string, words: readonly string[]): Invocation {
  const args = words.slice(1);
  if (name === "docker" && words[0]?.includes("docker-compose")) args.unshift("compose");
  return parseInvocation(programNamed(name), args);
}

export function programNamed(name: string): Program {
  const program = known.get(name) ?? (name === "git" ? gitCommands() : search(name));
  if (program) known.set(name, program);
  return program ?? UNLISTED;
}

function search(name: string): Program | undefined {
  let program: Program | undefined;
  PARTS.some((build, index) => (program = lookUp((built[index] ??= build()), name)));
  return program;
}
