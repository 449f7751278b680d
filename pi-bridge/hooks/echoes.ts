/**
 * Some hooks warn once and then keep quiet. Raised to a block from outside, such a hook would stop the first call and
 * let the retry through, so what it said about a path or a command is remembered and heard again.
 */
import { isSaidBy } from "../adjustment.ts";
import type { Saying } from "../hit.ts";
import { blocks } from "../levels.ts";
import type { Hearing } from "./hearing.ts";

const MAX_KEYS = 1000;
const MAX_SAYINGS = 10;

/** It lasts as long as the hooks' own modules, which may be where they keep what they have said. */
const remembered = new Map<string, Saying[]>();

/** `key` stands for one handler, one tool and one path or command. */
export function settleEchoes(key: string, hearing: Hearing): void {
  const earlier = remembered.get(key) ?? [];
  const fresh = hearing.all.filter(({ text }) => !earlier.some((saying) => saying.text === text));
  for (const adjustment of hearing.adjustments) {
    const { says, speaksOnce, level } = adjustment;
    if (!says || !speaksOnce || !blocks(level) || hearing.taken.has(adjustment)) continue;
    for (const saying of earlier) if (isSaidBy(says, saying)) hearing.hear(saying);
  }

  if (fresh.length === 0) return;
  remembered.delete(key);
  remembered.set(key, [...earlier, ...fresh].slice(-MAX_SAYINGS));
  const [oldest] = remembered.keys();
  if (remembered.size > MAX_KEYS && oldest !== undefined) remembered.delete(oldest);
}
