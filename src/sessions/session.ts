import type { Hit } from "../../pi-bridge/hit.ts";
import type { Loadout, Snapshot, Update } from "../../pi-bridge/protocol.ts";
import { loadoutOf, type SystemMessage } from "../../pi-bridge/trace/loadout.ts";
import { EntryReader } from "./entry-reader.ts";
import type { Summary } from "./history.ts";
import type { Lifecycle } from "./lifecycle.ts";
import type { Link } from "./link.ts";
import type { Tally, Timeline } from "./timeline.ts";
import { Trace } from "./trace.ts";

const STAGES: Readonly<Record<Hit["outcome"], number>> = { waiting: 0, ran: 1, blocked: 2 };

/** One Pi session, running or past. It stays the same object across a reload, an exit and a resume. */
export class Session {
  readonly id: string;
  readonly cwd: string;
  /** Undefined when Pi runs with `--no-session`. */
  file: string | undefined;
  startedAt = Date.now();
  /** When it last did anything. */
  activeAt = 0;
  /** A fork has its parent's first prompt, and so often its title. */
  forked = false;

  #name: string | undefined;
  #firstPrompt: string | undefined;
  /** Two Pi processes can have one session open, and a reload's new link can overtake the old one's end. */
  readonly #links = new Set<Link>();
  readonly #hits = new Map<string, Hit>();
  /** For each hit whose question is open, the token of the bridge that asked it. */
  readonly #askers = new Map<string, string>();
  #trace: Trace | undefined;

  constructor(id: string, cwd: string) {
    this.id = id;
    this.cwd = cwd;
  }

  /** Its name, or else its first prompt. */
  get title(): string {
    return this.#name || this.#firstPrompt || "New session";
  }

  /** Undefined unless it is running and paired. */
  get link(): Link | undefined {
    return [...this.#links].at(-1);
  }

  /** In the order that they came. A fork begins with the hits of the session that it was copied from. */
  get hits(): Hit[] {
    return Array.from(this.#hits.values(), (hit) => this.#asItStands(hit));
  }

  /** The ids of the hits whose question has had no answer. */
  get unanswered(): string[] {
    return [...this.#askers.keys()];
  }

  /** For a past session, this and `timeline`, `tally` and `dropped` are empty until `load`. */
  get lifecycle(): Lifecycle {
    return this.#traced.lifecycle;
  }

  get timeline(): Timeline {
    return this.#traced.timeline;
  }

  get tally(): Tally {
    return this.timeline.tally;
  }

  /** How many old events and handler runs the tree lacks, because the bridge or the tree had no room for them. */
  get dropped(): number {
    return this.#traced.missed + this.lifecycle.shed;
  }

  /** How many nodes its tree holds in memory. */
  get size(): number {
    return this.#trace?.lifecycle.size ?? 0;
  }

  get #traced(): Trace {
    return (this.#trace ??= new Trace());
  }

  hit(id: string): Hit | undefined {
    const hit = this.#hits.get(id);
    return hit && this.#asItStands(hit);
  }

  /** Brings the tree and the tally up to date with the session file. It is cheap to call again, and never rejects. */
  load(): Promise<void> {
    return this.link ? this.#traced.settled() : this.#traced.finish(this.file);
  }

  /** What is in the model's context on every turn, from the bridge or else from the file. */
  async loadout(): Promise<Loadout> {
    const live = await this.link?.request("loadout", {}).catch(() => undefined);
    return live ?? recordedLoadout(this.file).catch(() => loadoutOf([]));
  }

  // The rest is for the store.

  /** Resolves once the snapshot is in the tree. */
  join(link: Link, snapshot: Snapshot): Promise<void> {
    this.#links.add(link);
    this.#note(link, snapshot);
    this.startedAt = Math.min(this.startedAt, snapshot.records[0]?.at ?? Infinity);
    // The bridge's account of the same time is the fuller one.
    if (this.#trace?.overlaps(snapshot)) this.#trace = undefined;
    return this.#traced.join(link.descriptor.token, snapshot);
  }

  update(link: Link, update: Update): void {
    this.#note(link, update);
    this.#traced.add(link.descriptor.token, update.records);
  }

  /** Resolves once the tree shows the session as ended. */
  async leave(link: Link): Promise<void> {
    this.#links.delete(link);
    if (!this.link) await this.#traced.finish(undefined);
  }

  summarise({ file, startedAt, forked, modifiedAt, name, firstPrompt }: Summary): void {
    this.file = file;
    this.startedAt = startedAt;
    this.forked = forked;
    this.activeAt = Math.max(this.activeAt, modifiedAt);
    this.#firstPrompt = firstPrompt ?? this.#firstPrompt;
    if (!this.link) this.#name = name;
  }

  /** Whether the hit is new or revised. Each comes both from the bridge and from the file, in either order. */
  takeHit(hit: Hit): boolean {
    const known = this.#hits.get(hit.id);
    if (known && !supersedes(hit, known)) return false;
    this.#hits.set(hit.id, hit);
    return true;
  }

  /** Frees the tree of a session that has ended. `load` reads it from the file again. */
  unload(): void {
    const lost = this.file ? 0 : this.dropped + this.size;
    this.#trace = undefined;
    if (lost > 0) this.#traced.missed = lost;
  }

  /** A question that was open when its Pi ended was never answered, and its call never ran. A resume changes nothing. */
  #asItStands(hit: Hit): Hit {
    if (hit.outcome !== "waiting") return hit;
    const open = [...this.#links].some(({ descriptor }) => descriptor.token === this.#askers.get(hit.id));
    return open ? hit : { ...hit, outcome: "blocked", answer: { choice: "aborted" } };
  }

  #note({ descriptor }: Link, { state, records, hits }: Update): void {
    for (const { id, outcome } of hits) {
      if (outcome === "waiting") this.#askers.set(id, descriptor.token);
      else this.#askers.delete(id);
    }
    if (state) {
      this.file = state.file;
      this.#name = state.name;
    }
    this.activeAt = Math.max(this.activeAt, records.at(-1)?.at ?? 0);
    for (const record of records) {
      if (record.kind === "event" && record.event === "before_agent_start")
        this.#firstPrompt ??= record.detail;
    }
  }
}

/** A hit only moves on: it is answered, a later handler blocks its call, or its lines are found once the call has run. */
function supersedes(hit: Hit, known: Hit): boolean {
  return (STAGES[hit.outcome] - STAGES[known.outcome] || countSpans(hit) - countSpans(known)) > 0;
}

function countSpans({ places }: Hit): number {
  return places.reduce((count, { spans }) => count + spans.length, 0);
}

async function recordedLoadout(file: string | undefined): Promise<Loadout> {
  if (!file) return loadoutOf([]);
  const messages: SystemMessage[] = [];
  for await (const entry of new EntryReader(file).read(['"system"'])) {
    if (entry.kind === "system") messages.push(entry.message);
  }
  return loadoutOf(messages);
}
