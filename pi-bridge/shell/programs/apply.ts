/** Applies a program's entry in the table to one command. */
import { Command, type Context } from "../command.ts";
import { noText, shown, UNKNOWN, unknownText, type Reach, type Run, type Text } from "../effects.ts";
import { parseInvocation, type Invocation } from "./invocation.ts";
import { namedWrapper } from "./launching.ts";
import { programName } from "./program.ts";
import { programNamed } from "./table.ts";
import { UNLISTED } from "./unlisted.ts";

/** What a program can do to an operand. `tree` is set if it goes into folders. */
const ROLES: Record<string, (command: Command, word: string, tree: Reach["tree"]) => void> = {
  "-": () => undefined,
  read: (command, word, tree) => command.read(word, { tree }),
  write: (command, word, tree) => command.write(word, { tree }),
  /** A link goes, and what it points to stays. */
  remove: (command, word, tree) => command.write(word, { tree, entry: true }),
  /** The change is to the file or folder as a whole, not to what is in it. */
  change: (command, word, tree) => command.write(word, { tree, folder: true }),
};

/** `counts` is false where only the effect on files is wanted. */
export function applyProgram(words: readonly string[], outer: Context, counts: boolean): Text {
  const { analysis } = outer;
  const [first = "", ...args] = words;
  const name = programName(first);
  const program = programNamed(name);
  const invocation = parseInvocation(program, args);
  analysis.spend("steps", 1);
  analysis.spend("text", args.length * 16);

  let context = outer;
  for (const { mark, value } of [...invocation.outer, ...invocation.options]) {
    if (mark === "@" && value) context = new Command(name, invocation, context).child(value);
  }
  if (counts) {
    const run: Run = { program: name, invocation, cwd: context.scope.cwd, input: context.input };
    analysis.effects.runs.push(run);
    context = { ...context, by: run };
  }

  const command = new Command(name, invocation, context);
  const script = first.includes("/") && analysis.made.texts.get(command.locate(first));
  if (script) return command.run([interpreterOf(analysis.joined(script)()), first, ...args]);
  // Naming a wrapper adds a reading of the command and takes none away, so a project cannot blind a personal rule.
  if (program.wraps === undefined && analysis.wrappers.some((wrapper) => programOf(wrapper) === name)) {
    const wrapping = parseInvocation({ wraps: 0, does: namedWrapper }, args);
    const output = analysis.nested(() => apply(new Command(name, wrapping, context), wrapping));
    if (program === UNLISTED) return output;
  }
  return analysis.nested(() => apply(command, invocation));
}

function programOf(commandLine: string): string {
  return programName(commandLine.trim().split(" ")[0] ?? "");
}

function interpreterOf(script: string): string {
  return /^#!\s*(?:\S*\/env\s+)?(\S+)/.exec(script)?.[1] ?? "sh";
}

function apply(command: Command, { program, path, options, operands }: Invocation): Text {
  const { recursive, dryRun, wraps, opaque, does } = program;
  if (command.has("help") || (dryRun && command.has(dryRun))) return unknownText;
  if (opaque) {
    const name = [command.name, ...path].join(" ");
    command.analysis.unsure(
      `what ${name.includes(UNKNOWN) ? "a computed command" : shown(name)} does cannot be seen`,
    );
  }

  for (const { mark, value = "" } of options) {
    if (mark.endsWith("<")) command.read(value);
    else if (mark === ">") command.write(value);
  }
  const roles =
    Object.entries(program.with ?? {}).find(([names]) => command.has(names))?.[1] ?? program.operands;
  if (roles) {
    const tree = recursive === true || (recursive && command.has(recursive)) ? {} : undefined;
    const list = roles.split(" ");
    operands.forEach((word, index) => ROLES[list[index] ?? list.at(-1) ?? ""]?.(command, word, tree));
  }

  if (does) return does(command) ?? unknownText;
  return wraps === undefined
    ? unknownText
    : operands.length > wraps
      ? command.run(operands.slice(wraps))
      : noText;
}
