import { EventEmitter } from "node:events";
import type { Hit } from "../../pi-bridge/hit.ts";
import { remembered } from "../../pi-bridge/maps.ts";
import type { Descriptor, Question } from "../../pi-bridge/protocol.ts";
import { History, type Summary } from "./history.ts";
import type { Follower, Link } from "./link.ts";
import { Pairing, type Role } from "./pairing.ts";
import { Session } from "./session.ts";
import { Workspace } from "./workspace.ts";

/** The most nodes that all the trees hold together, at about 150 bytes each once their turn is over. */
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
  /** These hits are new, revised or gone. */
  hits: [ids: string[]];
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
  /** The sessions that hold each hit, by its id. A fork begins with a copy of its parent's. */
  readonly #holders = new Map<string, Session[]>();
  #workspace: Workspace;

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

  get hitIds(): Iterable<string> {
    return this.#holders.keys();
  }

  get(id: string): Session | undefined {
    return this.#sessions.get(id);
  }

  /** The session in which a hit happened, and not a fork that copied it. */
  sessionOf(hitId: string): Session | undefined {
    return this.#holders.get(hitId)?.reduce((a, b) => (b.startedAt < a.startedAt ? b : a));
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

  #follower(ask: SessionsOptions["ask"]): Follower {
    const sessions = new WeakMap<Link, Session>();
    return {
      joined: (link, snapshot) => {
        const session = this.#session(snapshot.state);
        sessions.set(link, session);
        void session.join(link, snapshot).then(() => this.#traced(session));
        if (session.file) this.#history.learn(session.file);
        this.#takeHits(session, snapshot.hits);
        this.emit("hits", session.unanswered);
        this.emit("sessions");
        this.emit("observed");
      },
      updated: (link, update) => {
        const session = sessions.get(link);
        // Its folder may have left the workspace while this was on its way.
        if (!session || !this.#sessions.has(session.id)) return;
        const { title } = session;
        session.update(link, update);
        this.#takeHits(session, update.hits);
        if (update.state || session.title !== title) this.emit("sessions");
        if (update.records.length > 0) this.#traced(session);
        if (link.observer.takeNews()) this.emit("observed");
      },
      left: (link) => {
        const session = sessions.get(link);
        if (!session) return;
        void session.leave(link).then(() => this.#traced(session));
        this.emit("hits", session.unanswered);
        this.emit("sessions");
      },
      ask: async (link, question, signal) => {
        const session = sessions.get(link);
        return ask && session ? ask(question, session, signal) : null;
      },
    };
  }

  #session({ id, cwd }: { id: string; cwd: string }): Session {
    return remembered(this.#sessions, id, () => new Session(id, cwd));
  }

  #grown(summary: Summary, hits: Hit[]): void {
    const session = this.#session(summary);
    const { title, forked, link } = session;
    session.summarise(summary);
    this.#takeHits(session, hits);
    if (!link || session.title !== title || session.forked !== forked) this.emit("sessions");
    if (!link) this.emit("lifecycle", session);
  }

  #gone({ id, file }: Summary): void {
    const session = this.#sessions.get(id);
    if (session?.file === file && !session.link) this.#remove(session);
  }

  #remove(session: Session): void {
    this.#sessions.delete(session.id);
    const ids = session.hits.map(({ id }) => id);
    for (const id of ids) {
      const others = this.#holders.get(id)?.filter((holder) => holder !== session);
      if (others?.length) this.#holders.set(id, others);
      else this.#holders.delete(id);
    }
    this.emit("hits", ids);
    this.emit("sessions");
  }

  #takeHits(session: Session, hits: readonly Hit[]): void {
    const ids = hits.filter((hit) => session.takeHit(hit)).map(({ id }) => id);
    for (const id of ids) {
      const holders = this.#holders.get(id) ?? [];
      if (!holders.includes(session)) this.#holders.set(id, holders.concat(session));
    }
    if (ids.length > 0) this.emit("hits", ids);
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
