/** A program that is not in the table is taken to follow the customs of command lines. */
import type { Command } from "../command.ts";
import { UNKNOWN } from "../effects.ts";
import type { Program } from "./program.ts";

export const UNLISTED: Program = { opaque: true, does: guess };

const OUTPUT = /^(-o|--out(put)?(-?file)?)$/;

/** A word that names a file is read, or written if it follows `--output` or the command says `--write`. */
export function guess(command: Command): void {
  const { args } = command.invocation;
  const edits = command.has("write fix in-place");
  args.forEach((word, index) => {
    const [, option = args[index - 1] ?? "", path = ""] = /^(?:([\w-]+)=)?@?(.*)/s.exec(word) ?? [];
    if (path.startsWith("-") || path.includes(UNKNOWN) || path.includes("\n")) return;
    if (OUTPUT.test(option) && /\.\w+$/.test(path)) command.write(path);
    else if (edits && !/^--(?!write|fix|in-place)/.test(option))
      command.write(path, { ifPresent: true, folder: true, spares: () => true });
    else command.read(path, { ifPresent: true });
  });
}
