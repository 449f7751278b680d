import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Hit } from "../hit.ts";
import type { Descriptor, Greeting, Question, SessionState, Snapshot, TraceRecord } from "../protocol.ts";
import { RecordList } from "../trace/recorder.ts";
import { Client, type Service } from "./client.ts";
import { Listener } from "./listener.ts";

/** Records are sent in batches this far apart. A hit or a change of state goes at once. */
const BATCH_MS = 40;
/** How long a closing session gives the system to take its last update. It takes it at once unless a client is frozen. */
const FAREWELL_MS = 50;

export interface Session {
  /** What answers the clients. */
  service(): { requests: Service; state(): SessionState; snapshot(greeting: Greeting): Snapshot };
  /** An editor has come or gone. */
  onPairing(): void;
}

/** Serves one session to its clients. Pi never waits for it, and nothing that a client does reaches Pi as an error. */
export class Server {
  readonly #session: Session;
  readonly #clients = new Set<Client>();
  #listener: Listener | undefined;
  #outbox = emptyOutbox();
  #cancelFlush: (() => void) | undefined;
  #followers = 0;

  constructor(session: Session) {
    this.#session = session;
  }

  get listening(): boolean {
    return this.#listener !== undefined;
  }

  get paired(): boolean {
    return this.#followers > 0;
  }

  get canAsk(): boolean {
    return [...this.#clients].some(({ role }) => role === "editor");
  }

  /** Starts listening, or starts again if the descriptor has gone. */
  async announce(pairingDir: string, session: Pick<Descriptor, "bridge" | "cwd">): Promise<void> {
    if (this.#listener?.announced) return;
    this.#listener?.close();
    const listener: Listener = new Listener(pairingDir, (socket) => {
      try {
        this.#accept(socket, listener.token);
      } catch {
        socket.destroy();
      }
    });
    this.#listener = listener;
    await listener.announce(session);
  }

  sendRecord(record: TraceRecord): void {
    if (this.#followers === 0) return;
    this.#outbox.list.add(record);
    if (this.#cancelFlush) return;
    const timer = setTimeout(() => void this.#flush(), BATCH_MS).unref();
    this.#cancelFlush = () => clearTimeout(timer);
  }

  sendHit(hit: Hit): void {
    if (this.#followers === 0) return;
    this.#outbox.hits.push(hit);
    this.#flushSoon();
  }

  sendState(): void {
    if (this.#followers === 0) return;
    this.#outbox.stateChanged = true;
    this.#flushSoon();
  }

  async ask(question: Question, signal: AbortSignal): Promise<string | undefined> {
    const editors = [...this.#clients].filter(({ role }) => role === "editor");
    return Promise.any(editors.map((editor) => editor.ask(question, signal))).catch(() => undefined);
  }

  async close(): Promise<void> {
    this.#listener?.close();
    this.#listener = undefined;
    if (this.paired) await Promise.race([this.#flush(), sleep(FAREWELL_MS)]);
    for (const client of this.#clients) client.close();
  }

  #accept(socket: Socket, token: string): void {
    const recount = (): void => {
      this.#followers = [...this.#clients].filter(({ follows }) => follows).length;
      if (this.#listener) this.#session.onPairing();
    };
    const client = new Client(socket, token, this.#session.service().requests, (greeting) => {
      // What is waiting is part of the snapshot, so it must leave before this client counts.
      void this.#flush();
      queueMicrotask(recount);
      return this.#session.service().snapshot(greeting);
    });
    this.#clients.add(client);
    socket.on("close", () => this.#clients.delete(client) && recount());
  }

  #flushSoon(): void {
    this.#cancelFlush?.();
    const immediate = setImmediate(() => void this.#flush());
    this.#cancelFlush = () => clearImmediate(immediate);
  }

  async #flush(): Promise<void> {
    this.#cancelFlush?.();
    this.#cancelFlush = undefined;
    const { list, hits, stateChanged } = this.#outbox;
    this.#outbox = emptyOutbox();
    const followers = [...this.#clients].filter(({ follows }) => follows);
    try {
      const update = {
        records: list.records,
        hits,
        state: stateChanged ? this.#session.service().state() : undefined,
      };
      await Promise.all(followers.map((client) => client.send(update)));
    } catch {
      // An error in a timer would end Pi. The clients connect again, and get the session afresh.
      for (const client of followers) client.close();
    }
  }
}

function emptyOutbox(): { list: RecordList; hits: Hit[]; stateChanged: boolean } {
  return { list: new RecordList(), hits: [], stateChanged: false };
}
