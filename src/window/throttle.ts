/**
 * Coalesces calls into one `redraw` in each `restMs`. Even the first waits a sixth of that, so that of the views that
 * hear of a hit together, the quickest has the window to itself.
 */
export function throttled(restMs: number, redraw: () => void): () => void {
  let due = false;
  let restsUntil = 0;
  const run = (): void => {
    due = false;
    redraw();
    restsUntil = performance.now() + restMs;
  };
  return () => {
    if (due) return;
    due = true;
    setTimeout(run, Math.max(restMs / 6, restsUntil - performance.now()));
  };
}
