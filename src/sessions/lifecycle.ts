import { isStreaming } from "../../pi-bridge/events.ts";
import type { EventRecord, HandlerRecord, TraceRecord } from "../../pi-bridge/protocol.ts";
import {
  type CallNode,
  type EventNode,
  type Group,
  type LifecycleNode,
  type PromptNode,
  TurnNode,
} from "./nodes.ts";
import { boundsSession, opensPrompt, startsRun, stopsCall } from "./stages.ts";

/** A tree that outgrows this many nodes sheds its oldest tenth. */
const MAX_NODES = 20_000;

/** Builds a session's tree from its records, in order. */
export class Lifecycle {
  /** Prompts, and the events between them, oldest first. */
  readonly children: LifecycleNode[] = [];
  /** How many of the oldest events and handler runs have been shed. */
  shed = 0;
  /** How many nodes it holds. */
  size = 0;

  #made = 0;
  #lastAt = 0;
  #prompt: PromptNode | undefined;
  #turn: TurnNode | undefined;
  /** Handlers of its last events may still come in, until the next turn starts. */
  #lastTurn: TurnNode | undefined;
  #running = false;
  #suspended: Group[] = [];
  // Some providers number their calls anew in each reply, so both of these hold one turn only.
  // They are replaced, not cleared: V8 chains a map's old tables to its new one, which carries them into the old heap.
  #calls = new Map<string, CallNode>();
  #events = new Map<string, EventNode>();

  /** `replayed` marks a record that was rebuilt from the session file. */
  add(record: TraceRecord, replayed = false): void {
    if (this.#suspended.length > 0) this.#resume();
    if (record.kind === "event") this.#addEvent(record, replayed);
    else this.#addHandler(record, replayed);
    if (this.size > MAX_NODES) this.trim();
  }

  /** Shows whatever still runs as cut short. A lost link may come back, so the next record undoes this. */
  suspend(): void {
    this.#suspended.push(...this.#end([this.#prompt, this.#turn, ...this.#calls.values()]));
  }

  /** Sheds the oldest tenth of the nodes. */
  trim(): void {
    this.#shedFrom(this.children, Math.floor(this.size * 0.9));
  }

  /** Takes nodes off the front, each after its children, until the tree is down to `size`. A packed turn goes whole. */
  #shedFrom(nodes: LifecycleNode[], size: number): void {
    let whole = 0;
    for (const node of nodes) {
      const packed = node.kind === "turn" ? node.packed : undefined;
      if (!packed && node.kind !== "handler") this.#shedFrom(node.children, size);
      if (this.size <= size) break;
      this.shed += packed?.records ?? Number(node.kind === "event" || node.kind === "handler");
      this.size -= packed?.nodes ?? 1;
      if (node.kind === "turn") node.empty();
      whole++;
    }
    nodes.splice(0, whole);
  }

  #resume(): void {
    for (const group of this.#suspended.splice(0)) {
      group.end = undefined;
      if (group.kind === "call" && group.outcome === "unfinished") group.outcome = "running";
    }
  }

  #addEvent(record: EventRecord, replayed: boolean): EventNode {
    const folded = isStreaming(record.event) ? this.#events.get(keyOf(record)) : undefined;
    if (folded) {
      folded.count += record.count ?? 1;
      return folded;
    }
    this.#openGroups(record, replayed);
    this.#lastAt = record.at;
    const call = this.#callOf(record);
    const node = this.#attach<EventNode>(call ?? this.#turn ?? this.#prompt, {
      kind: "event",
      id: this.#made++,
      children: [],
      record,
      count: record.count ?? 1,
    });
    this.#events.set(keyOf(record), node);
    if (call && record.event === "tool_execution_end") endCall(call, record);
    if (record.event === "turn_end") this.#endTurn();
    if (record.event === "agent_settled") this.#endPrompt();
    return node;
  }

  #addHandler(record: HandlerRecord, replayed: boolean): void {
    const { event, callId, at } = record;
    const parent =
      this.#events.get(keyOf(record)) ?? this.#addEvent({ kind: "event", event, callId, at }, replayed);
    const folded = isStreaming(event)
      ? parent.children.find(
          (node) => node.record.hook === record.hook && node.record.handler === record.handler,
        )
      : undefined;
    if (folded) folded.record = sumRuns(folded.record, record);
    else this.#attach(parent, { kind: "handler", id: this.#made++, record, replayed });

    const call = callId === undefined ? undefined : this.#calls.get(callId);
    if (!call) return;
    if (stopsCall(record)) call.outcome = "blocked";
    if (record.unsure?.length) call.unsure = record.unsure;
  }

  #openGroups({ event, at, detail }: EventRecord, replayed: boolean): void {
    // Input during a run only steers it. A session file does not record where a run ends.
    const newPrompt = replayed ? event === "before_agent_start" : event === "input" && !this.#running;
    if (newPrompt || boundsSession(event)) this.#endPrompt();
    if (opensPrompt(event)) {
      this.#prompt ??= this.#attach<PromptNode>(undefined, { kind: "prompt", ...this.#group(at), text: "" });
      if (event === "before_agent_start") this.#prompt.text ||= detail ?? "";
    }
    if (startsRun(event)) this.#running = true;
    if (event !== "turn_start") return;
    this.#endTurn();
    this.#events = new Map();
    this.#lastTurn?.pack();
    const number = (this.#lastTurn?.number ?? 0) + 1;
    this.#turn = this.#lastTurn = this.#attach(this.#prompt, new TurnNode(this.#made++, at, number));
  }

  #endPrompt(): void {
    this.#endTurn();
    this.#end([this.#prompt]);
    this.#prompt = undefined;
    this.#running = false;
  }

  #endTurn(): void {
    this.#end([this.#turn, ...this.#calls.values()]);
    this.#calls = new Map();
    this.#turn = undefined;
  }

  /** Ends those of the groups that still run, and gives them back. */
  #end(groups: (Group | undefined)[]): Group[] {
    const open = groups.filter((group) => group !== undefined).filter((group) => group.end === undefined);
    for (const group of open) {
      group.end = this.#lastAt;
      if (group.kind === "call" && group.outcome === "running") group.outcome = "unfinished";
    }
    return open;
  }

  #callOf({ event, at, callId, parentCallId, tool, detail, input }: EventRecord): CallNode | undefined {
    if (callId === undefined) return undefined;
    const known = this.#calls.get(callId);
    if (known && event !== "tool_execution_start") return known;
    if (tool === undefined) return undefined;
    const caller = parentCallId === undefined ? undefined : this.#calls.get(parentCallId);
    const call = this.#attach<CallNode>(caller ?? this.#turn ?? this.#prompt, {
      kind: "call",
      ...this.#group(at),
      callId,
      tool,
      summary: detail ?? "",
      input,
      outcome: "running",
      ms: undefined,
      unsure: undefined,
    });
    this.#calls.set(callId, call);
    return call;
  }

  #group(at: number): Pick<Group, "id" | "children" | "at" | "end"> {
    return { id: this.#made++, children: [], at, end: undefined };
  }

  #attach<T extends LifecycleNode>(parent: Group | EventNode | undefined, node: T): T {
    const siblings: LifecycleNode[] = (parent ?? this).children;
    siblings.push(node);
    this.size++;
    return node;
  }
}

function keyOf({ event, callId }: TraceRecord): string {
  return callId === undefined ? event : `${event} ${callId}`;
}

function endCall(call: CallNode, { at, ms, failed }: EventRecord): void {
  call.end = at;
  call.ms = ms;
  if (call.outcome === "running") call.outcome = failed ? "failed" : "completed";
}

function sumRuns(earlier: HandlerRecord, later: HandlerRecord): HandlerRecord {
  const count = (earlier.count ?? 1) + (later.count ?? 1);
  return { ...earlier, ...later, at: earlier.at, ms: earlier.ms + later.ms, count };
}
