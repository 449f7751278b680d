import type { Run } from "../shell/effects.ts";
import type { Ground } from "./globs.ts";
export class RunPattern {
  readonly text: string;
  readonly program: string;
  constructor(text: string, _ground: Ground) {
    this.text = text;
    this.program = text.split(" ")[0] ?? "";
  }
  matches(run: Run): boolean {
    return run.program === this.program;
  }
}
