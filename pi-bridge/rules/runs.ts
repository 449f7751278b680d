import type { Run } from "../shell/effects.ts";
import { parsePattern, type Pattern } from "../shell/index.ts";
import type { Ground } from "./globs.ts";

/** A value of `runs`. It is parsed at the first shell command, since that takes the program table. */
export class RunPattern {
  readonly text: string;
  readonly #ground: Ground;
  #parsed: Pattern | undefined;

  constructor(text: string, ground: Ground) {
    this.text = text.trim();
    this.#ground = ground;
  }

  get parsed(): Pattern {
    return (this.#parsed ??= parsePattern(this.text, this.#ground));
  }

  get program(): string {
    return this.parsed.program;
  }

  match(run: Run): string[] | undefined {
    return this.parsed.match(run);
  }
}
