/** The editor's one thread is shared with every other extension, so long work is spread over turns of the event loop. */
import { setImmediate as nextTurn } from "node:timers/promises";

/** On a busy machine, work takes several times as long by the clock. */
const SLICE_MS = 4;

let lastTurn: Promise<unknown> = Promise.resolve();

/** Resolves in a turn that no other caller has, so that jobs that fall due together do not add up to one stall. */
export function ownTurn(): Promise<unknown> {
  return (lastTurn = lastTurn.then(() => nextTurn()));
}

/** Visits each item, and lets other work run whenever that has held the thread for a while. */
export async function inSlices<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
  let restedAt = performance.now();
  for (const item of items) {
    visit(item);
    if (performance.now() - restedAt < SLICE_MS) continue;
    await ownTurn();
    restedAt = performance.now();
  }
}
