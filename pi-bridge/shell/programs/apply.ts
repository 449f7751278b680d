/** Applies a program's entry in the table to one command. */
import { Command } from "../command.ts";
import { addRun, type Context } from "../context.ts";
import { shown, UNKNOWN, unknownText, type Reach, type Text } from "../effects.ts";
import { Scope } from "../scope.ts";
import { interpreterFor } from "./drafts.ts";
import { parseInvocation, type Invocation } from "./invocation.ts";
import { namedWrapper } from "./launching.ts";
import { programName } from "./program.ts";
import { invocationOf, programNamed } from "./table.ts";
import { UNLISTED } from "./unlisted.ts";

/** What a program can do to an operand. `tree` is set if it goes into folders. */
const ROLES: Record<string, (command: Command, word: string, tree: Reach["tree"]) => void> = {
  read: (command, word, tree) => command.read(word, { tree }),
  write: (command, word, tree) => command.write(word, { tree }),
  /** A link goes, and what it points to stays. */
  remove: (command, word, tree) => command.write(word, { tree, entry: true, inPlace: true }),
  /** The change is to the file or folder as a whole, not to what is in it. */
  change: (command, word, tree) => command.write(word, { tree, folder: true, inPlace: true }),
  make: (command, word) => command.write(word, { folder: true }),
};

/** `counts` is false where only the effect on files is wanted. */
export function applyProgram(words: readonly string[], outer: Context, counts: boolean): Text {
  const { analysis, shell, input, feeders, by } = outer;
  const first = words[0] ?? "";
  const name = programName(first);
  const invocation = invocationOf(name, words);
  analysis.spend("steps", 1);
  analysis.spend("text", words.length * 16);

  const scope = invocation.paths.length > 0 ? scopeFor(invocation, outer) : outer.scope;
  const context: Context = { analysis, shell, scope, input, feeders, by };
  if (counts) context.by = addRun(name, invocation, context);

  const command = new Command(name, invocation, context);
  const interpreter = first.includes("/") && interpreterFor(command, first);
  if (interpreter) return analysis.nested(() => command.run([interpreter, ...words]));
  // Naming a wrapper adds a reading of the command and takes none away, so a project cannot blind a personal rule.
  if (analysis.wrappers.length > 0 && isNamedWrapper(command)) {
    const asWrapper = parseInvocation({ wraps: 0, does: namedWrapper }, invocation.args);
    const output = apply(new Command(name, asWrapper, context));
    if (invocation.program === UNLISTED) return output;
  }
  return apply(command);
}

function isNamedWrapper({ name, analysis: { wrappers } }: Command): boolean {
  const isNamed = wrappers.some((line) => programName(line.trim().split(" ")[0] ?? "") === name);
  return isNamed && programNamed(name).wraps === undefined;
}

/** An option such as `git -C` gives the program a folder of its own. */
function scopeFor({ paths }: Invocation, { scope, analysis }: Context): Scope {
  const folders = paths.filter(({ mark }) => mark === "@");
  const inner = folders.length > 0 ? new Scope(scope) : scope;
  for (const { value = "" } of folders) inner.cwd = analysis.locate(inner.cwd, value);
  return inner;
}

function apply(command: Command): Text {
  const { analysis, invocation } = command;
  const { dryRun, wraps, opaque, operands: roles, does } = invocation.program;
  if (onlyTells(command) || (dryRun && command.has(dryRun))) return unknownText;
  if (opaque) analysis.unsure(`what ${titleOf(command)} does cannot be seen`);
  if (invocation.paths.length > 0) applyPaths(command);
  if (roles) applyRoles(command, roles);
  const follow = does ?? (wraps === undefined ? undefined : runWrapped);
  return (follow && analysis.nested(follow, command)) ?? unknownText;
}

/** Beside operands, `--version` may be the version of something else. */
function onlyTells(command: Command): boolean {
  return command.has("help") || (command.operands.length === 0 && command.has("version V"));
}

function runWrapped(command: Command): Text {
  return command.run(command.operands.slice(command.invocation.program.wraps));
}

function applyPaths(command: Command): void {
  for (const { mark, value = "" } of command.invocation.paths) {
    if (mark.endsWith("<")) command.read(value);
    else if (mark !== "@") command.write(value, { folder: mark === "+" });
  }
}

function titleOf({ name, invocation: { program, path } }: Command): string {
  if (program !== UNLISTED) return path.length > 0 ? `${name} ${path.join(" ")}` : name;
  return name.includes(UNKNOWN) ? "a computed command" : shown(name);
}

function applyRoles(command: Command, usual: string): void {
  if (command.operands.length === 0) return;
  const { with: others, recursive } = command.invocation.program;
  const chosen = others && Object.keys(others).find((names) => command.has(names));
  const roles = ((chosen && others[chosen]) || usual).split(" ");
  const tree = recursive === true || (recursive && command.has(recursive)) ? {} : undefined;
  command.operands.forEach((word, index) => ROLES[roles[index] ?? roles.at(-1) ?? ""]?.(command, word, tree));
}
