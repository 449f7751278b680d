import { parseArgs } from "node:util";
import type { Scope } from "../../pi-bridge/layout.ts";
import { LEVELS } from "../../pi-bridge/levels.ts";
import { Refusal } from "../authoring/change.ts";
import { table } from "./terminal.ts";

/** Each command's arguments, and what it does. */
const COMMANDS = {
  init: ["[--global]", "Install or upgrade the bridge"],
  remove: ["[--global]", "Remove the bridge, and leave rules and hooks as they are"],
  list: ["", "List every rule and whether it is running"],
  new: ["[<preset>] [--global]", "Add a rule from a preset, or list the presets"],
  level: ["<rule> <level>", "Set a rule's level, also in running sessions"],
  check: ["<tool> <input-json>", "Show which declared rules a call would hit; runs nothing"],
  backtest: ["<rule>", "Show what a declared rule would have caught in past sessions"],
  doctor: ["", "Show why a rule is not running"],
} as const;

export type CommandName = keyof typeof COMMANDS;

export interface Request {
  command: CommandName;
  operands: string[];
  scope: Scope | undefined;
  json: boolean;
}

const OPTIONS = {
  json: { type: "boolean", default: false },
  global: { type: "boolean", short: "g" },
  scope: { type: "string" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean", short: "v" },
} as const;

export function readArguments(args: string[]): Request | "help" | "version" {
  // Node's own message for an unknown option is about how to pass it as an operand.
  for (const token of parseArgs({ args, options: OPTIONS, strict: false, tokens: true }).tokens)
    if (token.kind === "option" && !Object.hasOwn(OPTIONS, token.name))
      throw new Refusal(`There is no option ${token.rawName}. \`hooklens --help\` lists them.`);
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [command, ...operands] = positionals;
  if (values.version) return "version";
  if (values.help || command === undefined || command === "help") return "help";
  if (!isCommand(command))
    throw new Refusal(
      `There is no command ${command}. The commands are ${Object.keys(COMMANDS).join(", ")}.`,
    );

  const [syntax] = COMMANDS[command];
  const count = (pattern: RegExp): number => syntax.match(pattern)?.length ?? 0;
  if (operands.length < count(/(?<!\[)</g) || operands.length > count(/</g))
    throw new Refusal(`Usage: hooklens ${command} ${syntax}`.trimEnd());
  return { command, operands, scope: scopeOf(values), json: values.json };
}

function isCommand(name: string): name is CommandName {
  return Object.hasOwn(COMMANDS, name);
}

function scopeOf({ global, scope }: { global?: boolean; scope?: string }): Scope | undefined {
  if (global && scope === "project")
    throw new Refusal("--global means --scope personal. Give one or the other.");
  if (scope === undefined) return global ? "personal" : undefined;
  if (scope === "project" || scope === "personal") return scope;
  throw new Refusal(`--scope takes project or personal, not ${scope}.`);
}

export function usage(): string {
  const commands = Object.entries(COMMANDS).map(([name, [syntax, does]]) => [`  ${name} ${syntax}`, does]);
  return `Usage: hooklens <command>

${table(commands)}

Options
  --json                     Print the result as JSON
  --scope project|personal   Choose between two rules of one name; --global is --scope personal
  --help, --version

The levels are ${LEVELS.join(", ")}.
Exits 0 on success, 1 when check or doctor finds something, and 2 on an error.`;
}
