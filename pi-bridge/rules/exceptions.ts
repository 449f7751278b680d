/**
 * What `unless` leaves of a match. An exception that picks out some of the very commands, files or operands that
 * matched excuses only those, so that an allowed delete does not carry a forbidden one through.
 */
import { addTo } from "../maps.ts";
import type { Run } from "../shell/effects.ts";
import type { Evidence, Moment, RunMatch } from "./conditions.ts";
import type { Touch } from "./touches.ts";

const KEYS = ["runs", "writes", "reads"] as const;

/** A glob that excuses the project's file excuses its twin in another checkout only if that was caught as a twin too. */
export function momentForExceptions(moment: Moment, when: readonly Evidence[]): Moment {
  const caught = when.flatMap(({ writes, reads }) => writes.concat(reads));
  const twins = new Set(caught.map(({ file }) => file));
  for (const { file, byTwin } of caught) if (!byTwin) twins.delete(file);
  return {
    ...moment,
    touches: (set) => moment.touches(set).filter(({ file, byTwin }) => !byTwin || twins.has(file)),
  };
}

export function excuse(when: Evidence[], exceptions: readonly Evidence[]): Evidence[] {
  if (exceptions.length === 0) return when;
  const each = exceptions.map((exception) => new Excused([exception]));
  const all = new Excused(exceptions);
  return when.flatMap((match) => {
    // One that picks out no part of the match speaks of the call as a whole.
    if (!each.every((exception) => exception.picksFrom(match))) return [];
    const left = all.remainsOf(match);
    return KEYS.every((key) => left[key].length > 0 || match[key].length === 0) ? left : [];
  });
}

/** What some exceptions pick out. */
class Excused {
  readonly #exceptions: readonly Evidence[];
  readonly #runs = new Map<Run, RunMatch[]>();
  /** The runs that write or read the files. */
  readonly #touching: Set<Run | undefined>;
  readonly #files: Record<"writes" | "reads", Set<string>>;

  constructor(exceptions: readonly Evidence[]) {
    const files = (key: "writes" | "reads"): Set<string> =>
      new Set(exceptions.flatMap((each) => each[key]).map(({ file }) => file));
    this.#exceptions = exceptions;
    for (const match of exceptions.flatMap(({ runs }) => runs)) addTo(this.#runs, match.run, match);
    this.#touching = new Set(
      exceptions.flatMap(({ writes, reads }) => writes.concat(reads)).map(({ access }) => access.by),
    );
    this.#files = { writes: files("writes"), reads: files("reads") };
  }

  picksFrom(match: Evidence): boolean {
    const left = this.remainsOf(match);
    return (
      match.runs.some(({ run }) => this.#runs.has(run) || this.#touching.has(run)) ||
      KEYS.some((key) => left[key].length < match[key].length)
    );
  }

  remainsOf(match: Evidence): Evidence {
    const files = (key: "writes" | "reads"): Touch[] =>
      match[key].filter((touch) => !this.#files[key].has(touch.file) && !this.#hasPhrase(touch));
    const runs = match.runs.filter((each) => !this.#coversRun(each) && !this.#hasPhrase(each.run));
    return { ...match, runs, writes: files("writes"), reads: files("reads") };
  }

  #coversRun({ run, pattern: { parsed } }: RunMatch): boolean {
    const exceptions = this.#runs.get(run);
    const touches = this.#touching.has(run);
    if (!exceptions && !touches) return false;
    const named = new Set(exceptions?.flatMap(({ pattern }) => pattern.parsed.itemsIn(run)));
    const isExcused = (item: string): boolean =>
      named.has(item) ||
      (touches && Object.values(this.#files).some((files) => files.has(parsed.fileAt(item, run))));
    return parsed.itemsIn(run).every(isExcused);
  }

  #hasPhrase(part: Run | Touch): boolean {
    return this.#exceptions.some(({ carries }) => carries?.(part));
  }
}
