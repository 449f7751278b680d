/** Runs `redraw` as soon as the present work ends, and from then on at most once in `restMs` while calls keep coming. */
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
    setTimeout(run, Math.max(0, restsUntil - performance.now()));
  };
}
