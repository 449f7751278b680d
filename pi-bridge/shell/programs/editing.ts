/** Programs that edit files by a script. */
import type { Command } from "../command.ts";
import { UNKNOWN, type Text } from "../effects.ts";
import { MAX_TESTED, plainRegExp } from "./listing.ts";
import { inputLines, printLines } from "./printing.ts";

const MAX_LINES = 2000;
const MAX_SCRIPT = 2000;
/** An address such as `/a/`, or the first half of `s/a/b/`. */
const SOUGHT =
  /(?<![a-z])s([^\w\s\\])(?:\\.|(?!\1)[^\\\n])*\1|(?<=^|[;,{\n]) *\/(?:\\.|[^\\/\n])*\/(?= *[!,{a-z])/g;

/** An edit in place shows nobody the contents, so it is a write and no read, as with Pi's edit tool. */
export function filterFiles(
  command: Command,
  files: readonly string[],
  script: string,
  inPlace: boolean,
): void {
  // What it seeks is not what it writes: to delete a word is not to add it.
  const text = script
    ? (): string => script.slice(0, MAX_SCRIPT).replace(SOUGHT, ";") + script.slice(MAX_SCRIPT)
    : undefined;
  files.forEach((file) => (inPlace ? command.write(file, { inPlace, text }) : command.read(file)));
}

function scriptAndFiles(command: Command): { script: string; files: string[] } {
  // BSD sed takes the empty word in `-i ''` as a suffix.
  const operands = command.operands.slice(command.operands[0] === "" && command.has("i") ? 1 : 0);
  if (command.has("e f")) return { script: command.values("e").join("\n"), files: operands };
  return { script: operands[0] ?? "", files: operands.slice(1) };
}

export function sed(command: Command): Text | undefined {
  const { script, files } = scriptAndFiles(command);
  filterFiles(command, files, script, command.has("i"));
  if (/[rw] /i.test(script)) followSedFiles(command, script);
  return command.has("i") ? undefined : editedLines(command, files, () => sedEdit(command, script));
}

function followSedFiles(command: Command, script: string): void {
  // What is left without the patterns and the added text is the commands, of which `r` and `w` name files.
  const commands = script
    .slice(0, MAX_SCRIPT)
    .replace(
      /(?<![a-z])[sy]([^\w\s\\])(?:(?:\\.|(?!\1)[^\\\n])*\1){2}[gpiI\d]*|(?<=^|[;,{\n])\s*\/(?:\\.|[^\\/\n])*\//g,
      ";",
    )
    .replace(/(?<=^|[;{\n\d$])\s*[aic](?:\\\n|.)*/g, "");
  for (const [, action, file = ""] of commands.matchAll(/(?<=^|[;{\n\d$]) ?([rwRW]) +(.+)/g))
    command[action?.toLowerCase() === "w" ? "write" : "read"](file);
}

/** What becomes of a line: undefined if it is dropped. */
type LineEdit = (line: string) => string | undefined;

/** Paths are often picked or rewritten on their way to another command. What a harder script prints is not known. */
function editedLines(command: Command, files: readonly string[], editOf: () => LineEdit | undefined): Text {
  return printLines(command, () => {
    const edit = editOf();
    const lines = edit ? inputLines(command, files) : [];
    const isSmall = lines.length < MAX_LINES && lines.every((line) => line.length < MAX_TESTED);
    return edit && isSmall
      ? lines.flatMap((line) => edit(line) ?? (line.includes(UNKNOWN) ? line : []))
      : [UNKNOWN];
  });
}

/** For one plain `s/a/b/`, `/a/d` or `/a/p`. As with `head`, lines that are picked by number all count. */
function sedEdit(command: Command, script: string): LineEdit | undefined {
  if (/^[\d$,]+[dpq]$/.test(script)) return (line) => line;
  const dialect = command.has("E") ? "extended" : "basic";
  const [, address, action] = /^\/(.*)\/([dp])$/.exec(script) ?? [];
  if (address)
    return command.has("n") === (action === "p")
      ? keeping(plainRegExp(address, dialect), action === "p")
      : undefined;
  const [name, source = "", replacement = "", flags, ...more] = script.split(script.charAt(1));
  if (name !== "s" || more.length > 0 || (flags !== "" && flags !== "g") || command.has("n"))
    return undefined;
  const pattern = plainRegExp(source, dialect, flags);
  const template = replacement.replace(/\\(.)|[&$]/g, (mark, escaped?: string) =>
    escaped === undefined ? `$${mark}` : /\d/.test(escaped) ? `$${escaped}` : escaped,
  );
  return pattern && ((line) => line.replace(pattern, template));
}

function keeping(pattern: RegExp | undefined, matches: boolean): LineEdit | undefined {
  return pattern && ((line) => (pattern.test(line) === matches ? line : undefined));
}

/** For one plain `/a/`, `!/a/` or `{print $1}`. */
function awkEdit(command: Command, script: string): LineEdit | undefined {
  const [, not, address, field] = /^(!?)\/(.*)\/$|^\{\s*print \$(\d|NF)\s*\}$/.exec(script.trim()) ?? [];
  if (address) return keeping(plainRegExp(address, "extended"), !not);
  if (field === undefined) return undefined;
  const separator = command.value("F") ?? /\s+/;
  return (line) => [line, ...line.trim().split(separator)].at(field === "NF" ? -1 : Number(field)) ?? UNKNOWN;
}

export function awk(command: Command): Text {
  const { script, files } = scriptAndFiles(command);
  filterFiles(
    command,
    files.filter((word) => !/^\w+=/.test(word)),
    script,
    command.values("i").includes("inplace"),
  );
  for (const [, before = "", text = ""] of script.matchAll(/([^";{}\n]{0,200})"((?:\\.|[^"\\])*)"/g)) {
    if (/(\bsystem\s*\(|[^|]\|)\s*$/.test(before)) command.script(text);
    else if (/\bgetline\b.*<\s*$/.test(before)) command.read(text);
    else if (/>\s*$/.test(before) && (/\bprintf?\b/.test(before) || /^[\s)]*>/.test(before)))
      command.write(text);
  }
  return editedLines(command, files, () => awkEdit(command, script));
}

/** An editor that is given commands may save; one that is only opened shows the file. */
export function editor(command: Command): void {
  const commands = [...command.values("c"), ...command.operands.filter((word) => word.startsWith("+"))];
  const saves = /(^|[|:+]) ?(wq?a?|xa?|update)!? ?($|\|)/m.test(
    [...commands, command.context.input()].join("\n"),
  );
  for (const word of command.operands) if (!word.startsWith("+")) command[saves ? "write" : "read"](word);
}
