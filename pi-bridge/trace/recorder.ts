import { performance } from "node:perf_hooks";
import { isStreaming } from "../events.ts";
import type { HandlerRecord, TraceRecord } from "../protocol.ts";

/** About how many bytes of records a session keeps for a client that connects late. */
const BUFFER_BYTES = 3 * 2 ** 20;
const RECORD_BYTES = 250;

/** Records in order, with each run of a streaming event folded into its first record. */
export class RecordList {
  readonly records: TraceRecord[] = [];
  readonly #streams = new Map<string, TraceRecord>();

  /** Whether the record took a place of its own. */
  add(record: TraceRecord): boolean {
    if (!isStreaming(record.event) || (record.kind === "handler" && (record.said ?? record.threw))) {
      if (record.kind === "event" && this.#streams.size > 0) this.#streams.clear();
      this.records.push(record);
      return true;
    }
    const key = `${record.event} ${record.callId} ${record.kind === "handler" ? record.hook + record.handler : ""}`;
    const stream = this.#streams.get(key);
    if (!stream) {
      const first = { ...record, count: 1 };
      this.#streams.set(key, first);
      this.records.push(first);
      return true;
    }
    stream.count = (stream.count ?? 1) + 1;
    if (stream.kind === "handler" && record.kind === "handler") stream.ms += record.ms;
    return false;
  }
}

/** Keeps the newest records of a session, within a fixed amount of memory. */
export class Recorder {
  dropped = 0;
  readonly #onRecord: (record: TraceRecord) => void;
  readonly #list = new RecordList();
  #bytes = 0;
  #origin = performance.timeOrigin;

  constructor(onRecord: (record: TraceRecord) => void) {
    this.#onRecord = onRecord;
  }

  get records(): readonly TraceRecord[] {
    return this.#list.records;
  }

  /** Milliseconds since the epoch, with a fraction. The fine clock stops while the machine sleeps, so it is set again. */
  now(): number {
    const elapsed = performance.now();
    const drift = Date.now() - (this.#origin + elapsed);
    if (Math.abs(drift) > 2) this.#origin += drift;
    return this.#origin + elapsed;
  }

  add(record: TraceRecord): void {
    if (this.#list.add(record)) this.#bytes += bytesOf(record);
    if (this.#bytes > BUFFER_BYTES) this.#dropOldest();
    this.#onRecord(record);
  }

  /** Adds the record of a handler that ends now. */
  close(record: HandlerRecord): void {
    record.ms = this.now() - record.at;
    this.add(record);
  }

  /** Drops a quarter at a time, so that the cost of moving the rest is spread thin. */
  #dropOldest(): void {
    const dropped = this.#list.records.splice(0, Math.ceil(this.#list.records.length / 4));
    for (const record of dropped) this.#bytes -= bytesOf(record);
    this.dropped += dropped.length;
  }
}

function bytesOf(record: TraceRecord): number {
  const bulk = record.kind === "event" ? record.input : (record.rewrote ?? record.said ?? record.threw);
  return RECORD_BYTES + (bulk ? 2 * JSON.stringify(bulk).length : 0);
}
