import type { Text } from "../effects.ts";
import { parentOf } from "./paths.ts";

/** What a command line has changed so far: a later part may use what an earlier part made. */
export class Made {
  readonly folders = new Set<string>();
  /** What each file holds, in the pieces that it was written in. */
  readonly texts = new Map<string, Text[]>();
  /** From a link, or a moved file's new path, to the path that it stands for. */
  readonly links = new Map<string, string>();
  readonly gitAliases = new Map<string, string>();

  /** The path on today's disk that this one will lead to. */
  original(path: string): string {
    if (this.links.size === 0) return path;
    for (let above = path; above !== parentOf(above); above = parentOf(above)) {
      const target = this.links.get(above);
      if (target !== undefined) return target + path.slice(above.length);
    }
    return path;
  }

  move(from: string, to: string): void {
    const text = this.texts.get(from);
    this.links.set(to, from);
    if (text) this.texts.set(to, text);
    else this.texts.delete(to);
  }
}
