import type { Entry } from "./entries.ts";

/** A fork begins with a copy of its parent's entries, which keep their ids and times. Only forks take memory here. */
export class Copies {
  /** Whether each entry that some fork holds has been counted. */
  readonly #counted = new Map<string, boolean>();

  /** Every fork's entries must be noted before any is counted. */
  note(entry: Entry): void {
    this.#counted.set(keyOf(entry), false);
  }

  /** True only the first time that an entry is met, in whichever file. */
  isOriginal(entry: Entry): boolean {
    if (this.#counted.size === 0) return true;
    const counted = this.#counted.get(keyOf(entry));
    if (counted === false) this.#counted.set(keyOf(entry), true);
    return !counted;
  }
}

function keyOf({ id = "", at }: Entry): string {
  return `${id} ${at}`;
}
