import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { pairingDir } from "../../pi-bridge/layout.ts";
import { PROTOCOL, type Descriptor } from "../../pi-bridge/protocol.ts";
import { dial, readAnnouncements, type Announcement } from "./descriptors.ts";
import { FolderWatch } from "./folder-watch.ts";
import { Link, within, type Follower } from "./link.ts";
import { Workspace } from "./workspace.ts";

export type Role = "editor" | "watcher";

/** A bridge that has not answered a greeting in this time counts as unreachable. */
const GREETING_MS = 2000;
/** Sessions are greeted in turn, so that their snapshots do not all arrive at once. None holds up the next for longer. */
const GREETING_TURN_MS = 100;
const RETRY_MS = { first: 50, longest: 10_000 };

/** The course of one announced session. */
interface Peer extends Announcement {
  status: "connecting" | "unreachable" | "mismatched" | Link;
  socket?: Socket;
  dropped: boolean;
}

interface PairingOptions {
  agentDir: string;
  workspace: Workspace;
  role: Role;
  follower: Follower;
  /** Called when `mismatches` or `unreachable` change. */
  changed(): void;
}

/** Keeps a link to every running session of a workspace, whichever side starts first. */
export class Pairing {
  readonly #options: PairingOptions;
  readonly #watch: FolderWatch;
  /** By token, which is new each time that a bridge starts to listen. */
  readonly #peers = new Map<string, Peer>();
  #greeted: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(options: PairingOptions) {
    this.#options = { ...options };
    this.#watch = new FolderWatch({
      folders: () => [pairingDir(options.agentDir)],
      scan: () => this.#scan(),
      restMs: 5,
      pollMs: 2000,
    });
    void this.#watch.refresh();
  }

  get links(): Link[] {
    return [...this.#peers.values()].map((peer) => peer.status).filter((status) => status instanceof Link);
  }

  /** The running sessions whose bridge speaks another version of the protocol. */
  get mismatches(): Descriptor[] {
    return this.#withStatus("mismatched");
  }

  /** The sessions that are there and do not answer, as when Pi is suspended. */
  get unreachable(): Descriptor[] {
    return this.#withStatus("unreachable");
  }

  setWorkspace(workspace: Workspace): void {
    this.#options.workspace = workspace;
    for (const peer of this.#peers.values()) if (!workspace.holds(peer.descriptor.cwd)) this.#drop(peer);
    void this.#watch.refresh();
  }

  /** A bridge learns a client's role from its greeting, so every link is made again. */
  setRole(role: Role): void {
    if (role === this.#options.role) return;
    this.#options.role = role;
    for (const peer of this.#peers.values()) peer.socket?.destroy();
  }

  close(): void {
    this.#closed = true;
    this.#watch.close();
    for (const peer of this.#peers.values()) this.#drop(peer);
  }

  #withStatus(status: Peer["status"]): Descriptor[] {
    return [...this.#peers.values()].filter((peer) => peer.status === status).map((peer) => peer.descriptor);
  }

  async #scan(): Promise<void> {
    const announcements = await readAnnouncements(this.#options.agentDir);
    if (this.#closed) return;
    const tokens = new Set(announcements.map(({ descriptor }) => descriptor.token));
    // A link outlives its descriptor, because a session's last records follow the descriptor's removal.
    for (const [token, peer] of this.#peers) if (!tokens.has(token) && !peer.socket) this.#drop(peer);
    for (const announcement of announcements) {
      const { token, cwd } = announcement.descriptor;
      if (this.#peers.has(token) || !this.#options.workspace.holds(cwd)) continue;
      const peer: Peer = { ...announcement, status: "connecting", dropped: false };
      this.#peers.set(token, peer);
      void this.#follow(peer);
    }
  }

  /** Connects again and again, resting longer after each attempt that soon ends, until the session is gone. */
  async #follow(peer: Peer): Promise<void> {
    for (let rest = RETRY_MS.first; !peer.dropped; rest = Math.min(rest * 2, RETRY_MS.longest)) {
      const began = Date.now();
      const socket = await dial(peer);
      if (socket === "gone") return this.#drop(peer);
      if (socket === "failed") this.#setStatus(peer, "unreachable");
      else if (peer.dropped) socket.destroy();
      else await this.#converse(peer, socket);
      if (Date.now() - began > RETRY_MS.longest) rest = RETRY_MS.first;
      await sleep(rest, undefined, { ref: false });
    }
  }

  /** Resolves when the socket has closed. */
  async #converse(peer: Peer, socket: Socket): Promise<void> {
    if (peer.descriptor.protocol !== PROTOCOL) {
      socket.destroy();
      return this.#setStatus(peer, "mismatched");
    }
    peer.socket = socket;
    const closed = new Promise((resolve) => socket.once("close", resolve));
    const follower = this.#tracking(peer, this.#options.follower);
    const turn = this.#greeted;
    const opening = turn.then(() => Link.open(socket, peer, { role: this.#options.role }, follower));
    this.#greeted = turn.then(() => within(GREETING_TURN_MS, opening)).catch(() => undefined);
    // The one connection is kept waiting. Dialling a frozen Pi again would fill its backlog, and macOS then refuses.
    turn.then(() => within(GREETING_MS, opening)).catch(() => this.#setStatus(peer, "unreachable"));
    await closed;
    peer.socket = undefined;
  }

  /** Keeps `links` true by the time that the follower hears of a change. */
  #tracking(peer: Peer, follower: Follower): Follower {
    return {
      ...follower,
      joined: (link, snapshot) => {
        peer.status = link;
        follower.joined(link, snapshot);
      },
      left: (link) => {
        peer.status = "connecting";
        follower.left(link);
      },
    };
  }

  #setStatus(peer: Peer, status: "unreachable" | "mismatched"): void {
    if (peer.status === status || peer.dropped) return;
    peer.status = status;
    this.#options.changed();
  }

  #drop(peer: Peer): void {
    if (peer.dropped) return;
    peer.dropped = true;
    peer.socket?.destroy();
    this.#peers.delete(peer.descriptor.token);
    if (peer.status === "unreachable" || peer.status === "mismatched") this.#options.changed();
  }
}

export interface Visit {
  /** The caller closes these. */
  links: Link[];
  /** Running, but frozen or of another protocol version. */
  unreachable: Descriptor[];
}

/** Connects once to the running sessions in `folders`, or to all of them. It takes two seconds at most. */
export async function visitSessions(
  agentDir: string,
  { folders, brief }: { folders?: readonly string[]; brief?: boolean },
): Promise<Visit> {
  const workspace = folders && new Workspace(folders);
  const visit: Visit = { links: [], unreachable: [] };
  const announcements = await readAnnouncements(agentDir);
  await Promise.all(
    announcements.map(async (announcement) => {
      const { descriptor } = announcement;
      if (workspace && !workspace.holds(descriptor.cwd)) return;
      const socket = await dial(announcement);
      if (socket === "gone") return;
      const link = socket === "failed" ? undefined : await greetOnce(socket, announcement, brief);
      if (link) visit.links.push(link);
      else visit.unreachable.push(descriptor);
    }),
  );
  return visit;
}

async function greetOnce(
  socket: Socket,
  announcement: Announcement,
  brief?: boolean,
): Promise<Link | undefined> {
  const link =
    announcement.descriptor.protocol === PROTOCOL
      ? await within(GREETING_MS, Link.open(socket, announcement, { role: "visitor", brief })).catch(
          () => undefined,
        )
      : undefined;
  if (!link) socket.destroy();
  return link;
}
