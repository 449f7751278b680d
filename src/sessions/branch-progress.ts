import { Prompts } from "../../pi-bridge/declared/prompts.ts";
import type { Written } from "../../pi-bridge/rules/progress.ts";
import type { Entry } from "./entries.ts";

type Deed =
  | { kind: "call"; tool: string; wrote: Written[] }
  /** A rule sent the agent back, which it does once a prompt. */
  | { kind: "sent-back" }
  | { kind: "follow-up" };

/** One thing that happened in a run, linked to what happened before it on the same branch. */
interface Step {
  deed: Deed;
  before: Step | undefined;
}

/** What the agent has done in a run, for each entry of a session file as it is read in order. */
export class BranchProgress {
  prompts = new Prompts();
  /** Whether the agent has been sent back since the latest prompt. */
  sentBack = false;

  readonly #stepAt = new Map<string, Step | undefined>();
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

  add(deed: Deed): void {
    if (this.#apply(deed)) this.#step = { deed, before: this.#step };
  }

  #moveTo(target: Step | undefined): void {
    if (target === this.#step) return;
    this.#step = target;
    this.prompts = new Prompts();
    this.sentBack = false;
    const deeds: Deed[] = [];
    for (let step = target; step; step = step.before) deeds.push(step.deed);
    for (const deed of deeds.reverse()) this.#apply(deed);
  }

  /** Says whether it changed anything. */
  #apply(deed: Deed): boolean {
    if (deed.kind === "call") return this.prompts.ran(deed.tool, deed.wrote);
    if (deed.kind === "follow-up") this.prompts.followUp();
    this.sentBack = deed.kind === "sent-back";
    return true;
  }
}
