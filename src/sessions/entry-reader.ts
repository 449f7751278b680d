import { open } from "node:fs/promises";
import { parseEntry, type Entry, type EntryOf } from "./entries.ts";

/** Reads start small, for a header. Each gives the event loop a turn, so the largest bounds how long it is held. */
const CHUNK_BYTES = { first: 16 * 1024, largest: 256 * 1024 };
const NEWLINE = 0x0a;
const decoder = new TextDecoder();

/** Streams a session file's entries. Pi only appends, so each reading goes on from where the last one ended. */
export class EntryReader {
  readonly file: string;
  /** How many bytes have been read. */
  offset = 0;
  #run = { began: Infinity, lastActive: -Infinity };

  constructor(file: string) {
    this.file = file;
  }

  /** Given `words`, it parses only the lines that hold one of them, which is several times faster. */
  async *read(words?: readonly string[]): AsyncGenerator<Entry> {
    const needles = words?.map((word) => Buffer.from(word));
    for await (const lines of linesOf(this.file, this.offset)) {
      for (const line of lines) {
        const ended = line.at(-1) === NEWLINE;
        const wanted = needles?.some((needle) => line.includes(needle)) ?? true;
        const entry = wanted ? parseEntry(decoder.decode(line)) : undefined;
        // The last line may be one that Pi is still writing.
        if (ended || entry) this.offset += line.length;
        if (entry) yield this.#placed(entry);
      }
    }
  }

  /** A message that was typed while the agent worked, and written only later, belongs to the prompt before it. */
  #placed(entry: Entry): Entry {
    if (entry.kind === "reply" || entry.kind === "result") this.#run.lastActive = entry.at;
    if (entry.kind !== "prompt") return entry;
    const { sentAt = entry.at } = entry;
    if (sentAt > this.#run.began && sentAt < this.#run.lastActive) return { ...entry, kind: "queued" };
    this.#run.began = entry.at;
    return entry;
  }
}

/** Undefined for a file that is no session, or has no whole first line yet. */
export async function readHeader(file: string): Promise<EntryOf<"header"> | undefined> {
  for await (const entry of new EntryReader(file).read()) return entry.kind === "header" ? entry : undefined;
  return undefined;
}

/** The lines from `position` on, each with its line end, as bytes: offsets in text would not be offsets in the file. */
async function* linesOf(file: string, position: number): AsyncGenerator<Buffer[]> {
  const handle = await open(file);
  try {
    let begun: Buffer[] = [];
    for (let size = CHUNK_BYTES.first; ; size = Math.min(size * 2, CHUNK_BYTES.largest)) {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(size), 0, size, position);
      if (bytesRead === 0) break;
      position += bytesRead;
      const lines: Buffer[] = [];
      let rest = buffer.subarray(0, bytesRead);
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        const tail = rest.subarray(0, end + 1);
        lines.push(begun.length > 0 ? Buffer.concat([...begun, tail]) : tail);
        begun = [];
        rest = rest.subarray(end + 1);
      }
      if (rest.length > 0) begun.push(rest);
      yield lines;
    }
    if (begun.length > 0) yield [Buffer.concat(begun)];
  } finally {
    await handle.close();
  }
}
