import { isSaidBy, type Adjustment } from "../adjustment.ts";
import { LEVEL_OF_VOICE, type Saying, type Voice } from "../hit.ts";
import { rank, strictest, type Level } from "../levels.ts";

/** A dialog's question says more than the refusal that follows it, and a verdict more than the warning beside it. */
const MOST_TELLING: readonly Voice[] = ["ask", "block", "tell", "notify"];

/** Sorts what a handler says in one run: what stands as said, and what an adjustment takes over. */
export class Hearing {
  readonly standing: Saying[] = [];
  readonly taken = new Map<Adjustment, Saying[]>();
  readonly adjustments: readonly Adjustment[];
  readonly ceiling: Adjustment | undefined;

  constructor(adjustments: readonly Adjustment[]) {
    this.adjustments = adjustments;
    this.ceiling = adjustments.find(({ says }) => !says);
  }

  get all(): Saying[] {
    return [...this.standing, ...[...this.taken.values()].flat()];
  }

  /** The adjustment that takes the saying over, if any. The saying must then not take effect. */
  hear(saying: Saying): Adjustment | undefined {
    const adjustment =
      this.adjustments.find(({ says }) => says && isSaidBy(says, saying)) ?? this.#ceilingOver(saying);
    if (adjustment) this.taken.set(adjustment, [...(this.taken.get(adjustment) ?? []), saying]);
    else this.standing.push(saying);
    return adjustment;
  }

  /** Moves the notices to the ceiling's account once it has waived a block, which they would falsely report. */
  withdrawNotices(): boolean {
    const waived = this.ceiling && this.taken.get(this.ceiling);
    if (!waived) return false;
    const notices = this.standing.filter(({ voice }) => voice === "notify");
    this.standing.splice(0, Infinity, ...this.standing.filter((saying) => !notices.includes(saying)));
    waived.unshift(...notices);
    return true;
  }

  #ceilingOver(saying: Saying): Adjustment | undefined {
    if (!this.ceiling) return undefined;
    return rank(levelOf([...this.standing.filter(({ voice }) => voice === "ask"), saying])) >
      rank(this.ceiling.level)
      ? this.ceiling
      : undefined;
  }
}

/** A block that follows a question is that question's answer. */
export function levelOf(said: readonly Saying[]): Level {
  return said.some(({ voice }) => voice === "ask")
    ? "soft-block"
    : strictest(said.map(({ voice }) => LEVEL_OF_VOICE[voice]));
}

function wordsOf({ title, text }: Saying): string {
  return title ? `${title}${/[\p{L}\p{N}]$/u.test(title) ? ":" : ""} ${text}` : text;
}

export function messageFrom(said: readonly Saying[]): string {
  for (const voice of MOST_TELLING) {
    const texts = said.filter((saying) => saying.voice === voice && saying.text).map(wordsOf);
    if (texts.length > 0) return [...new Set(texts)].join("\n");
  }
  return "The hook gave no reason.";
}
