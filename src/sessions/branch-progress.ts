import type { Progress, Written } from "../../pi-bridge/rules/evaluator.ts";
import type { Entry } from "./entries.ts";

/** One thing that the agent did after a prompt, linked to what it did before on the same branch. */
interface Step {
  before: Step | undefined;
  tool?: string;
  wrote?: Written[];
  /** A rule sent the agent back here, which it does once a prompt. */
  sentBack?: true;
}

/** What the agent has done since the prompt, for each entry of a session file as it is read in order. */
export class BranchProgress {
  progress: Progress = { wrote: [], used: new Set() };
  /** Whether the agent has been sent back since the prompt. */
  sentBack = false;

  readonly #stepAt = new Map<string, Step | undefined>();
  readonly #written = new Set<Written>();
  #step: Step | undefined;
  #entryId: string | undefined;

  /** Goes to an entry, which may branch off from any earlier one. */
  enter({ kind, id, parentId }: Entry): void {
    if (this.#entryId !== undefined) this.#stepAt.set(this.#entryId, this.#step);
    this.#entryId = id;
    if (kind === "prompt" || parentId === null) this.#moveTo(undefined);
    // An unknown parent is a torn line, which most likely came just before.
    else if (parentId !== undefined && this.#stepAt.has(parentId)) this.#moveTo(this.#stepAt.get(parentId));
  }

  ran(tool: string, written: Written[]): void {
    const wrote = written.filter((each) => !this.#written.has(each));
    if (wrote.length > 0 || !this.progress.used.has(tool)) this.#take({ before: this.#step, tool, wrote });
  }

  sendBack(): void {
    this.#take({ before: this.#step, sentBack: true });
  }

  #moveTo(target: Step | undefined): void {
    if (target === this.#step) return;
    this.progress = { wrote: [], used: new Set() };
    this.sentBack = false;
    this.#written.clear();
    this.#step = undefined;
    const path: Step[] = [];
    for (let step = target; step; step = step.before) path.push(step);
    for (const step of path.reverse()) this.#take(step);
  }

  #take(step: Step): void {
    this.#step = step;
    this.sentBack ||= step.sentBack === true;
    if (step.tool !== undefined) this.progress.used.add(step.tool);
    for (const written of step.wrote ?? []) {
      this.progress.wrote.push(written);
      this.#written.add(written);
    }
  }
}
