/** Judges calls against declared rules. The bridge, the editor and the CLI all use this, and it runs nothing. */
import type { Layout } from "../layout.ts";
import { blocks } from "../levels.ts";
import { refusalFor, type Access, type Effects } from "../shell/effects.ts";
import { entryAt, hostAt, isFolder, realEntry, realPath } from "../shell/files/disk.ts";
import { nativePath, resolvePath, type Host } from "../shell/files/paths.ts";
import { effectsOf, textOf, type Call } from "./call.ts";
import { candidateOf, type Candidate } from "./candidate.ts";
import { evidenceFor, namedIn, textsOf, type Evidence, type Moment, type Test } from "./conditions.ts";
import { momentForExceptions } from "./exceptions.ts";
import { groundOf, type GlobSet } from "./globs.ts";
import type { DeclaredRule } from "./model.ts";
import { surePart, usedIn, wroteIn, type Progress, type Written } from "./progress.ts";
import { RuleIndex, type Filed } from "./rule-index.ts";
import { altersFile, MAX_FILES, Touches } from "./touches.ts";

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

    const moment: Moment = Object.assign(this.#momentWithoutCall(progress), {
      tool: call.tool,
      runs: effects.runs,
      touches: (set) => touches.bySet.get(set) ?? [],
      texts: () => textsIn(call, effects),
    } satisfies Partial<Moment>);
    const candidates: Candidate[] = [];
    for (const filed of concerned) {
      const candidate =
        this.#try(filed, filed.when, moment, effects) ?? unchecked(filed, call, effects, touches.undecided);
      if (candidate) candidates.push(candidate);
    }
    return { candidates, unsure };
  }

  /** The rules with `finishes` that hold now that the agent is about to settle. */
  judgeFinish(progress: () => Progress): Candidate[] {
    const moment = this.#momentWithoutCall(progress);
    return this.#index.all.flatMap(
      (filed) =>
        this.#try(
          filed,
          filed.when.filter((test) => test.finishes),
          moment,
        ) ?? [],
    );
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

  /** As at the finish, when only progress counts. */
  #momentWithoutCall(progress: () => Progress): Moment {
    const { ground, globs } = this.#index;
    const since = (excuses: boolean): Progress => (excuses ? surePart(progress()) : progress());
    return {
      ground,
      runs: [],
      touches: () => [],
      texts: () => [],
      wrote: (set, excuses) => wroteIn(since(excuses), set, globs.wrote),
      used: (excuses) => usedIn(since(excuses)),
    };
  }

  #try({ rule, unless }: Filed, tests: Test[], moment: Moment, effects?: Effects): Candidate | undefined {
    const holding = (all: Test[], at: Moment): Evidence[] =>
      all.map((test) => evidenceFor(test, at)).filter((one) => one !== undefined);
    const when = holding(tests, moment);
    if (when.length === 0) return undefined;
    const found = {
      rule,
      moment,
      when,
      unless: unless.length > 0 ? holding(unless, momentForExceptions(moment, when)) : [],
    };
    return candidateOf(found, (set, reported) => {
      const { host, root } = moment.ground;
      const index = this.#index.globs.uncommitted;
      const files = reported.map((file) => realEntry(host, resolvePath(host, root, file)));
      const pending = new Touches(effects ? writesOf(effects) : [], () => index).bySet.get(set) ?? [];
      return [...index.matching(set, files), ...pending];
    });
  }
}

function writesOf({ accesses }: Effects): Access[] {
  return accesses.filter(({ kind }) => kind === "write");
}

function textsIn({ tool, input }: Call, { runs, accesses }: Effects): string[] {
  if (tool !== "bash" && tool !== "powershell") return [textOf(tool, input)];
  return [...runs.flatMap(textsOf), ...accesses.flatMap(({ text }) => text?.() ?? [])];
}

/** A rule that blocks must not lapse because a call was too large to judge, so it fires wherever it might apply. */
function unchecked(
  { rule, when }: Filed,
  call: Call,
  { refusal }: Effects,
  undecided: Set<GlobSet | undefined>,
): Candidate | undefined {
  const mightApply = (test: Test): boolean =>
    refusal ? looksInside(test, call) : undecided.has(test.writes) || undecided.has(test.reads);
  if (!blocks(rule.level) || !when.some(mightApply)) return undefined;
  const why = `could not be checked: ${refusal ?? refusalFor("entries")}`;
  return { rule: { ...rule, message: `${rule.message} This call ${why}.` }, why, files: [] };
}

/** Whether the test hangs on what a command does, which is not known once its analysis has given up. */
function looksInside({ finishes, tool, runs, writes, reads, contains }: Test, call: Call): boolean {
  if (finishes || (tool.length > 0 && !namedIn(tool, call.tool))) return false;
  return runs.length > 0 || contains.length > 0 || writes !== undefined || reads !== undefined;
}
