import type { Progress, Written } from "../rules/progress.ts";

/** What the agent has done since each prompt of one run. A follow-up is a prompt of its own within the run. */
export class Prompts {
  latest: Progress = { wrote: [], used: new Set() };
  /** Oldest first. Pi settles only after the last, so each is answered for then. */
  readonly sinceEach = [this.latest];
  readonly #written = new Set<Written>();

  followUp(): void {
    this.latest = { wrote: [], used: new Set() };
    this.sinceEach.push(this.latest);
    this.#written.clear();
  }

  /** Says whether the call added anything. */
  ran(tool: string, files: readonly Written[]): boolean {
    const fresh = files.filter((file) => !this.#written.has(file));
    if (fresh.length === 0 && this.latest.used.has(tool)) return false;
    for (const file of fresh) this.#written.add(file);
    for (const { used, wrote } of this.sinceEach) {
      used.add(tool);
      for (const file of fresh) wrote.push(file);
    }
    return true;
  }
}
