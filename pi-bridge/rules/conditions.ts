/** One condition of a rule, and whether it holds as far as can be told without running anything. */
import { shown, type Run } from "../shell/effects.ts";
import { below, nativePath } from "../shell/files/paths.ts";
import type { GlobSet, Ground } from "./globs.ts";
import type { RunPattern } from "./runs.ts";
import type { Touch } from "./touches.ts";

/** A condition made ready for matching. An empty list is a key that was left out. */
export interface Test {
  /** It stands under `unless`. */
  excuses: boolean;
  finishes: boolean;
  tool: string[];
  runs: RunPattern[];
  writes?: GlobSet;
  reads?: GlobSet;
  /** Narrows `writes` by what a glob cannot say. */
  counts?: (touch: Touch) => boolean;
  contains: string[];
  wrote?: GlobSet;
  used: string[];
  uncommitted?: GlobSet;
  passes: string[];
}

/** A file that matched a glob. */
export type Found = Pick<Touch, "file" | "glob">;

/** The moment that is judged: a call, or the agent's finish. Each answer is worked out when first asked for. */
export interface Moment {
  ground: Ground;
  /** Left out at the finish. */
  tool?: string;
  runs: readonly Run[];
  touches(set: GlobSet): Touch[];
  /** All the text that the call carries. */
  texts(): string[];
  wrote(set: GlobSet, excuses: boolean): Found[];
  used(excuses: boolean): string[];
}

export interface RunMatch {
  run: Run;
  pattern: RunPattern;
  words: string[];
}

/** Why a test holds. */
export interface Evidence {
  test: Test;
  runs: RunMatch[];
  writes: Touch[];
  reads: Touch[];
  wrote: Found[];
  phrase?: string;
  /** Set where `contains` stands alone: whether this command or this write is where a phrase is. */
  carries?: (part: Run | Touch) => boolean;
  used?: string;
}

export function evidenceFor(test: Test, moment: Moment): Evidence | undefined {
  if (test.finishes && moment.tool !== undefined) return undefined;
  if (test.tool.length > 0 && !namedIn(test.tool, moment.tool)) return undefined;

  const runs: RunMatch[] = [];
  for (const pattern of test.runs) {
    for (const run of moment.runs) {
      const words = pattern.match(run);
      if (words) runs.push({ run, pattern, words });
    }
  }
  if (test.runs.length > 0 && runs.length === 0) return undefined;
  const writes = test.writes ? moment.touches(test.writes).filter(test.counts ?? Boolean) : [];
  const reads = test.reads ? moment.touches(test.reads) : [];
  if ((test.writes && writes.length === 0) || (test.reads && reads.length === 0)) return undefined;

  const evidence: Evidence = { test, runs, writes, reads, wrote: [] };
  if (test.contains.length > 0 && !findPhrase(evidence, moment)) return undefined;
  if (test.wrote && (evidence.wrote = moment.wrote(test.wrote, test.excuses)).length === 0) return undefined;
  if (test.used.length === 0) return evidence;
  evidence.used = moment.used(test.excuses).find((tool) => namedIn(test.used, tool));
  return evidence.used === undefined ? undefined : evidence;
}

export function namedIn(names: readonly string[], tool: string | undefined): boolean {
  return names.some((name) => name.trim().toLowerCase() === tool?.toLowerCase());
}

/** `contains` speaks of the command or the write that the other keys picked out, so it keeps only those. */
function findPhrase(evidence: Evidence, moment: Moment): boolean {
  const phrases = evidence.test.contains.map((phrase) => ({ phrase, pattern: phrasePattern(phrase) }));
  const has = (texts: string[]): boolean => {
    const found = phrases.find(({ pattern }) => texts.some((text) => pattern.test(text)));
    evidence.phrase ??= found?.phrase;
    return found !== undefined;
  };
  const verdicts = new Map<object, boolean>();
  const carries = ({ access }: Touch): boolean => {
    const { text, by } = access;
    const source = text ?? by ?? moment;
    const verdict = verdicts.get(source) ?? has(text ? [text()] : by ? textsOf(by) : moment.texts());
    verdicts.set(source, verdict);
    return verdict;
  };
  if (evidence.runs.length > 0) evidence.runs = evidence.runs.filter(({ run }) => has(textsOf(run)));
  else if (evidence.writes.length > 0) evidence.writes = evidence.writes.filter(carries);
  else if (evidence.reads.length > 0) evidence.reads = evidence.reads.filter(carries);
  else if (has(moment.texts()))
    evidence.carries = (part) => ("access" in part ? carries(part) : has(textsOf(part)));
  return evidence.phrase !== undefined;
}

export function textsOf(run: Run): string[] {
  return [run.invocation.args.join(" "), run.input()];
}

const phrasePatterns = new Map<string, RegExp>();

function phrasePattern(phrase: string): RegExp {
  const source = (): string =>
    phrase
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(/\s+/g, "\\s+");
  const pattern = phrasePatterns.get(phrase) ?? new RegExp(source(), "i");
  phrasePatterns.set(phrase, pattern);
  return pattern;
}

/** Which key matched which path or words, a clause for each. */
export function explain(evidence: Evidence, { ground, tool }: Moment): string[] {
  const { test, runs, writes, reads, wrote, phrase, used } = evidence;
  const [first] = runs;
  return [
    test.finishes && "the agent is about to finish",
    test.tool.length > 0 && `the tool is ${tool}`,
    first && `runs ${matched(shown(first.words.join(" ")), first.pattern.text)}`,
    explainFiles("writes", writes, ground),
    explainFiles("reads", reads, ground),
    phrase !== undefined && `contains "${phrase}"`,
    explainFiles("wrote", wrote, ground),
    used !== undefined && `used ${used}`,
  ].filter((clause) => typeof clause === "string");
}

function matched(what: string, pattern: string): string {
  return what === pattern ? what : `${what} (matches ${pattern})`;
}

export function explainFiles(verb: string, found: readonly Found[], ground: Ground): string | undefined {
  const [first] = found;
  if (!first) return undefined;
  const name = below(ground.root, first.file) || nativePath(ground.host, first.file);
  const others = new Set(found.map(({ file }) => file)).size - 1;

  return `${verb} ${matched(shown(name), first.glob.text)}${others > 0 ? ` and ${others} more` : ""}`;
}
