/** A program that is not in the table is taken to follow the customs of command lines. */
import type { Command } from "../command.ts";
import { UNKNOWN, type Text } from "../effects.ts";
import { isListed } from "../names.ts";
import type { Program } from "./program.ts";

export const UNLISTED: Program = { opaque: true, does: guessWhole };

const OUTPUT = "-o --out --output --outfile --out-file --outputfile --output-file";
const EDITING = "write fix in-place";

/** In `aws-vault exec prod -- …` and the like, a command follows the dashes. */
function guessWhole(command: Command): Text | void {
  const { operands, beforeDashes } = command.invocation;
  if (!beforeDashes || !isListed("exec run", operands[0] ?? "")) return guess(command);
  guess(command, command.invocation.args.slice(0, command.invocation.args.indexOf("--")));
  return command.run(operands.slice(beforeDashes));
}

/** For `npm run name …`, whose further words go to a program that is not known. */
export function guessAfterScript(command: Command): void {
  const { args } = command.invocation;
  if (command.operands.length > 1) guess(command, args.slice(args.indexOf(command.operands[0] ?? "") + 1));
}

/** A word that names a file is read, or written if it follows `--output` or the command says `--write`. */
export function guess(command: Command, args = command.invocation.args): void {
  const { outer, options } = command.invocation;
  const explained = new Set([...outer, ...options].map(({ mark, value }) => mark && value));
  const edits =
    (isListed("fix fmt format", args[0] ?? "") && !command.has("check dry-run")) ||
    args.some((word) => word.startsWith("--") && isListed(EDITING, word.slice(2).split("=")[0] ?? ""));
  args.forEach((word, index) => {
    const key = word.includes("=") ? /^[\w-]+(?==)/.exec(word)?.[0] : undefined;
    const option = key ?? args[index - 1] ?? "";
    const value = key ? word.slice(key.length + 1) : word;
    const path = value.startsWith("@") ? value.slice(1) : value;
    if (explained.has(word) || path.startsWith("-") || path.includes(UNKNOWN) || path.includes("\n")) return;
    if (isListed(OUTPUT, option) && /\.\w+$/.test(path)) command.write(path);
    else if (edits && (!option.startsWith("--") || isListed(EDITING, option.slice(2))))
      command.write(path, { ifPresent: true, folder: true, spares: () => true });
    else command.read(path, { ifPresent: true });
  });
}
