/** Programs that edit files by a script, a patch or a style. */
import { extname } from "node:path";
import type { Command } from "../command.ts";
import { UNKNOWN, type Text } from "../effects.ts";
import { ignoredBelow, onDemand, type Filter } from "../files/ignore.ts";
import { nameOf, namesIn } from "../files/paths.ts";
import { expandBraces, fit, hasWildcard } from "../files/wildcard.ts";
import { isListed } from "../names.ts";
import { plainRegExp } from "./listing.ts";
import { inputLines, printLines } from "./printing.ts";

/** An edit in place shows nobody the contents, so it is a write and no read, as with Pi's edit tool. */
export function filterFiles(command: Command, files: readonly string[], inPlace: boolean): void {
  for (const file of files) {
    if (inPlace) command.write(file);
    else command.read(file);
  }
}

function scriptAndFiles(command: Command): { script: string; files: string[] } {
  // BSD sed takes the empty word in `-i ''` as a suffix.
  const operands = command.operands.filter((word, index) => word !== "" || index > 0 || !command.has("i"));
  if (command.has("e f")) return { script: command.values("e").join("\n"), files: operands };
  return { script: operands[0] ?? "", files: operands.slice(1) };
}

export function sed(command: Command): Text | undefined {
  const { script, files } = scriptAndFiles(command);
  filterFiles(command, files, command.has("i"));
  if (["r ", "w ", "R ", "W "].some((action) => script.includes(action))) followSedFiles(command, script);
  return command.has("i n") ? undefined : substitution(command, script, files);
}

function followSedFiles(command: Command, script: string): void {
  // What is left without the patterns and the added text is the commands, of which `r` and `w` name files.
  const commands = script
    .slice(0, 2000)
    .replace(
      /(?<![a-z])[sy]([^\w\s\\])(?:(?:\\.|(?!\1)[^\\\n])*\1){2}[gpiI\d]*|(?<=^|[;,{\n])\s*\/(?:\\.|[^\\/\n])*\//g,
      ";",
    )
    .replace(/(?<=^|[;{\n\d$])\s*[aic](?:\\\n|.)*/g, "");
  for (const [, action, file = ""] of commands.matchAll(/(?<=^|[;{\n\d$]) ?([rwRW]) +(.+)/g)) {
    filterFiles(command, [file], action?.toLowerCase() === "w");
  }
}

/** The output of one plain `s/a/b/`, which is how paths are often rewritten on their way to another command. */
function substitution(command: Command, script: string, files: readonly string[]): Text | undefined {
  const [name, source = "", replacement = "", flags, ...more] = script.split(script.charAt(1));
  if (name !== "s" || more.length > 0 || !/^g?$/.test(flags ?? "-") || /[\\&$]/.test(replacement))
    return undefined;
  return printLines(command, () => {
    const pattern = plainRegExp(source, command.has("E") ? "extended" : "basic", flags);
    const lines = inputLines(command, files);
    const isSmall = lines.length < 2000 && lines.every((line) => line.length < 300);
    return pattern && isSmall ? lines.map((line) => line.replace(pattern, replacement)) : [UNKNOWN];
  });
}

export function awk(command: Command): void {
  const { script, files } = scriptAndFiles(command);
  filterFiles(
    command,
    files.filter((word) => !/^\w+=/.test(word)),
    command.values("i").includes("inplace"),
  );
  for (const [, before = "", text = ""] of script.matchAll(/([^";{}\n]{0,200})"((?:\\.|[^"\\])*)"/g)) {
    if (/(\bsystem\s*\(|[^|]\|)\s*$/.test(before)) command.script(text);
    else if (/\bgetline\b.*<\s*$/.test(before)) command.read(text);
    else if (/>\s*$/.test(before) && (/\bprintf?\b/.test(before) || /^[\s)]*>/.test(before)))
      command.write(text);
  }
}

/** An editor that is given commands may save; one that is only opened shows the file. */
export function editor(command: Command): void {
  const commands = [...command.values("c"), ...command.operands.filter((word) => word.startsWith("+"))];
  const saves = /(^|[|:+]) ?(wq?a?|xa?|update)!? ?($|\|)/m.test(
    [...commands, command.context.input()].join("\n"),
  );
  filterFiles(
    command,
    command.operands.filter((word) => !word.startsWith("+")),
    saves,
  );
}

function patchedFiles(command: Command, patch: string, strip: number | undefined): string[] {
  const headers = /^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+)|^diff --git (\S+) (\S+)$/gm;
  const names = [...patch.matchAll(headers)].flatMap(([, ...found]) =>
    found.filter((name) => name && name !== "/dev/null"),
  );
  if (patch.includes(UNKNOWN) && names.length === 0)
    command.analysis.unsure("the files that the patch changes are not known");
  return [...new Set(names)].flatMap((name) => {
    const path = name.trim().replace(/^"|"$/g, "");
    // With no -p, patch takes the file's name alone or the whole path, depending on its version.
    return strip === undefined ? [path, nameOf(path)] : path.split("/").slice(strip).join("/");
  });
}

export function patch(command: Command): void {
  const [file, patchFile = command.value("i")] = command.operands;
  const text = command.contents(patchFile === undefined ? [] : [patchFile]);
  const strip = command.value("p");
  if (patchFile !== undefined) command.read(patchFile);
  if (command.has("o")) return;
  const files =
    file === undefined
      ? patchedFiles(command, text(), strip === undefined ? undefined : Number(strip))
      : [file];
  for (const word of files) command.write(word, { text });
}

export function gitApply(command: Command): void {
  if (command.has("check stat numstat summary cached") && !command.has("apply")) return;
  const text = command.contents(command.operands);
  const folder = command.value("directory") ?? ".";
  for (const word of patchedFiles(command, text(), Number(command.value("p") ?? 1)))
    command.write(`${folder}/${word}`, { text });
}

/** The patch format that some models are trained on. */
export function applyPatch(command: Command): void {
  const patchText = command.operands[0] ?? command.context.input();
  for (const [, file = ""] of patchText.matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)/gm)) command.write(file);
}

export interface Formatter {
  /** The extensions of the files that it takes from a folder. */
  takes: string;
  /** The options with which it writes. Left out, it writes unless one of `checks` is given. */
  writes?: string;
  checks?: string;
  ignoreFile?: string;
}

export function formatter({ takes, writes, checks, ignoreFile }: Formatter): (command: Command) => void {
  return (command) => {
    const isWrite = writes ? command.has(writes) : !(checks && command.has(checks));
    const words =
      command.operands.length > 0 || command.has("stdin-filepath stdin") ? command.operands : ["."];
    for (const word of words.flatMap((pattern) => (pattern.startsWith("!") ? [] : expandBraces(pattern)))) {
      const parts = word.split("/");
      const wild = parts.findIndex(hasWildcard);
      // Go writes `./...` for a folder and all below it.
      const start =
        parts.slice(0, wild >= 0 ? wild : parts.at(-1) === "..." ? -1 : undefined).join("/") || ".";
      const folder = command.locate(start);
      const isIgnored = onDemand(() => ignoredBelow(folder, ignoreFile ? [ignoreFile] : []));
      const accepts: Filter = (relative, isFolder) => {
        const name = nameOf(relative);
        const glob = wild < 0 ? undefined : fit(parts.slice(wild), namesIn(relative));
        const isTaken = isFolder
          ? name !== "node_modules" && name !== ".git" && (glob?.leads ?? true)
          : isListed(takes, extname(name).slice(1)) && (glob?.exact ?? true);
        return isTaken && !isIgnored(relative, isFolder);
      };
      if (isWrite) command.write(start, { tree: { accepts }, folder: true, spares: () => true });
      else command.read(start, { tree: { accepts } });
    }
  };
}
