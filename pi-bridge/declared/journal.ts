import type { Hit } from "../hit.ts";
import type { CallUnderWay, Progress, Written } from "../rules/progress.ts";
import { entryAt } from "../shell/files/disk.ts";

export type FinishHit = Pick<Hit, "rule" | "scope" | "level">;

/** What the agent has done in one run. A follow-up is a prompt of its own within the run. */
export class Journal {
  /** Since each prompt, oldest first. Pi settles only after the last, so each is answered for then. */
  readonly sinceEach: Progress[] = [];
  /** The rules on finishing that have fired since the latest prompt. */
  finishHits: FinishHit[] = [];
  readonly #written = new Set<Written>();
  readonly #underWay = new Map<string, CallUnderWay & { stamps: (number | undefined)[] }>();
  #hasStopped = false;
  #latest = this.#beginPrompt();

  /** Since the latest prompt. */
  get progress(): Progress {
    return { ...this.#latest, underWay: [...this.#underWay.values()] };
  }

  /** A message from the user that comes once the agent has stopped is a follow-up, unless it is known to steer. */
  onMessage(role: string, steers = false): void {
    if (role === "user" && this.#hasStopped && !steers) this.#latest = this.#beginPrompt();
    if (role === "user" || role === "assistant" || role === "toolResult")
      this.#hasStopped = role === "assistant";
  }

  /** `wrote` is worked out before the call runs, since a glob means something else afterwards. */
  begin(id: string, tool: string, wrote: Written[]): void {
    this.#underWay.set(id, { tool, wrote, stamps: wrote.map(stampOf) });
  }

  /** A call that fails may have written some of its files first, and only the disk can say which. */
  end(id: string, failed: boolean): void {
    const call = this.#underWay.get(id);
    if (!call) return;
    this.#underWay.delete(id);
    const { tool, wrote, stamps } = call;
    this.ran(tool, failed ? wrote.filter((file, index) => stampOf(file) !== stamps[index]) : wrote);
  }

  ran(tool: string, files: readonly Written[]): void {
    const fresh = files.filter((file) => !this.#written.has(file));
    for (const file of fresh) this.#written.add(file);
    for (const { used, wrote } of this.sinceEach) {
      used.add(tool);
      for (const file of fresh) wrote.push(file);
    }
  }

  #beginPrompt(): Progress {
    const progress: Progress = { wrote: [], used: new Set() };
    this.sinceEach.push(progress);
    this.finishHits = [];
    this.#written.clear();
    return progress;
  }
}

function stampOf(file: Written): number | undefined {
  return entryAt(file)?.ctimeMs;
}
