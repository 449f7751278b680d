/** Finds the plain file and shell calls in Python, JavaScript and their like. */
import type { Command } from "../command.ts";
import { UNKNOWN } from "../effects.ts";
import { folderOf } from "../programs/printing.ts";
import { Cursor } from "./cursor.ts";
import { Frame } from "./frame.ts";
import { hoist } from "./functions.ts";
import { sequence } from "./statements.ts";
import { tokenise, type Language } from "./tokens.ts";
import { listOf } from "./value.ts";

const ALLOWANCE = 50_000;

export interface Code {
  text: string;
  language: Language;
  /** The file that it is in, if any. */
  file?: string;
  args: readonly string[];
}

export function followCode({ text, language, file, args }: Code, command: Command): void {
  command.analysis.unsure(`only the plain file and shell calls in ${command.name} code are seen`);
  command.analysis.spend("text", text.length * 4);
  const tokens = tokenise(text, language);
  const frame = new Frame({
    command,
    language,
    sequence,
    className: "",
    uncalled: new Set(),
    allowance: ALLOWANCE,
    depth: 0,
  });
  frame.set("sys.argv", listOf([file ?? "-c", ...args]));
  frame.set("process.argv", listOf([command.name, ...(file ? [file] : []), ...args]));
  frame.set("__file__", { texts: [file ?? UNKNOWN] });
  frame.set("__dirname", { texts: [folderOf(file ?? ".")] });
  if (text.includes("function")) hoist(new Cursor(tokens), frame);
  frame.read(new Cursor(tokens));
  // Something that is not followed, such as a library, may call these.
  for (const call of frame.program.uncalled) call([]);
}
