import { isStreaming } from "../../pi-bridge/events.ts";
import type { Snapshot, TraceRecord } from "../../pi-bridge/protocol.ts";
import { EntryReader } from "./entry-reader.ts";
import { Lifecycle } from "./lifecycle.ts";
import { Replay } from "./replay.ts";
import { Timeline } from "./timeline.ts";
import { inSlices } from "./turns.ts";

/**
 * What happened in a session, in order and once: a bridge's records where there are any, and the session file's
 * coarser account for the times between.
 */
export class Trace {
  readonly lifecycle = new Lifecycle();
  readonly timeline = new Timeline();
  /** Records that a bridge dropped before it could send them. */
  missed = 0;

  readonly #replay = new Replay();
  #reader: EntryReader | undefined;
  #reading: Promise<void> = Promise.resolve();
  /** Live records wait here while the time before them is read from the file. */
  #held: TraceRecord[] | undefined;
  /** The last live record that is not a count, and so will be the same in a later snapshot. */
  #bookmark: TraceRecord | undefined;
  #lastLiveAt = -Infinity;
  #lastReadAt = -Infinity;
  /** How many of each bridge's records are accounted for, by its token. */
  readonly #accounted = new Map<string, number>();

  /** Whether the file has already been read past the start of what a snapshot would add. */
  overlaps({ records }: Snapshot): boolean {
    const [first] = this.#unseen(records);
    return first !== undefined && this.#lastReadAt >= Math.floor(first.at);
  }

  /** Takes what is new in a snapshot. Resolves once it is in the tree. */
  join(token: string, { records, dropped, state }: Snapshot): Promise<void> {
    const unseen = this.#unseen(records);
    const accounted = this.#accounted.get(token) ?? 0;
    if (unseen.length === records.length) this.missed += Math.max(0, dropped - accounted);
    this.#accounted.set(token, dropped + records.length - unseen.length);

    const after = this.#lastLiveAt;
    const held: TraceRecord[] = (this.#held = []);
    this.add(token, unseen);
    return this.#inTurn(async () => {
      if (state.file) await this.#read(state.file, after, Math.floor(unseen[0]?.at ?? after));
      while (held.length > 0) await inSlices(held.splice(0), (record) => this.#apply(record, false));
      if (this.#held === held) this.#held = undefined;
    });
  }

  add(token: string, records: readonly TraceRecord[]): void {
    const whole = records.filter(({ event }) => !isStreaming(event));
    this.#accounted.set(token, (this.#accounted.get(token) ?? 0) + whole.length);
    this.#bookmark = whole.at(-1) ?? this.#bookmark;
    for (const record of records) {
      this.#lastLiveAt = Math.max(this.#lastLiveAt, timeOf(record));
      if (this.#held) this.#held.push(record);
      else this.#apply(record, false);
    }
  }

  /** Reads whatever the file holds beyond the last live record, and ends what still runs. */
  finish(file: string | undefined): Promise<void> {
    const after = this.#lastLiveAt;
    return this.#inTurn(async () => {
      if (file) await this.#read(file, after, Infinity);
      this.lifecycle.suspend();
    });
  }

  /** Resolves once no reading is under way. */
  settled(): Promise<void> {
    return this.#reading;
  }

  #inTurn(step: () => Promise<void>): Promise<void> {
    return (this.#reading = this.#reading.then(step));
  }

  #unseen(records: readonly TraceRecord[]): readonly TraceRecord[] {
    const bookmark = this.#bookmark;
    const seen = bookmark ? records.findLastIndex((record) => isSame(record, bookmark)) : -1;
    return records.slice(seen + 1).filter(({ event, at }) => !isStreaming(event) || at > this.#lastLiveAt);
  }

  async #read(file: string, after: number, before: number): Promise<void> {
    if (this.#reader?.file !== file) this.#reader = new EntryReader(file);
    try {
      for await (const entry of this.#reader.read()) {
        if (entry.at <= after || entry.at >= before) continue;
        this.#lastReadAt = entry.at;
        if (entry.usage) this.timeline.addUsage(entry.usage);
        for (const record of this.#replay.recordsOf(entry)) this.#apply(record, true);
      }
    } catch {
      // Pi writes no file until the first prompt, and the user may delete it at any time.
    }
  }

  #apply(record: TraceRecord, replayed: boolean): void {
    this.lifecycle.add(record, replayed);
    this.timeline.add(record, replayed);
  }
}

/** When the record was made. */
function timeOf(record: TraceRecord): number {
  return record.kind === "handler" && record.count === undefined ? record.at + record.ms : record.at;
}

function isSame(a: TraceRecord, b: TraceRecord): boolean {
  return a.at === b.at && JSON.stringify(a) === JSON.stringify(b);
}
