/** Tries the rules that a call or the finish concerns. */
import { blocks } from "../levels.ts";
import { refusalFor, writesOf, type Effects } from "../shell/effects.ts";
import { realEntry } from "../shell/files/disk.ts";
import { resolvePath } from "../shell/files/paths.ts";
import { textOf, type Call } from "./call.ts";
import { candidateOf, type Candidate } from "./candidate.ts";
import { evidenceFor, namedIn, textsOf, type Evidence, type Moment, type Test } from "./conditions.ts";
import { momentForExceptions } from "./exceptions.ts";
import type { GlobSet } from "./globs.ts";
import { surePart, usedIn, wroteIn, type Progress } from "./progress.ts";
import type { Filed, RuleIndex } from "./rule-index.ts";
import { Touches } from "./touches.ts";

export class Trial {
  readonly #index: RuleIndex;
  /** As at the finish, when only progress counts. */
  readonly #withoutCall: Moment;

  /** `progress` is called only if a rule needs it. */
  constructor(index: RuleIndex, progress: () => Progress) {
    const since = (excuses: boolean): Progress => (excuses ? surePart(progress()) : progress());
    this.#index = index;
    this.#withoutCall = {
      ground: index.ground,
      runs: [],
      touches: () => [],
      texts: () => [],
      wrote: (set, excuses) => wroteIn(since(excuses), set, index.globs.wrote),
      used: (excuses) => usedIn(since(excuses)),
    };
  }

  ofCall(
    concerned: readonly Filed[],
    call: Call,
    effects: Effects,
    { bySet, undecided }: Touches,
  ): Candidate[] {
    const moment: Moment = {
      ...this.#withoutCall,
      tool: call.tool,
      runs: effects.runs,
      touches: (set) => bySet.get(set) ?? [],
      texts: () => textsIn(call, effects),
    };
    return concerned.flatMap(
      (filed) =>
        this.#try(filed, filed.when, moment, effects) ?? unchecked(filed, call, effects, undecided) ?? [],
    );
  }

  ofFinish(): Candidate[] {
    return this.#index.all.flatMap((filed) => {
      const tests = filed.when.filter((test) => test.finishes);
      return this.#try(filed, tests, this.#withoutCall) ?? [];
    });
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
