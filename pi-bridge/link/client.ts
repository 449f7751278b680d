import { timingSafeEqual } from "node:crypto";
import type { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Hit } from "../hit.ts";
import { PROTOCOL } from "../protocol.ts";
import type { BridgeRequests, ClientRequests, Greeting, Question, Snapshot, Update } from "../protocol.ts";
import { openChannel, type Channel } from "./channel.ts";

const MAX_MESSAGE_BYTES = 2 ** 20;
const GREETING_MS = 5000;
/** A client this far behind is dropped. It gets the session so far when it connects again. */
const MAX_UNSENT = 10_000;
/** A long session has megabytes of hits, and making or reading them as one message would stall either side. */
const HITS_PER_PAGE = 500;

type Served = Omit<BridgeRequests, "hello">;

/** How the bridge answers each request that follows the greeting. */
export type Service = {
  [M in keyof Served]: (
    params: Parameters<Served[M]>[0],
  ) => ReturnType<Served[M]> | Promise<ReturnType<Served[M]>>;
};

/** The bridge's end of one connection. It serves nothing until the client has shown the token. */
export class Client {
  role: Greeting["role"] | undefined;
  readonly #channel: Channel<ClientRequests, BridgeRequests>;
  #unsent = 0;

  constructor(socket: Socket, token: string, service: Service, welcome: (greeting: Greeting) => Snapshot) {
    const channel = (this.#channel = openChannel(socket, MAX_MESSAGE_BYTES));
    const deadline = setTimeout(() => channel.close(), GREETING_MS).unref();
    channel.onClose(() => clearTimeout(deadline));
    channel.onRequest("hello", (greeting) => {
      if (!sameSecret(greeting?.token, token) || greeting.protocol !== PROTOCOL) {
        channel.close();
        throw new Error("Refused.");
      }
      clearTimeout(deadline);
      for (const method of Object.keys(service) as (keyof Service)[]) {
        channel.onRequest(method, (params) => service[method](params as never));
      }
      const snapshot = welcome(greeting);
      this.role = greeting.role;
      if (this.follows) this.#sendInPages(snapshot.hits.splice(HITS_PER_PAGE)).catch(() => this.close());
      return snapshot;
    });
  }

  get follows(): boolean {
    return this.role === "editor" || this.role === "watcher";
  }

  async send(update: Update): Promise<void> {
    if (this.#unsent > MAX_UNSENT) return this.close();
    const size = 1 + update.records.length + update.hits.length;
    this.#unsent += size;
    await this.#channel.notify("update", update);
    this.#unsent -= size;
  }

  /** Rejects unless the client picks one of the options. */
  async ask(question: Question, signal: AbortSignal): Promise<string> {
    const option = await this.#channel.request("ask", question, signal);
    if (option === null || !question.options.includes(option)) throw new Error("No option was picked.");
    return option;
  }

  close(): void {
    this.#channel.close();
  }

  async #sendInPages(hits: Hit[]): Promise<void> {
    for (let start = 0; start < hits.length; start += HITS_PER_PAGE) {
      await nextTurn();
      await this.send({ records: [], hits: hits.slice(start, start + HITS_PER_PAGE) });
    }
  }
}

function sameSecret(given: unknown, secret: string): boolean {
  const [a, b] = [Buffer.from(String(given)), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}
