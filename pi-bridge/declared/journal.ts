import type { Hit } from "../hit.ts";
import type { CallUnderWay, Progress, Written } from "../rules/progress.ts";
import { entryAt } from "../shell/files/disk.ts";
import { Prompts } from "./prompts.ts";

export type FinishHit = Pick<Hit, "rule" | "scope" | "level">;

/** What the agent has done in the run that is under way, with the calls that have yet to end. */
export class Journal extends Prompts {
  /** The rules on finishing that have fired since the latest prompt. */
  finishHits: FinishHit[] = [];
  readonly #underWay = new Map<string, CallUnderWay & { stamps: (number | undefined)[] }>();
  #hasStopped = false;

  /** Since the latest prompt. */
  get progress(): Progress {
    return { ...this.latest, underWay: [...this.#underWay.values()] };
  }

  /** A message from the user that comes once the agent has stopped is a follow-up, unless it is known to carry the prompt on. */
  onMessage(role: string, carriesOn = false): void {
    if (role === "user" && this.#hasStopped && !carriesOn) {
      this.followUp();
      this.finishHits = [];
    }
    if (role === "user" || role === "assistant" || role === "toolResult")
      this.#hasStopped = role === "assistant";
  }

  /** `wrote` is worked out before the call runs, since a glob means something else afterwards. */
  begin(id: string, tool: string, wrote: Written[]): void {
    this.#underWay.set(id, { tool, wrote, stamps: wrote.map(stampOf) });
  }

  /** A call that fails may have written some of its files first, and only the disk can say which. Gives what it did. */
  end(id: string, failed: boolean): CallUnderWay | undefined {
    const call = this.#underWay.get(id);
    if (!call) return undefined;
    this.#underWay.delete(id);
    const { tool, wrote, stamps } = call;
    const done = {
      tool,
      wrote: failed ? wrote.filter((file, index) => stampOf(file) !== stamps[index]) : wrote,
    };
    this.ran(tool, done.wrote);
    return done;
  }
}

function stampOf(file: Written): number | undefined {
  return entryAt(file)?.ctimeMs;
}
