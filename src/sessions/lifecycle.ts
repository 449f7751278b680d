import { isStreaming } from "../../pi-bridge/events.ts";
import type { EventRecord, HandlerRecord, TraceRecord } from "../../pi-bridge/protocol.ts";
import type { Branch, CallNode, EventNode, Group, LifecycleNode, PromptNode, TurnNode } from "./nodes.ts";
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

  readonly #sessionId: string;
  #made = 0;
  #lastAt = 0;
  #turns = 0;
  #prompt: PromptNode | undefined;
  #turn: TurnNode | undefined;
  #running = false;
  #suspended: Group[] = [];
  // Some providers number their calls anew in each reply, so both of these hold one turn only.
  readonly #calls = new Map<string, CallNode>();
  readonly #events = new Map<string, EventNode>();

  constructor(sessionId: string) {
    this.#sessionId = sessionId;
  }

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
    this.#shedFrom(this.children, Math.ceil(this.size / 10));
    this.size = count(this.children);
  }

  /** Takes nodes off the front, each after its children. Gives how many are still wanted. */
  #shedFrom(nodes: LifecycleNode[], wanted: number): number {
    let whole = 0;
    for (const node of nodes) {
      if (node.kind !== "handler") wanted = this.#shedFrom(node.children, wanted);
      if (wanted === 0) break;
      if (node.kind === "event" || node.kind === "handler") this.shed++;
      wanted--;
      whole++;
    }
    nodes.splice(0, whole);
    return wanted;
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
    const parent = call ?? this.#turn ?? this.#prompt;
    const count = record.count ?? 1;
    const node = this.#attach<EventNode>({
      kind: "event",
      id: this.#nextId(),
      parent,
      children: [],
      record,
      count,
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
    else this.#attach({ kind: "handler", id: this.#nextId(), parent, record, replayed });

    const call = parent.parent;
    if (call?.kind !== "call") return;
    if (stopsCall(record)) call.outcome = "blocked";
    if (record.unsure?.length) call.unsure = record.unsure;
  }

  #openGroups({ event, at, detail }: EventRecord, replayed: boolean): void {
    // Input during a run only steers it. A session file does not record where a run ends.
    const newPrompt = replayed ? event === "before_agent_start" : event === "input" && !this.#running;
    if (newPrompt || boundsSession(event)) this.#endPrompt();
    if (opensPrompt(event)) {
      this.#prompt ??= this.#attach<PromptNode>({ kind: "prompt", ...this.#group(undefined, at), text: "" });
      if (event === "before_agent_start") this.#prompt.text ||= detail ?? "";
    }
    if (startsRun(event)) this.#running = true;
    if (event !== "turn_start") return;
    this.#endTurn();
    this.#events.clear();
    this.#turn = this.#attach<TurnNode>({
      kind: "turn",
      ...this.#group(this.#prompt, at),
      number: ++this.#turns,
    });
  }

  #endPrompt(): void {
    this.#endTurn();
    this.#end([this.#prompt]);
    this.#prompt = undefined;
    this.#running = false;
  }

  #endTurn(): void {
    this.#end([this.#turn, ...this.#calls.values()]);
    this.#calls.clear();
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
    const call = this.#attach<CallNode>({
      kind: "call",
      ...this.#group(caller ?? this.#turn ?? this.#prompt, at),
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

  #group(parent: Branch | undefined, at: number): Omit<Group, "kind"> {
    return { id: this.#nextId(), parent, children: [], at, end: undefined };
  }

  #nextId(): string {
    return `${this.#sessionId}/${this.#made++}`;
  }

  #attach<T extends LifecycleNode>(node: T): T {
    const siblings: LifecycleNode[] = node.parent?.children ?? this.children;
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

function count(nodes: readonly LifecycleNode[]): number {
  return nodes.reduce((total, node) => total + 1 + (node.kind === "handler" ? 0 : count(node.children)), 0);
}
