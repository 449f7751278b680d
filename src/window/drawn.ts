/** Remembers what was last drawn for each key, because each thing that is sent to VS Code's window costs it a redraw. */
export class Drawn {
  #looks = new Map<string, string>();

  /** Takes all that should be there now, and gives the keys that are new, changed or gone. */
  replace(wanted: ReadonlyMap<string, unknown>): string[] {
    const before = this.#looks;
    const now = new Map(Array.from(wanted, ([key, value]) => [key, JSON.stringify(value)]));
    this.#looks = now;
    return [...new Set([...before.keys(), ...now.keys()])].filter((key) => before.get(key) !== now.get(key));
  }
}
