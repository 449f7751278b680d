/** From the conditions that hold to a rule's verdict, with those that need git or a command left open. */
import { realPath } from "../shell/files/disk.ts";
import { nativePath } from "../shell/files/paths.ts";
import { explain, explainFiles, type Evidence, type Found, type Moment, type Test } from "./conditions.ts";
import { excuse } from "./exceptions.ts";
import type { GlobSet } from "./globs.ts";
import type { DeclaredRule } from "./model.ts";
import { bearsOn, rootsOf } from "./repositories.ts";
import { MAX_FILES, type Touch } from "./touches.ts";
import { commitsAsStaged, unseenChange } from "./untested.ts";

export interface Match {
  rule: DeclaredRule;
  /** Which condition matched which path or words. */
  why: string;
  /** The real paths of the matching files, at most 1,000. */
  files: string[];
  /** Those that matched `writes`, for an automation to run on. */
  written?: string[];
  /** The end of a failed command's output. */
  output?: string;
}

/** A rule that holds as far as can be told without running anything. If it is `open`, `settle` has the last word. */
export interface Candidate extends Match {
  open?: {
    /** What is still to be found out, in words. */
    conditions: string[];
    /** The project's root in each checkout that the call acts in. The rule fires if it holds in any. */
    roots: string[];
    settle(probes: Probes): Promise<Match | undefined>;
  };
}

export interface Change {
  /** Absolute. */
  path: string;
  /** It was staged, and then changed again. */
  isStale: boolean;
}

export interface Probes {
  /** The files in which git reports a change: at least those at or below these real paths. */
  uncommitted(places: readonly string[]): Promise<Change[]>;
  /** The files that other calls are about to write. */
  unfinished(): string[];
  /** Rejects if the command cannot be run at all. */
  passes(command: string): Promise<{ passed: boolean; output: string }>;
}

/** The files that match, among those that git reports and those that the call is about to write. */
export type Uncommitted = (set: GlobSet, reported: readonly string[]) => Found[];

/** A rule's `when` and `unless` conditions that hold so far. */
export interface Case {
  rule: DeclaredRule;
  moment: Moment;
  when: Evidence[];
  unless: Evidence[];
}

const TOO_EARLY =
  "It cannot be checked while the files are still being changed. Make the change first, and send this call in a later reply.";
const STALE =
  "The staged version is not the one in the work tree, so it cannot be checked. Stage the file again first.";

export function candidateOf(found: Case, uncommitted: Uncommitted): Candidate | undefined {
  const when = excuse(found.when, found.unless.filter(isClosed));
  const unless = found.unless.filter((evidence) => !isClosed(evidence));
  if (when.length === 0) return undefined;
  const certain = when.filter(isClosed);
  const standing = { ...found, when: certain.length > 0 ? certain : when, unless };
  const conditions = [
    ...standing.when.flatMap(({ test }) => openKeys(test)),
    ...unless.flatMap(({ test }) => openKeys(test).map((words) => `unless ${words}`)),
  ];
  const match = matchOf(standing);
  if (conditions.length === 0) return match;
  const decide = async (probes: Probes): Promise<Match | undefined> =>
    tooEarly(standing, probes, uncommitted) ?? settle(standing, probes, uncommitted);
  return {
    ...match,
    open: { conditions, roots: rootsOf(standing.when, found.moment.ground), settle: decide },
  };
}

function isClosed({ test }: Evidence): boolean {
  return !test.uncommitted && test.passes.length === 0;
}

function openKeys({ uncommitted, passes }: Test): string[] {
  const globs = new Set(uncommitted?.includes.map(({ text }) => text));
  return [
    ...(uncommitted ? [`git reports a change in ${[...globs].join(" or ")}`] : []),
    ...(passes.length > 0 ? [`\`${passes.join("` or `")}\` passes`] : []),
  ];
}

function matchOf({ rule, moment, when }: Case, clauses: string[] = [], changed: Found[] = []): Match {
  const touched = when.flatMap(({ writes, reads, wrote }): Found[] => [...writes, ...reads, ...wrote]);
  const pathsOf = (all: Found[]): string[] =>
    [...new Set(all.map(({ file }) => file))]
      .slice(0, MAX_FILES)
      .map((file) => nativePath(moment.ground.host, file));
  const why = [...(when[0] ? explain(when[0], moment) : []), ...clauses].join(", ");
  return {
    rule,
    why,
    files: pathsOf([...touched, ...changed]),
    written: pathsOf(
      when.flatMap(({ writes, runs }) => (runs.length > 0 ? writes : writes.filter(isAuthored))),
    ),
  };
}

/** What git puts back is nobody's new work. Were it formatted, a file could never be restored, nor a stash popped. */
function isAuthored({ access: { by } }: Touch): boolean {
  return by?.program !== "git" || by.invocation.path[0] === "apply";
}

function changesFor(
  evidence: Evidence,
  { moment }: Case,
  uncommitted: Uncommitted,
  paths: string[],
): Found[] {
  const set = evidence.test.uncommitted;
  if (!set) return [];
  const isBorneOn = bearsOn(evidence, moment.ground.host);
  return uncommitted(set, paths).filter(({ file }) => isBorneOn(file));
}

/** A change that this call or its neighbour has yet to make is one that git cannot see, and that no test has run on. */
function tooEarly(found: Case, probes: Probes, uncommitted: Uncommitted): Match | undefined {
  if (found.unless.some(({ test }) => test.uncommitted)) return undefined;
  for (const evidence of found.when) {
    const { test } = evidence;
    if (!test.uncommitted || test.passes.length > 0) continue;
    const changed = changesFor(evidence, found, uncommitted, probes.unfinished());
    const unseen = unseenChange(evidence, found.moment);
    const clause =
      explainFiles("uncommitted", changed, found.moment.ground) ??
      (unseen && `after ${unseen}, which may change any file`);
    if (!clause) continue;
    const match = matchOf({ ...found, when: [evidence] }, [clause], changed);
    return found.unless.length > 0 ? { ...match, output: TOO_EARLY } : match;
  }
  return undefined;
}

/** A command runs on the work tree, so it cannot excuse the commit of another version. */
function staleCommit(found: Case, reported: Change[], uncommitted: Uncommitted): Match | undefined {
  const { when, moment } = found;
  const paths = reported.filter(({ isStale }) => isStale).map(({ path }) => path);
  const stale = when.flatMap((evidence) => {
    const changed = changesFor(evidence, found, uncommitted, paths);
    return changed.filter(({ file }) => commitsAsStaged(file, evidence, moment));
  });
  const clause = explainFiles("uncommitted", stale, moment.ground);
  return clause ? { ...matchOf(found, [clause], stale), output: STALE } : undefined;
}

/** Asks git first, since that is cheap, and runs a command only while the verdict still hangs on it. */
async function settle(found: Case, probes: Probes, uncommitted: Uncommitted): Promise<Match | undefined> {
  const { host } = found.moment.ground;
  const places = [...found.when, ...found.unless]
    .flatMap(({ test }) => test.uncommitted?.includes ?? [])
    .map(({ base }) => nativePath(host, realPath(host, base)));
  const reported = places.length > 0 ? await probes.uncommitted(places) : [];
  const paths = reported.map(({ path }) => path);
  const changedFor = (evidence: Evidence): Found[] => changesFor(evidence, found, uncommitted, paths);
  const gitAgrees = (evidence: Evidence): boolean =>
    !evidence.test.uncommitted || changedFor(evidence).length > 0;
  const needsCommand = ({ test }: Evidence): boolean => test.passes.length > 0;

  const unless = found.unless.filter(gitAgrees);
  const standing = excuse(
    found.when.filter(gitAgrees),
    unless.filter((evidence) => !needsCommand(evidence)),
  );
  const trials = new Trials(probes);
  let when = standing.filter((evidence) => !needsCommand(evidence));
  for (const evidence of standing) if (when.length === 0 && (await trials.pass(evidence))) when = [evidence];
  const stale = unless.some(needsCommand) && staleCommit({ ...found, when }, reported, uncommitted);
  if (stale) return stale;
  for (const exception of unless.filter(needsCommand)) {
    if (when.length > 0 && (await trials.pass(exception))) when = excuse(when, [exception]);
  }
  if (when.length === 0) return undefined;

  const changed = when.flatMap(changedFor);
  const clauses = [explainFiles("uncommitted", changed, found.moment.ground) ?? [], trials.clauses].flat();
  const match = matchOf({ ...found, when }, clauses, changed);
  return trials.output === undefined ? match : { ...match, output: trials.output };
}

/** Runs each command once, and keeps what there is to tell of it. */
class Trials {
  readonly clauses: string[] = [];
  output: string | undefined;
  readonly #probes: Probes;
  readonly #passed = new Map<string, boolean>();

  constructor(probes: Probes) {
    this.#probes = probes;
  }

  async pass({ test }: Evidence): Promise<boolean> {
    for (const command of test.passes)
      if (this.#passed.get(command) ?? (await this.#run(command))) return true;
    return false;
  }

  async #run(command: string): Promise<boolean> {
    const { passed, output } = await this.#probes.passes(command);
    this.#passed.set(command, passed);
    this.clauses.push(`\`${command}\` ${passed ? "passed" : "did not pass"}`);
    if (!passed) this.output = output;
    return passed;
  }
}
