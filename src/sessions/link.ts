import type { Socket } from "node:net";
import type { Layout } from "../../pi-bridge/layout.ts";
import { openChannel, type Channel } from "../../pi-bridge/link/channel.ts";
import {
  PROTOCOL,
  type BridgeRequests,
  type ClientRequests,
  type Descriptor,
  type Greeting,
  type Question,
  type SessionState,
  type Snapshot,
  type Update,
} from "../../pi-bridge/protocol.ts";
import type { Announcement } from "./descriptors.ts";
import { Observer } from "./observer.ts";
import { isSnapshot, isUpdate } from "./shapes.ts";
import { ownTurn } from "./turns.ts";

/** A larger message closes the link. A snapshot of 50,000 hits takes about half of this. */
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
/** How long a bridge has to answer a request. Loading an edited hook is the slowest thing that it does. */
const REQUEST_MS = 5000;

/** Whoever a link reports to. */
export interface Follower {
  joined(link: Link, snapshot: Snapshot): void;
  updated(link: Link, update: Update): void;
  left(link: Link): void;
  ask(link: Link, question: Question, signal: AbortSignal): Promise<string | null>;
}

type BridgeChannel = Channel<BridgeRequests, ClientRequests>;

/** One connection to one running session. A reload ends it, and the session comes back on a new one. */
export class Link {
  readonly descriptor: Descriptor;
  readonly layout: Layout;
  /** What this load of the hooks has been seen to do. */
  readonly observer = new Observer();
  state: SessionState;
  readonly #channel: BridgeChannel;

  private constructor(channel: BridgeChannel, { agentDir, descriptor }: Announcement, snapshot: Snapshot) {
    this.#channel = channel;
    this.descriptor = descriptor;
    this.layout = { root: snapshot.state.root, agentDir };
    this.state = snapshot.state;
    this.#take(snapshot);
  }

  /** Greets a bridge. It waits for as long as the socket is open, since a frozen Pi answers when it wakes. */
  static async open(
    socket: Socket,
    announcement: Announcement,
    greeting: Pick<Greeting, "role" | "brief">,
    follower?: Follower,
  ): Promise<Link> {
    if (socket.destroyed) throw new Error("The session closed before it was greeted.");
    const channel = openChannel<BridgeRequests, ClientRequests>(socket, MAX_MESSAGE_BYTES);
    // Else all that every session had sent during one stall would be parsed in a single turn, and make the next.
    socket.on("data", () => {
      socket.pause();
      void ownTurn().then(() => socket.resume());
    });
    const opening = channel.request("hello", {
      ...greeting,
      token: announcement.descriptor.token,
      protocol: PROTOCOL,
    });
    const opened = opening.then((snapshot) => {
      if (!isSnapshot(snapshot)) throw new Error("The bridge sent a malformed snapshot.");
      const link = new Link(channel, announcement, snapshot);
      follower?.joined(link, snapshot);
      return link;
    });
    // Whatever overtakes the snapshot waits for it, and a fault in a message ends this link alone.
    const onceOpen = (act: (link: Link) => void): void => void opened.then(act).catch(() => channel.close());
    channel.onNotification("update", (update) =>
      onceOpen((link) => {
        if (!isUpdate(update)) return link.close();
        link.#take(update);
        follower?.updated(link, update);
      }),
    );
    channel.onRequest(
      "ask",
      async (question, signal) => follower?.ask(await opened, question, signal) ?? null,
    );
    onceOpen((link) => channel.onClose(() => follower?.left(link)));
    return opened;
  }

  /** Rejects when the link closes, or when Pi does not answer in time. */
  readonly request: BridgeChannel["request"] = (method, params) =>
    within(REQUEST_MS, this.#channel.request(method, params));

  close(): void {
    this.#channel.close();
  }

  #take({ state, records }: Update): void {
    this.state = state ?? this.state;
    for (const record of records) this.observer.add(record);
  }
}

/** Bounds a wait for Pi. */
export function within<T>(ms: number, answer: Promise<T>): Promise<T> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error(`Pi did not answer within ${ms / 1000} s.`)), ms);
  return Promise.race([answer, late.promise]).finally(() => clearTimeout(timer));
}
