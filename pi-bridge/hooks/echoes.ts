import { isSaidBy } from "../adjustment.ts";
import type { Saying } from "../hit.ts";
import { blocks } from "../levels.ts";
import type { Hearing } from "./hearing.ts";

const MAX_REMEMBERED = 1000;

/**
 * Some hooks warn once and then keep quiet. Raised to a block from outside, such a hook would stop the first call and
 * let the retry through, so what it said about a path or a command is remembered and heard again.
 */
export class Echoes {
  readonly #said = new Map<string, Saying[]>();

  /** `key` stands for one handler, one tool and one path or command. */
  settle(key: string, hearing: Hearing): void {
    const said = [...hearing.standing, ...[...hearing.taken.values()].flat()];
    const earlier = this.#said.get(key) ?? [];
    for (const adjustment of hearing.adjustments) {
      const { says, speaksOnce, level } = adjustment;
      if (!says || !speaksOnce || !blocks(level) || hearing.taken.has(adjustment)) continue;
      for (const saying of earlier) if (isSaidBy(says, saying)) hearing.hear(saying);
    }

    const fresh = said.filter(({ text }) => !earlier.some((saying) => saying.text === text));
    if (fresh.length === 0) return;
    this.#said.delete(key);
    this.#said.set(key, [...earlier, ...fresh].slice(-10));
    const [oldest] = this.#said.keys();
    if (this.#said.size > MAX_REMEMBERED && oldest !== undefined) this.#said.delete(oldest);
  }
}
