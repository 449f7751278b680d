import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { hitIn, type Hit } from "../hit.ts";

/** The entries of the session's current branch, newest first. Compaction adds an entry and removes none. */
export function* backwards({ sessionManager }: ExtensionContext): Generator<SessionEntry> {
  let entry = sessionManager.getLeafEntry();
  for (; entry; entry = entry.parentId === null ? undefined : sessionManager.getEntry(entry.parentId))
    yield entry;
}

/** The id of the model's latest reply. */
export function currentTurn(ctx: ExtensionContext): string | undefined {
  for (const entry of backwards(ctx)) {
    if (entry.type === "message" && entry.message.role === "assistant") return entry.id;
  }
  return undefined;
}

/** The hits of every branch. Pi holds the session's entries anyway, so the bridge keeps none of its own and can lose none. */
export function storedHits({ sessionManager }: ExtensionContext): Hit[] {
  const hits = sessionManager.getEntries().flatMap((entry) => hitIn(entry) ?? []);
  return [...new Map(hits.map((hit) => [hit.id, hit])).values()];
}
