import type * as vscode from "vscode";

/** Remembers what was last drawn on each file, because all that is sent to VS Code's window costs it a redraw. */
export class Drawn<T> {
  #last = new Map<string, { uri: vscode.Uri; value: T; looks: string }>();

  /** Takes all that should be there now, and gives what is new, changed or gone. */
  changesFor(wanted: [vscode.Uri, T][]): [vscode.Uri, T | undefined][] {
    const before = this.#last;
    const now = new Map(
      wanted.map(([uri, value]) => [uri.toString(), { uri, value, looks: JSON.stringify(value) }]),
    );
    this.#last = now;
    return [...new Map([...before, ...now])]
      .filter(([key]) => before.get(key)?.looks !== now.get(key)?.looks)
      .map(([key, { uri }]) => [uri, now.get(key)?.value]);
  }
}
