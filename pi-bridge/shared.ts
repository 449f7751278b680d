import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Host } from "./host.ts";
import type { HitLog } from "./ladder/hit-log.ts";
import type { Ladder } from "./ladder/ladder.ts";
import type { Prompts } from "./ladder/prompts.ts";
import type { Layout } from "./layout.ts";
import type { Policy } from "./policy/policy.ts";
import type { Trust } from "./policy/trust.ts";
import type { Terminal } from "./terminal.ts";
import type { Recorder } from "./trace/recorder.ts";

/** What the pieces of one session's bridge share. */
export interface Shared {
  host: Host;
  pi: ExtensionAPI;
  ctx: ExtensionContext;
  layout: Layout;
  terminal: Terminal;
  trust: Trust;
  policy: Policy;
  recorder: Recorder;
  hits: HitLog;
  prompts: Prompts;
  /** Made at the first hit. */
  ladder(this: void): Ladder;
}
