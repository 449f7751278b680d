import { EventEmitter } from "node:events";
import type { Hit } from "../../pi-bridge/hit.ts";
import { remembered } from "../../pi-bridge/maps.ts";
import type { Sessions } from "../sessions/sessions.ts";
import { inSlices } from "../sessions/turns.ts";
import { type ListedRule, type Projects, ruleKey } from "./projects.ts";
import { recordOf, type RuleRecord } from "./record.ts";
import { SortedList } from "./sorted-list.ts";

export interface ListedHit {
  hit: Hit;
  /** The key of the rule that fired, which may no longer be listed. */
  ruleKey: string;
}

interface Entry extends ListedHit {
  /** Keeps hits of the same millisecond in the order that they came, whichever of them is revised. */
  arrival: number;
}

/** Where a window keeps what should outlast it. VS Code's workspace state fits. */
export interface Memory {
  get<T>(key: string, fallback: T): T;
  update(key: string, value: unknown): unknown;
}

/** A mark fades within days, so only the latest dismissals need remembering. */
const MAX_DISMISSED = 10_000;

/** The hits that a window shows, each put down to its rule. Clearing and dismissing never touch a session file. */
export class HitLog extends EventEmitter<{ changed: [] }> {
  readonly #sessions: Sessions;
  readonly #projects: Projects;
  readonly #memory: Memory;
  readonly #dismissed: Set<string>;
  /** The ids of the sessions' hits that are to be looked at again. */
  readonly #due = new Set<string>();
  /** By those ids. One run of a hook is listed once for each rule that spoke. */
  readonly #listed = new Map<string, Entry[]>();
  #arrivals = 0;
  readonly #all = new SortedList(newestFirst);
  readonly #byRule = new Map<string, SortedList<Entry>>();

  constructor(sessions: Sessions, projects: Projects, memory: Memory) {
    super();
    this.#sessions = sessions;
    this.#projects = projects;
    this.#memory = memory;
    this.#dismissed = new Set(memory.get<string[]>("dismissed", []));
    sessions.on("hits", (ids) => this.#review(ids));
    let known = "";
    projects.on("changed", () => {
      const roots = projects.all.map(({ layout }) => layout.root);
      const now = [...roots, ...projects.rules.map(({ key, rule }) => key + rule.message)].join();
      if (now !== known) this.#review(sessions.hitIds);
      known = now;
    });
  }

  /** Newest first. */
  get all(): readonly ListedHit[] {
    return this.#all.items;
  }

  /** Hits up to this time are left out. */
  get clearedAt(): number {
    return this.#memory.get("clearedAt", 0);
  }

  set clearedAt(at: number) {
    this.#memory.update("clearedAt", at);
    this.#review(this.#sessions.hitIds);
  }

  find(id: string): ListedHit | undefined {
    return this.all.find(({ hit }) => hit.id === id);
  }

  recordOf({ key, rule }: ListedRule): RuleRecord {
    return recordOf(rule, this.#ofRule(key).items);
  }

  isDismissed({ id }: Hit): boolean {
    return this.#dismissed.has(id);
  }

  dismiss(ids: readonly string[]): void {
    for (const id of ids) this.#dismissed.add(id);
    this.#memory.update("dismissed", [...this.#dismissed].slice(-MAX_DISMISSED));
    this.emit("changed");
  }

  #ofRule(key: string): SortedList<Entry> {
    return remembered(this.#byRule, key, () => new SortedList(newestFirst));
  }

  #review(ids: Iterable<string>): void {
    const underWay = this.#due.size > 0;
    for (const id of ids) this.#due.add(id);
    if (!underWay) void inSlices(this.#due, (id) => this.#relist(id)).then(() => this.emit("changed"));
  }

  #relist(id: string): void {
    this.#due.delete(id);
    const earlier = this.#listed.get(id) ?? [];
    const listed = this.#attribute(id, earlier[0]?.arrival ?? this.#arrivals++);
    for (const entry of earlier)
      for (const list of [this.#all, this.#ofRule(entry.ruleKey)]) list.remove(entry);
    for (const entry of listed) for (const list of [this.#all, this.#ofRule(entry.ruleKey)]) list.add(entry);
    if (listed.length > 0) this.#listed.set(id, listed);
    else this.#listed.delete(id);
  }

  #attribute(id: string, arrival: number): Entry[] {
    const session = this.#sessions.sessionOf(id);
    const raw = session?.hit(id);
    const project = session && this.#projects.homeOf(session);
    if (!raw || !project || raw.at <= this.clearedAt) return [];
    return project.attribute(raw).map((hit) => ({
      hit,
      ruleKey: ruleKey(project, { scope: hit.scope, kind: hit.kind, name: hit.rule }),
      arrival,
    }));
  }
}

function newestFirst(a: Entry, b: Entry): number {
  return b.hit.at - a.hit.at || b.arrival - a.arrival;
}
