import type { Progress, Written } from "../../pi-bridge/rules/evaluator.ts";
import type { Entry } from "./entries.ts";

type Deed =
  | { kind: "call"; tool: string; wrote: Written[] }
  /** A rule sent the agent back, which it does once a prompt. */
  | { kind: "sent-back" }
  | { kind: "follow-up" };

/** One thing that happened in a run, linked to what happened before it on the same branch. */
type Step = Deed & { before: Step | undefined };

/** What the agent has done in a run, for each entry of a session file as it is read in order. */
export class BranchProgress {
  /** Since the latest prompt or follow-up. */
  progress: Progress = { wrote: [], used: new Set() };
  /** Since each prompt of the run, oldest first. */
  sinceEach: Progress[] = [this.progress];
  /** Whether the agent has been sent back since the latest prompt. */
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
    if (wrote.length > 0 || !this.progress.used.has(tool)) this.#add({ kind: "call", tool, wrote });
  }

  sendBack(): void {
    this.#add({ kind: "sent-back" });
  }

  followUp(): void {
    this.#add({ kind: "follow-up" });
  }

  #add(deed: Deed): void {
    this.#take({ ...deed, before: this.#step });
  }

  #moveTo(target: Step | undefined): void {
    if (target === this.#step) return;
    this.#step = undefined;
    this.sinceEach = [];
    this.#beginPrompt();
    const path: Step[] = [];
    for (let step = target; step; step = step.before) path.push(step);
    for (const step of path.reverse()) this.#take(step);
  }

  #beginPrompt(): void {
    this.progress = { wrote: [], used: new Set() };
    this.sinceEach.push(this.progress);
    this.sentBack = false;
    this.#written.clear();
  }

  #take(step: Step): void {
    this.#step = step;
    if (step.kind === "follow-up") this.#beginPrompt();
    else if (step.kind === "sent-back") this.sentBack = true;
    else {
      for (const file of step.wrote) this.#written.add(file);
      for (const { used, wrote } of this.sinceEach) {
        used.add(step.tool);
        for (const file of step.wrote) wrote.push(file);
      }
    }
  }
}
