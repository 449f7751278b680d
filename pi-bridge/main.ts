import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Bridge } from "./bridge.ts";
import type { Cache } from "./cache.ts";
import { standForElection } from "./election.ts";
import type { Host } from "./host.ts";
import { onRunner, type Tap } from "./trace/runner.ts";

/**
 * The bridge as a Pi extension. `file` is the entry file that Pi loaded it by. An upgrade replaces the bundle before the
 * entry, and may be cut short in between, so this takes what any earlier entry gives.
 */
export function activate(host: Host, pi: ExtensionAPI, file: string, cache?: Cache): void {
  const isElected = standForElection(pi, file);
  // A host may load its extensions once for several sessions.
  const bridges = new WeakMap<object, Bridge>();
  const start = (ctx: ExtensionContext, tap?: Tap): Bridge | undefined => {
    if (!isElected()) return undefined;
    const bridge = new Bridge({ host, file, cache }, pi, ctx, tap);
    bridges.set(ctx.sessionManager, bridge);
    return bridge;
  };
  // With no runner, whichever event comes first starts the bridge, since a host may never fire `session_start`.
  const active = (ctx: ExtensionContext): Bridge | undefined => bridges.get(ctx.sessionManager) ?? start(ctx);

  onRunner(host, pi, (tap) => start(tap.context(), tap));
  pi.on("session_start", (event, ctx) => active(ctx)?.onSessionStart(event));
  pi.on("session_shutdown", (_, ctx) => active(ctx)?.onSessionShutdown());
  pi.on("session_tree", (_, ctx) => active(ctx)?.guard.onBranchChange());
  pi.on("input", (event, ctx) => active(ctx)?.guard.onInput(event));
  pi.on("before_agent_start", (event, ctx) => active(ctx)?.onRunStart(event));
  pi.on("tool_call", (event, ctx) => active(ctx)?.onToolCall(event));
  pi.on("user_bash", (event, ctx) => active(ctx)?.guard.onUserBash(event));
  pi.on("agent_before_settle", (event, ctx) => active(ctx)?.guard.onFinish(event));
}
