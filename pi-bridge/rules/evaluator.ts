/** Judges calls against declared rules. The bridge, the editor and the CLI all use this, and it runs nothing. */
import type { Layout } from "../layout.ts";
import { refusalFor, writesOf, type Effects } from "../shell/effects.ts";
import { entryAt, hostAt, isFolder, realEntry, realPath } from "../shell/files/disk.ts";
import { nativePath, resolvePath, type Host } from "../shell/files/paths.ts";
import { effectsOf, type Call } from "./call.ts";
import type { Candidate } from "./candidate.ts";
import { groundOf } from "./globs.ts";
import type { DeclaredRule } from "./model.ts";
import type { Progress, Written } from "./progress.ts";
import { RuleIndex } from "./rule-index.ts";
import { altersFile, MAX_FILES, Touches } from "./touches.ts";
import { Trial } from "./trial.ts";

export type { Candidate, Match, Probes } from "./candidate.ts";
export type { Progress, Written } from "./progress.ts";

export interface Judgement {
  candidates: Candidate[];
  /** Short reasons why the call may do more than could be seen. */
  unsure: string[];
}

export interface EvaluatorOptions {
  layout: Layout;
  /** Further programs that run the rest of their command line. */
  wrappers: readonly string[];
  /** The path rules to go by. The default is this machine's. */
  host?: Host;
}

export class Evaluator {
  readonly #rules: readonly DeclaredRule[];
  readonly #options: EvaluatorOptions;
  #built: RuleIndex | undefined;
  /** What `judge` last worked out, since `written` is usually asked about the same call next. */
  #last: { call: Call; command: unknown; path: unknown; effects: Effects } | undefined;

  constructor(rules: readonly DeclaredRule[], options: EvaluatorOptions) {
    this.#rules = rules;
    this.#options = options;
  }

  /** `progress` is called only if a rule needs it. */
  judge(call: Call, progress: () => Progress): Judgement {
    const index = this.#index;
    const effects = this.#effects(call);
    this.#last = { call, command: call.input["command"], path: call.input["path"], effects };
    const touches = new Touches(
      effects.accesses,
      ({ kind }) => index.globs[kind === "read" ? "reads" : "writes"],
    );
    const concerned = effects.refusal ? index.all : index.concerning(effects.runs, touches);
    const refusal = effects.refusal ?? (touches.undecided.size > 0 ? refusalFor("entries") : undefined);
    const unsure = refusal ? [refusal, ...effects.unsure] : effects.unsure;
    if (concerned.length === 0) return { candidates: [], unsure };
    return { candidates: new Trial(index, progress).ofCall(concerned, call, effects, touches), unsure };
  }

  /** The rules with `finishes` that hold now that the agent is about to settle. */
  judgeFinish(progress: () => Progress): Candidate[] {
    return new Trial(this.#index, progress).ofFinish();
  }

  /** The files that a call writes. If it `isAhead`, a file that it would delete or edit counts only if it is there. */
  written(call: Call, isAhead = false): Written[] {
    const { ground, globs } = this.#index;
    const last = this.#last;
    const isSame =
      last?.call === call && last.command === call.input["command"] && last.path === call.input["path"];
    const writes = writesOf(isSame ? last.effects : this.#effects(call)).filter(
      ({ hollow, inPlace, path }) => !hollow && !(isAhead && inPlace && !entryAt(path)),
    );
    const named = writes
      .filter(({ path, tree }) => !(tree?.accepts && isFolder(path)))
      .slice(0, MAX_FILES)
      .map(({ path, entry }) => (entry ? realEntry : realPath)(ground.host, path));
    // Formatting the whole project must not pass for having written a test.
    const guarded = [...new Touches(writes, () => globs.wrote).bySet.values()]
      .flat()
      .filter(altersFile)
      .map(({ file }) => file);
    return [...new Set([...named, ...guarded])];
  }

  /** The project's root in the checkout that holds this real path. */
  rootFor(file: string): string {
    const { host, root, workTrees } = this.#index.ground;
    return nativePath(host, workTrees.rootAround(resolvePath(host, root, file)) ?? root);
  }

  /** Built at the first call, so that making an evaluator costs Pi's start nothing. */
  get #index(): RuleIndex {
    if (this.#built) return this.#built;
    const { layout, host = hostAt(layout.root) } = this.#options;
    return (this.#built = new RuleIndex(this.#rules, layout, groundOf(host, layout.root, layout.agentDir)));
  }

  #effects(call: Call): Effects {
    return effectsOf(call, this.#index.ground.host, this.#options.wrappers);
  }
}
