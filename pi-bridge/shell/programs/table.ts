/** What each program does. To teach Hooklens a program, add an entry in `table/`; `program.ts` explains the fields. */
import { lookUp } from "../names.ts";
import type { Program, Programs } from "./program.ts";
import { archives, files, text } from "./table/files.ts";
import { gitCommands } from "./table/git.ts";
import { launchers, shell } from "./table/shell.ts";
import { formatters, tools } from "./table/tools.ts";
import { UNLISTED } from "./unlisted.ts";

/** A part is built only when a name is not in those before it, so the most used come first. */
const PARTS = [shell, text, files, launchers, archives, formatters, tools];
const built: Programs[] = [];
const known = new Map<string, Program>();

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
