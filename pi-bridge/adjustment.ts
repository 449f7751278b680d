import type { Saying, Voice } from "./hit.ts";
import type { Level } from "./levels.ts";

/** What a rule says in each voice, as patterns in which `*` stands for any text. */
export type Says = Partial<Record<Voice, string[]>>;

/**
 * A level that the bridge applies around a hook's handler: either stored in a rules file, or standing in for a
 * source edit until Pi reloads.
 */
export interface Adjustment {
  rule: string;
  event: string;
  /** Which of the hook's handlers for the event, from 0. Left out, it means all of them. */
  handler?: number | undefined;
  /**
   * The sayings that mark the rule, which are replaced by what `level` does. Left out, `level` is a ceiling for
   * the whole handler: a handler stops at its first block, so waiving one verdict could hide a second.
   */
  says?: Says | undefined;
  level: Level;
  /** The rule speaks only when there is a UI, so the handler is told that there is one. */
  needsUI?: boolean | undefined;
  /** The rule does not repeat itself, so a path or command that it has spoken about counts as triggering it again. */
  speaksOnce?: boolean | undefined;
}

/** Whether `text` fits `pattern`, in which `*` stands for any text. It takes linear time on any input. */
export function fits(pattern: string, text: string): boolean {
  const [head = "", ...rest] = pattern.split("*");
  const tail = rest.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let position = head.length;
  for (const part of rest) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.length - position >= tail.length && text.endsWith(tail);
}

export function isSaidBy(says: Says, { voice, text }: Saying): boolean {
  return says[voice]?.some((pattern) => fits(pattern, text)) ?? false;
}
