import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Hit } from "./hit.ts";
import type { Reply } from "./ladder/prompts.ts";
import type { Written } from "./rules/progress.ts";
import { VERSION } from "./version.ts";

/** A session's place before its user, which it lends to the subagents that run in its process. */
export interface Seat {
  ctx: ExtensionContext;
  /** Settles when the last prompt in line is over. */
  prompts: Promise<unknown>;
  /** The rules that the user has allowed for this session. */
  allowed: Map<string, Reply>;
  /** The lapses that the user has been told of. */
  told: Set<string>;
  onSubagentHit(hit: Hit): void;
  onSubagentCall(tool: string, wrote: readonly Written[]): void;
}

/** The seats of the sessions that have a UI. A subagent may load the bridge afresh, so only a global reaches them. */
const SEATS = Symbol.for(`hooklens.seats ${VERSION}`);
export const seats = ((globalThis as { [SEATS]?: Set<Seat> })[SEATS] ??= new Set());
