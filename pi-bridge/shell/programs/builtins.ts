/** The shell's own commands that change its state. */
import type { Command } from "../command.ts";
import type { Context } from "../context.ts";
import { linesOf, noText, UNKNOWN, type Text } from "../effects.ts";
import { resolvePath } from "../files/paths.ts";
import { splitFields } from "../words.ts";

/** `cd` goes by the path's spelling, so `..` leads back through a link, and it is taken to succeed. */
export function changeFolder({ operands: [word], context: { scope }, analysis }: Command): Text {
  const folder = word === "-" ? (scope.get("OLDPWD")?.[0] ?? UNKNOWN) : (word ?? analysis.host.home);
  scope.moveTo(
    folder.startsWith(UNKNOWN) ? `/${UNKNOWN}` : resolvePath(analysis.host, scope.cwd, folder || "."),
  );
  analysis.spend("text", scope.cwd.length);
  return noText;
}

export function pushFolder(command: Command): void {
  const { scope } = command.context;
  const { cwd } = scope;
  if (command.operands.length > 0) changeFolder(command);
  else popFolder(command);
  command.analysis.spend("text", scope.folders.length);
  scope.folders = [...scope.folders, cwd];
}

export function popFolder({ context: { scope } }: Command): void {
  scope.moveTo(scope.folders.at(-1) ?? scope.cwd);
  scope.folders = scope.folders.slice(0, -1);
}

/** Sets the variables in words such as `NAME=value`, and gives the words after them. */
export function setVariables(words: readonly string[], { scope }: Context): readonly string[] {
  const end = words.findIndex((word) => !/^\w+=/.test(word));
  for (const word of end < 0 ? words : words.slice(0, end)) {
    const equals = word.indexOf("=");
    const [name, value] = [word.slice(0, equals), word.slice(equals + 1)];
    // An array that `declare` has just made would be cut down to its first element.
    if (scope.get(name)?.[0] !== value) scope.set(name, [value]);
  }
  return end < 0 ? [] : words.slice(end);
}

export function declare({ operands, context }: Command): Text {
  setVariables(operands, context);
  return noText;
}

export function unset({ operands, context }: Command): Text {
  for (const name of operands) context.scope.set(name, []);
  return noText;
}

export function setArguments({ operands, invocation, context: { scope } }: Command): Text {
  if (invocation.beforeDashes === 0 || /^[^+]/.test(operands[0] ?? ""))
    scope.args = [scope.args[0] ?? "", ...operands];
  return noText;
}

export function shift({ operands, context: { scope }, analysis }: Command): Text {
  analysis.spend("text", scope.args.length);
  scope.args = scope.args.toSpliced(1, Number(operands[0] ?? 1));
  return noText;
}

export function readLine(command: Command): Text {
  const { scope, input } = command.context;
  const [line = UNKNOWN] = input().split("\n", 1);
  command.analysis.spend("text", line.length);
  const fields = splitFields(line.trim(), scope);
  const array = command.value("a");
  const names = command.operands.length > 0 ? command.operands : ["REPLY"];
  if (array) scope.set(array, fields);
  names.forEach((name, index) => {
    const rest = names.length === 1 ? line.trim() : fields.slice(index).join(" ");
    scope.set(name, [(index === names.length - 1 ? rest : fields[index]) || UNKNOWN]);
  });
  return noText;
}

export function readLines({ operands: [name = "MAPFILE"], context, analysis }: Command): Text {
  const lines = linesOf(context.input());
  analysis.spend("steps", lines.length);
  context.scope.set(name, lines);
  return noText;
}

/** Whether the shell will expand an alias is not known, so its name becomes a function that runs both ways. */
export function alias(command: Command): Text {
  for (const definition of command.operands) {
    const [, name, body = ""] = /^([\w.-]+)=\s*(.+)/s.exec(definition) ?? [];
    const expansion = `${body} `.startsWith(`${name} `) ? `command ${body}` : body;
    if (name) command.script(`${name}() { ${expansion} "$@"\ncommand ${name} "$@"; }`, command.context);
  }
  return noText;
}

export function evaluate(command: Command): Text {
  return command.script(command.operands.join(" "), command.context);
}

export function trap(command: Command): Text {
  if (command.operands.length > 1) command.script(command.operands[0] ?? "");
  return noText;
}
