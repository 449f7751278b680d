/** What the Lifecycle view says of each node. */
import { EVENTS, isEventName } from "../../pi-bridge/events.ts";
import type { Voice } from "../../pi-bridge/hit.ts";
import type { HandlerRecord } from "../../pi-bridge/protocol.ts";
import { oneLine, plural } from "../../pi-bridge/text.ts";
import { formatCost, formatCount, formatDuration } from "../report/format.ts";
import type { CallNode, EventNode, Group, HandlerNode } from "../sessions/nodes.ts";
import type { Tally } from "../sessions/timeline.ts";
import { dotted } from "./wording.ts";

const DEEDS: Readonly<Record<Exclude<Voice, "block">, string>> = {
  notify: "warned",
  tell: "told the model",
  ask: "asked",
};

export function describeTally({ tokens, cost, calls }: Tally): string {
  return dotted(plural(calls, "call"), `${formatCount(tokens)} tokens`, cost > 0 && formatCost(cost));
}

export function describeSpan({ at, end }: Group): string {
  return end === undefined ? "running" : formatDuration(end - at);
}

export function describeCall({ outcome, ms, unsure, summary }: CallNode): string {
  return dotted(
    outcome !== "completed" && outcome,
    oneLine(summary, 60),
    unsure && "not fully understood",
    ms !== undefined && formatDuration(ms),
  );
}

export function describeEvent({ record: { event, detail }, count }: EventNode): string {
  const reach = !isEventName(event) ? "new to Hooklens" : EVENTS[event] ? "can intervene" : "observe-only";
  return dotted(count > 1 && `×${count}`, reach, detail);
}

export function describeHandler({ record, replayed }: HandlerNode): string {
  return dotted(
    deedsOf(record).join(", ") || "passed",
    !replayed && formatDuration(record.ms),
    record.count !== undefined && record.count > 1 && `×${record.count}`,
  );
}

/** What a handler did, the weightiest first. A verdict that a stored level waived is not among them. */
function deedsOf({ said = [], blocked, rewrote, threw }: HandlerRecord): string[] {
  const spoken = said.flatMap(({ voice }) => (voice === "block" ? [] : DEEDS[voice]));
  return [
    ...(threw ? ["threw"] : []),
    ...(blocked ? ["blocked"] : []),
    ...(rewrote ? [`changed the ${rewrote.what}`] : []),
    ...new Set(spoken),
  ];
}
