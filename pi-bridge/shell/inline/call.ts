import type { Command } from "../command.ts";
import type { Language } from "./tokens.ts";
import type { Value } from "./value.ts";

/** A call in inline code. */
export interface Call {
  /** With its module, as in `os.remove`. A method of something unknown starts with the dot. */
  name: string;
  receiver: Value | undefined;
  args: Value[];
  language: Language;
  command: Command;
}

/**
 * What library calls do or give. A name with a module counts with that module or with none, as after
 * `from os import remove`; any other is distinct enough to count on anything. A path's methods are under `Path`.
 * `parts` are the arguments without names, after the path whose method it is.
 */
export type Calls = Record<string, Callee>;
export type Callee = (parts: Value[], call: Call) => Value | void;
