/** A redraw that proves slow rests for longer, so that it does not crowd out the host's other work. */
const SLOW_REST = { perWork: 5, longestMs: 200 };

const waiting: (() => void)[] = [];

/**
 * Coalesces calls into one `redraw` in each `restMs`. Even the first waits a sixth of that, so that of the views that
 * hear of a hit together, the quickest has the window to itself.
 */
export function throttled(restMs: number, redraw: () => void): () => void {
  let due = false;
  let restsUntil = 0;
  const run = (): void => {
    due = false;
    const began = performance.now();
    redraw();
    const ended = performance.now();
    restsUntil = ended + Math.max(restMs, Math.min((ended - began) * SLOW_REST.perWork, SLOW_REST.longestMs));
  };
  return () => {
    if (due) return;
    due = true;
    setTimeout(() => inOwnTurn(run), Math.max(restMs / 6, restsUntil - performance.now()));
  };
}

/** Views fall due together, and their redraws would add up to one long stall. */
function inOwnTurn(run: () => void): void {
  if (waiting.push(run) === 1) setImmediate(runNext);
}

function runNext(): void {
  const run = waiting.shift();
  if (waiting.length > 0) setImmediate(runNext);
  run?.();
}
