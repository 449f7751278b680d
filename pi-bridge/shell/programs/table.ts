/** What each program does. To teach Hooklens a program, add an entry in `table/`; `program.ts` explains the fields. */
import { lookUpName } from "./invocation.ts";
import { namedWrapper } from "./launching.ts";
import { programName, type Program, type Programs } from "./program.ts";
import { archives, files, text } from "./table/files.ts";
import { gitCommands } from "./table/git.ts";
import { launchers, shell } from "./table/shell.ts";
import { formatters, tools } from "./table/tools.ts";
import { UNLISTED } from "./unlisted.ts";

const NAMED_WRAPPER: Program = { wraps: 0, does: namedWrapper };

let table: Programs | undefined;

/** The table is built at the first shell command, and not while Pi starts. */
export function programNamed(name: string, wrappers: readonly string[]): Program {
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
  const program = lookUpName(table, name)?.entry;
  const isNamed =
    program?.wraps === undefined &&
    wrappers.some((wrapper) => programName(wrapper.trim().split(" ")[0] ?? "") === name);
  return isNamed ? NAMED_WRAPPER : (program ?? UNLISTED);
}
