import { ownTurn } from "../sessions/turns.ts";

/** A redraw that proves slow rests for longer, so that it does not crowd out the host's other work. */
const SLOW_REST = { perWork: 5, longestMs: 200 };

/**
 * Coalesces calls into one `redraw` in each `restMs`, and never two at once. Even the first waits a sixth of that, so
 * that of the views that hear of a hit together, the quickest has the window to itself.
 */
export function throttled(restMs: number, redraw: () => unknown): () => void {
  let state: "idle" | "due" | "drawing" | "due again" = "idle";
  let restsUntil = 0;

  function request(): void {
    if (state === "drawing") state = "due again";
    if (state !== "idle") return;
    state = "due";
    setTimeout(
      () => void ownTurn().then(run).finally(settle),
      Math.max(restMs / 6, restsUntil - performance.now()),
    );
  }

  async function run(): Promise<void> {
    state = "drawing";
    const began = performance.now();
    await redraw();
    const ended = performance.now();
    restsUntil = ended + Math.max(restMs, Math.min((ended - began) * SLOW_REST.perWork, SLOW_REST.longestMs));
  }

  function settle(): void {
    const again = state === "due again";
    state = "idle";
    if (again) request();
  }

  return request;
}
