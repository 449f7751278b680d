/** What each program does. To teach Hooklens a program, add an entry in `table/`; `program.ts` explains the fields. */
import { lookUpName } from "./invocation.ts";
import type { Program, Programs } from "./program.ts";
import { archives, files, text } from "./table/files.ts";
import { gitCommands } from "./table/git.ts";
import { launchers, shell } from "./table/shell.ts";
import { formatters, tools } from "./table/tools.ts";
import { UNLISTED } from "./unlisted.ts";

let table: Programs | undefined;

/** The table is built at the first shell command, and not while Pi starts. */
export function programNamed(name: string): Program {
  table ??= {
    ...shell(),
    ...launchers(),
    ...files(),
    ...text(),
    ...archives(),
    ...formatters(),
    ...tools(),
    git: gitCommands(),
  };
  return lookUpName(table, name)?.entry ?? UNLISTED;
}
