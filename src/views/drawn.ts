import type * as vscode from "vscode";
import { inSlices } from "../sessions/turns.ts";
import { documentOf, keyOf, uriOf } from "./files.ts";

/** Remembers what was last drawn on each file, because all that is sent to VS Code's window costs it a redraw. */
export class Drawn<T> {
  #last = new Map<string, { uri: vscode.Uri; looks: string }>();

  /** Takes all the files that may have something on them now, and gives what is new, changed or gone. */
  async changesFor(
    places: Iterable<{ file: string }>,
    draw: (file: string) => T | undefined,
  ): Promise<[vscode.Uri, T | undefined][]> {
    const before = this.#last;
    const changes: [vscode.Uri, T | undefined][] = [];
    this.#last = new Map();
    const files = new Map(Array.from(places, ({ file }) => [keyOf(file), file]));
    await inSlices(files.values(), (file) => {
      const value = draw(file);
      if (value === undefined) return;
      // An edit moves what is drawn in a document, so it counts as new after one.
      const [uri, looks] = [uriOf(file), JSON.stringify([documentOf(file)?.version, value])];
      if (before.get(uri.fsPath)?.looks !== looks) changes.push([uri, value]);
      this.#last.set(uri.fsPath, { uri, looks });
    });
    for (const [path, { uri }] of before) if (!this.#last.has(path)) changes.push([uri, undefined]);
    return changes;
  }
}
