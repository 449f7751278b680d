import { EventEmitter } from "node:events";
import type { Hit } from "../../pi-bridge/hit.ts";
import { realPath } from "../authoring/files.ts";
import type { Project } from "../project/project.ts";
import { recordOf, type RuleRecord } from "../sessions/record.ts";
import type { Session } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import { type ListedRule, type Projects, ruleKey } from "./projects.ts";

export interface ListedHit {
  hit: Hit;
  /** The key of the rule that fired, which may no longer be listed. */
  ruleKey: string;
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
  #attributed = new WeakMap<Hit, ListedHit[]>();
  #homes = new WeakMap<Session, Project>();
  #all: ListedHit[] | undefined;
  #byRule: Map<string, ListedHit[]> | undefined;

  constructor(sessions: Sessions, projects: Projects, memory: Memory) {
    super();
    this.#sessions = sessions;
    this.#projects = projects;
    this.#memory = memory;
    this.#dismissed = new Set(memory.get<string[]>("dismissed", []));
    sessions.on("hits", () => this.#changed());
    let known = "";
    projects.on("changed", () => {
      this.#homes = new WeakMap();
      const rules = projects.rules.map(({ key, rule }) => key + rule.message).join();
      if (rules === known) return;
      known = rules;
      this.#attributed = new WeakMap();
      this.#changed();
    });
  }

  /** Newest first. */
  get all(): ListedHit[] {
    const { clearedAt } = this;
    this.#all ??= this.#sessions.hits.flatMap((hit) => (hit.at > clearedAt ? this.#attribute(hit) : []));
    return this.#all;
  }

  /** Hits up to this time are left out. */
  get clearedAt(): number {
    return this.#memory.get("clearedAt", 0);
  }

  set clearedAt(at: number) {
    this.#memory.update("clearedAt", at);
    this.#changed();
  }

  find(id: string): ListedHit | undefined {
    return this.all.find(({ hit }) => hit.id === id);
  }

  recordOf({ key, rule }: ListedRule): RuleRecord {
    this.#byRule ??= Map.groupBy(this.all, (listed) => listed.ruleKey);
    const hits = this.#byRule.get(key)?.map(({ hit }) => hit);
    return recordOf(rule, hits ?? []);
  }

  isDismissed({ id }: Hit): boolean {
    return this.#dismissed.has(id);
  }

  dismiss(ids: readonly string[]): void {
    for (const id of ids) this.#dismissed.add(id);
    this.#memory.update("dismissed", [...this.#dismissed].slice(-MAX_DISMISSED));
    this.emit("changed");
  }

  #changed(): void {
    this.#all = this.#byRule = undefined;
    this.emit("changed");
  }

  #attribute(raw: Hit): ListedHit[] {
    let listed = this.#attributed.get(raw);
    if (listed) return listed;
    const project = this.#homeOf(raw);
    if (!project) return [];
    listed = project
      .attribute(raw)
      .map((hit) => ({ hit, ruleKey: ruleKey(project, { ...hit, name: hit.rule }) }));
    this.#attributed.set(raw, listed);
    return listed;
  }

  #homeOf({ id }: Hit): Project | undefined {
    const session = this.#sessions.sessionOf(id);
    if (!session) return undefined;
    const home = this.#homes.get(session) ?? this.#projects.holding(realPath(session.cwd));
    if (home) this.#homes.set(session, home);
    return home;
  }
}
