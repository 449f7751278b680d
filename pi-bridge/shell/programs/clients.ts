/** Programs that talk to a server or a database. */
import type { Command } from "../command.ts";
import { nameOf } from "../files/paths.ts";

function nameInUrl(url: string): string {
  return nameOf(url.replace(/[?#].*/s, ""));
}

export function curl(command: Command): void {
  const folder = command.value("output-dir");
  const names = [...command.values("o"), ...(command.has("O") ? command.operands.map(nameInUrl) : [])];
  for (const name of names) command.write(folder === undefined ? name : `${folder}/${name}`);
  for (const data of ["d", "F", "H"].flatMap((name) => command.values(name))) {
    const file = /^(?:[\w[\]-]*=?@|[\w-]+=<)([^;]+)/.exec(data)?.[1];
    if (file) command.read(file, { ifPresent: !/^@|=[@<]/.test(data) });
  }
  for (const url of command.operands)
    if (url.startsWith("file://")) command.read(url.slice("file://".length));
}

export function wget(command: Command): void {
  if (command.has("O")) return;
  for (const url of command.operands)
    command.write(`${command.value("P") ?? "."}/${nameInUrl(url) || "index.html"}`);
}

/** `--from-file` takes a path, or `key=path`. */
export function kubectl(command: Command): void {
  for (const source of command.values("from-file"))
    command.read(source.slice(source.indexOf("=") + 1), { tree: {} });
}

/** The key file is made, unless an option asks about one that exists. */
export function sshKeygen(command: Command): void {
  for (const file of command.values("f")) command[command.has("y l e i B F L Y") ? "read" : "write"](file);
}

/** SQL may or may not change the database, so that is for `contains` to tell. The files of dot commands are plain. */
export function sqlite(command: Command): void {
  const { context, operands, analysis } = command;
  const script = [...command.values("cmd"), ...operands.slice(1), context.input()].join("\n");
  const scripts = command.values("init");
  // A database given as a URI is the same word to a rule as its plain path.
  const [, inUri] = /^file:(?:\/\/)?([^?]+)/.exec(operands[0] ?? "") ?? [];
  if (inUri) {
    command.invocation.operands[0] = inUri;
    command.read(inUri);
  }
  for (const [, action, file = ""] of script.matchAll(
    /^[ \t]*\.(\w+)[ \t]+(?:main +|--?\w+ +)*['"]?([^'"\s]+)/gm,
  )) {
    if (/^(backup|save|clone|output|once)$/.test(action ?? "")) command.write(file);
    if (/^(read|import|restore)$/.test(action ?? "")) command.read(file);
    if (action === "restore") command.write(operands[0] ?? "");
    if (action === "read") scripts.push(file);
  }
  for (const [, action = "", file = ""] of script.matchAll(
    /\b(readfile|writefile|vacuum into)[ (]+'([^']+)'/gi,
  ))
    command[action.toLowerCase() === "readfile" ? "read" : "write"](file);
  if (scripts.length > 0) addInput(command, scripts);
  analysis.spend("text", script.length);
}

/** A file of statements is as much the program's input as what is piped to it. */
function addInput(command: Command, files: readonly string[]): void {
  const { by } = command.context;
  if (by) by.input = command.analysis.joined([by.input, () => "\n", command.contents(files)]);
}

export function psql(command: Command): void {
  if (command.has("f")) addInput(command, command.values("f"));
}
