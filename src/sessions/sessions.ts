import { EventEmitter } from "node:events";
import type { Hit } from "../../pi-bridge/hit.ts";
import type { Descriptor, Question } from "../../pi-bridge/protocol.ts";
import { History, type Summary } from "./history.ts";
import type { Follower, Link } from "./link.ts";
import { Pairing, type Role } from "./pairing.ts";
import { Session } from "./session.ts";
import { Workspace } from "./workspace.ts";

/** The most nodes that all the trees hold together, at about 400 bytes each. */
const MAX_NODES = 100_000;

interface SessionsOptions {
  agentDir: string;
  /** The workspace's folders. */
  folders: readonly string[];
  role: Role;
  /** Puts a question to the user. `signal` aborts when it is answered elsewhere, and `null` leaves it to others. */
  ask?: (question: Question, session: Session, signal: AbortSignal) => Promise<string | null>;
}

/** Events are emitted at once and can come hundreds of times a second, so a listener coalesces its redraws. */
interface SessionsEvents {
  /** A session came, went, was renamed or changed its state, or `mismatches` or `unreachable` changed. */
  sessions: [];
  /** A session's tree and tally changed, or would on `load`. */
  lifecycle: [session: Session];
  /**
   * `hits` changed. The listed ones are new or revised; none are listed when hits went away. They are `live`
   * when they come from a running session's bridge.
   */
  hits: [hits: Hit[], live: boolean];
  /** A hook was seen to throw, be slow or the like, so `observedFindings` may have changed. */
  observed: [];
}

/** The one store that the editor reads: a workspace's running and past sessions, merged by id, and their hits. */
export class Sessions extends EventEmitter<SessionsEvents> {
  /** Resolves once the hits of past sessions have been read. */
  readonly ready: Promise<void>;

  readonly #pairing: Pairing;
  readonly #history: History;
  readonly #sessions = new Map<string, Session>();
  #workspace: Workspace;
  #index: { hits: Hit[]; owners: Map<string, Session> } | undefined;

  constructor({ agentDir, folders, role, ask }: SessionsOptions) {
    super();
    const workspace = (this.#workspace = new Workspace(folders));
    const changed = (): void => void this.emit("sessions");
    this.#pairing = new Pairing({ agentDir, workspace, role, follower: this.#follower(ask), changed });
    this.#history = new History({
      agentDir,
      workspace,
      grown: (summary, hits) => this.#grown(summary, hits),
      gone: (summary) => this.#gone(summary),
    });
    this.ready = this.#history.refresh();
  }

  /** The running sessions first, and the newest first within each kind. */
  get all(): Session[] {
    const past = [...this.#sessions.values()].filter((session) => !session.link);
    return [...this.live, ...past.sort((a, b) => b.activeAt - a.activeAt)];
  }

  get live(): Session[] {
    const live = [...this.#sessions.values()].filter((session) => session.link);
    return live.sort((a, b) => b.startedAt - a.startedAt);
  }

  /** One for each running Pi. */
  get links(): Link[] {
    return this.#pairing.links;
  }

  /** Running sessions whose bridge speaks another protocol. Their `version` tells which side to upgrade. */
  get mismatches(): Descriptor[] {
    return this.#pairing.mismatches;
  }

  /** Running sessions that do not answer. Each is paired as soon as it does. */
  get unreachable(): Descriptor[] {
    return this.#pairing.unreachable;
  }

  /** Every hit once, newest first. It is the same array until the next `hits` event. */
  get hits(): readonly Hit[] {
    return this.#indexed.hits;
  }

  get(id: string): Session | undefined {
    return this.#sessions.get(id);
  }

  /** The session in which a hit happened, and not a fork that copied it. */
  sessionOf(hitId: string): Session | undefined {
    return this.#indexed.owners.get(hitId);
  }

  setFolders(folders: readonly string[]): void {
    this.#workspace = new Workspace(folders);
    this.#pairing.setWorkspace(this.#workspace);
    this.#history.setWorkspace(this.#workspace);
    for (const session of this.#sessions.values())
      if (!this.#workspace.holds(session.cwd)) this.#remove(session);
  }

  setRole(role: Role): void {
    this.#pairing.setRole(role);
  }

  dispose(): void {
    this.removeAllListeners();
    this.#pairing.close();
    this.#history.close();
  }

  get #indexed(): { hits: Hit[]; owners: Map<string, Session> } {
    if (this.#index) return this.#index;
    const hits: Hit[] = [];
    const owners = new Map<string, Session>();
    for (const session of [...this.#sessions.values()].sort((a, b) => a.startedAt - b.startedAt)) {
      for (const hit of session.hits) {
        if (owners.has(hit.id)) continue;
        owners.set(hit.id, session);
        hits.push(hit);
      }
    }
    return (this.#index = { hits: hits.reverse().sort((a, b) => b.at - a.at), owners });
  }

  #follower(ask: SessionsOptions["ask"]): Follower {
    const sessions = new WeakMap<Link, Session>();
    return {
      joined: (link, snapshot) => {
        const session = this.#session(snapshot.state);
        sessions.set(link, session);
        void session.join(link, snapshot).then(() => this.#traced(session));
        if (session.file) this.#history.learn(session.file);
        // A fork arrives with its parent's hits, which are no news.
        const { owners } = this.#indexed;
        const hits = session.takeHits(snapshot.hits);
        this.#hitsChanged(
          hits.filter(({ id }) => (owners.get(id) ?? session) === session),
          true,
        );
        this.emit("sessions");
        this.emit("observed");
      },
      updated: (link, update) => {
        const session = sessions.get(link);
        if (!session) return;
        const { title } = session;
        const hits = session.takeHits(update.hits);
        session.update(link, update);
        if (hits.length > 0) this.#hitsChanged(hits, true);
        if (update.state || session.title !== title) this.emit("sessions");
        if (update.records.length > 0) this.#traced(session);
        if (link.observer.takeNews()) this.emit("observed");
      },
      left: (link) => {
        const session = sessions.get(link);
        if (!session) return;
        void session.leave(link).then(() => this.#traced(session));
        this.#hitsChanged([], false);
        this.emit("sessions");
      },
      ask: async (link, question, signal) => {
        const session = sessions.get(link);
        return ask && session ? ask(question, session, signal) : null;
      },
    };
  }

  #session({ id, cwd }: { id: string; cwd: string }): Session {
    const session = this.#sessions.get(id) ?? new Session(id, cwd);
    this.#sessions.set(id, session);
    return session;
  }

  #grown(summary: Summary, found: Hit[]): void {
    const session = this.#session(summary);
    const { title, link } = session;
    session.summarise(summary);
    const hits = session.takeHits(found);
    if (hits.length > 0) this.#hitsChanged(hits, link !== undefined);
    if (!link || session.title !== title) this.emit("sessions");
    if (!link) this.emit("lifecycle", session);
  }

  #gone({ id, file }: Summary): void {
    const session = this.#sessions.get(id);
    if (session?.file === file && !session.link) this.#remove(session);
  }

  #remove(session: Session): void {
    this.#sessions.delete(session.id);
    this.#hitsChanged([], false);
    this.emit("sessions");
  }

  #hitsChanged(hits: Hit[], live: boolean): void {
    this.#index = undefined;
    this.emit("hits", hits, live);
  }

  #traced(session: Session): void {
    this.#makeRoom();
    this.emit("lifecycle", session);
  }

  /** Frees the trees of ended sessions, oldest first, and only then sheds from the largest running one. */
  #makeRoom(): void {
    let total = 0;
    for (const session of this.#sessions.values()) total += session.size;
    while (total > MAX_NODES) {
      const held = this.all.filter((session) => session.size > 0);
      const victim =
        held.findLast((session) => !session.link) ?? held.reduce((a, b) => (b.size > a.size ? b : a));
      total -= victim.size;
      if (victim.link) victim.lifecycle.trim();
      else victim.unload();
      total += victim.size;
    }
  }
}
