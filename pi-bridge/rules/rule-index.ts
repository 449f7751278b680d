/** The rules, made ready for matching and filed by what a call must do to hit them. */
import type { Layout } from "../layout.ts";
import { addTo } from "../maps.ts";
import type { Run } from "../shell/effects.ts";
import { altersBlockingHook } from "./blocking-hooks.ts";
import type { Test } from "./conditions.ts";
import { GlobIndex } from "./glob-index.ts";
import { GlobSet, type Ground } from "./globs.ts";
import { alternatives, SELF_GUARD, type DeclaredRule } from "./model.ts";
import { RunPattern } from "./runs.ts";
import type { Condition } from "./schema.ts";
import { hookPlaces } from "./self-guard.ts";
import { altersFile, type Touches } from "./touches.ts";

export interface Filed {
  rule: DeclaredRule;
  /** Its place among the rules. */
  order: number;
  when: Test[];
  unless: Test[];
}

interface FiledPattern {
  pattern: RunPattern;
  filed: Filed;
}

type PathKey = "writes" | "reads" | "wrote" | "uncommitted";

export class RuleIndex {
  readonly all: Filed[];
  readonly ground: Ground;
  readonly globs: Record<PathKey, GlobIndex>;
  readonly #patterns: FiledPattern[] = [];
  /** Made at the first shell command. A pattern with a wildcard in its program is under `*`. */
  #byProgram: Map<string, FiledPattern[]> | undefined;
  readonly #bySet = new Map<GlobSet, Filed>();
  /** The rules that name no program or file, and so are tried on every call. */
  readonly #general: Filed[] = [];

  constructor(rules: readonly DeclaredRule[], layout: Layout, ground: Ground) {
    this.ground = ground;
    const index = (): GlobIndex => new GlobIndex(ground);
    this.globs = { writes: index(), reads: index(), wrote: index(), uncommitted: index() };
    this.all = rules.map((rule, order) => {
      // Moving one of the guard's own folders is itself guarded, so those are looked up only once.
      const prepare = (condition: Condition): Test => this.#prepare(condition, rule.name === SELF_GUARD);
      const when = alternatives(rule.when).map(prepare);
      if (rule.name === SELF_GUARD) {
        for (const test of when) test.counts = altersFile;
        const writes = this.#globSet("writes", () => hookPlaces(layout, rule), true);
        when.push({ ...prepare({}), writes, counts: (touch) => altersBlockingHook(touch, ground.host) });
      }
      const unless = alternatives(rule.unless).map((condition) => ({ ...prepare(condition), excuses: true }));
      const filed = { rule, order, when, unless };
      for (const test of when) this.#file(filed, test);
      return filed;
    });
  }

  /** The rules that could hold for a call that makes these runs and touches these files, in their order. */
  concerning(runs: readonly Run[], { bySet, undecided }: Touches): readonly Filed[] {
    const found: Filed[] = [];
    const addOwnerOf = (_: unknown, set: GlobSet): void => {
      const filed = this.#bySet.get(set);
      if (filed) found.push(filed);
    };
    bySet.forEach(addOwnerOf);
    undecided.forEach(addOwnerOf);
    runs.forEach((run) => {
      for (const { pattern, filed } of this.#patternsFor(run.program))
        if (pattern.match(run)) found.push(filed);
    });
    if (found.length === 0) return this.#general;
    return [...new Set(this.#general.concat(found))].sort((a, b) => a.order - b.order);
  }

  #patternsFor(program: string): FiledPattern[] {
    if (!this.#byProgram) {
      this.#byProgram = new Map();
      for (const filed of this.#patterns) {
        const { program: name } = filed.pattern;
        addTo(this.#byProgram, name.includes("*") ? "*" : name, filed);
      }
    }
    const named = this.#byProgram.get(program) ?? [];
    return this.#byProgram.get("*")?.concat(named) ?? named;
  }

  #prepare(condition: Condition, fixed: boolean): Test {
    const globs = (key: PathKey): GlobSet | undefined =>
      condition[key] === undefined
        ? undefined
        : this.#globSet(key, () => alternatives(condition[key]), fixed);
    return {
      excuses: false,
      finishes: condition.finishes ?? false,
      tool: alternatives(condition.tool),
      runs: alternatives(condition.runs).map((text) => new RunPattern(text, this.ground)),
      writes: globs("writes"),
      reads: globs("reads"),
      contains: alternatives(condition.contains),
      wrote: globs("wrote"),
      used: alternatives(condition.used),
      uncommitted: globs("uncommitted"),
      passes: alternatives(condition.passes),
    };
  }

  #globSet(key: PathKey, texts: () => string[], fixed: boolean): GlobSet {
    const set = new GlobSet(texts, this.ground);
    this.globs[key].add(set, fixed);
    return set;
  }

  #file(filed: Filed, { finishes, runs, writes, reads }: Test): void {
    if (finishes) return;
    const set = writes ?? reads;
    if (set) this.#bySet.set(set, filed);
    else if (runs.length > 0) for (const pattern of runs) this.#patterns.push({ pattern, filed });
    else if (this.#general.at(-1) !== filed) this.#general.push(filed);
  }
}
