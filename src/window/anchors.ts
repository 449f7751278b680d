/** Keeps a hit on its lines: by content when the file is replaced, and by position while the user types. */
import { type Anchor, linePrint, type Span } from "../../pi-bridge/hit.ts";

/** A document's lines, by what they hold. Only the lines that are asked about are read. */
export class Lines {
  readonly count: number;
  readonly #textAt: (line: number) => string;
  #byPrint: Map<number, number[]> | undefined;

  constructor(count: number, textAt: (line: number) => string) {
    this.count = count;
    this.#textAt = textAt;
  }

  printAt(line: number): number {
    return linePrint(line < this.count ? this.#textAt(line) : "");
  }

  holds({ line, print }: Anchor): boolean {
    return line < this.count && this.printAt(line) === print;
  }

  /** The anchor, moved to the nearest line that holds its text. */
  find(anchor: Anchor): Anchor | undefined {
    if (this.holds(anchor)) return anchor;
    this.#byPrint ??= Map.groupBy(Array(this.count).keys(), (line) => this.printAt(line));
    const distance = (line: number): number => Math.abs(line - anchor.line);
    const line = this.#byPrint.get(anchor.print)?.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    return line === undefined ? undefined : { ...anchor, line };
  }
}

interface Position {
  line: number;
  character: number;
}

interface TextChange {
  range: { start: Position; end: Position };
  text: string;
}

/** Lines from 0, both included. */
export interface LineRange {
  first: number;
  last: number;
}

/** Follows one span through the life of one open document. */
export class Tracker {
  readonly #span: Span;
  readonly #ran: boolean;
  /** Unset while the document still awaits the call's own write, which must not shift it. */
  #anchor: Anchor | undefined;
  #retyped = false;

  constructor(span: Span, ran: boolean) {
    this.#span = span;
    this.#ran = ran;
  }

  /** An `unsaved` document does not take in the call's write, so its lines are still the old ones. */
  locate(lines: Lines, unsaved = false): LineRange {
    const { before, after } = this.#span;
    const old = unsaved && !this.#anchor && !lines.find(after) && lines.find(before);
    if (old && this.#ran) return within(old, lines);
    const unwritten = this.#ran && !this.#anchor && !lines.holds(after) && lines.holds(before);
    if (unwritten && !lines.find(after)) return within(before, lines);

    let anchor = this.#anchor ?? (this.#ran ? after : before);
    if (this.#retyped) anchor = { ...anchor, print: lines.printAt(anchor.line) };
    this.#retyped = false;
    const found = lines.find(anchor) ?? anchor;
    if (!unwritten) this.#anchor = found;
    return within(found, lines);
  }

  follow({ range: { start, end }, text }: TextChange): void {
    if (!this.#anchor) return;
    let { line, count } = this.#anchor;
    const added = text.split("\n").length - 1;
    const growth = added - (end.line - start.line);
    if (start.line === line && end.line === line && added === 0) this.#retyped = true;
    else if (end.line < line || (end.line === line && end.character === 0)) line += growth;
    else if (start.line < line) line = Math.min(line, start.line + added);
    else if (end.line < line + count) count += growth;
    this.#anchor = { ...this.#anchor, line, count };
  }
}

function within({ line, count }: Anchor, lines: Lines): LineRange {
  const end = lines.count - 1;
  return { first: Math.min(line, end), last: Math.min(line + Math.max(count, 1) - 1, end) };
}
