const TICK_MS = 20;

/** File systems keep time in ticks, so what changed this recently could change again and look the same. */
export function hasSettled(changedMs: number): boolean {
  return Math.abs(Date.now() - changedMs) > TICK_MS;
}

/** Whether a change stamped `changedMs` may have come after the clock read `sinceMs`. */
export function mayFollow(changedMs: number, sinceMs: number): boolean {
  return changedMs + TICK_MS >= sinceMs;
}
