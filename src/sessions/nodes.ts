/** The Lifecycle tree: prompt > turn > call > event > handler. Any level above an event may be missing. */
import type { EventRecord, HandlerRecord } from "../../pi-bridge/protocol.ts";

export type LifecycleNode = Branch | HandlerNode;
export type Branch = Group | EventNode;
export type Group = PromptNode | TurnNode | CallNode;

interface NodeBase {
  /** Unique across sessions, and the same for as long as the node is in the tree. */
  readonly id: string;
  /** Undefined for a node directly under the session. */
  readonly parent: Branch | undefined;
}

interface GroupBase extends NodeBase {
  readonly children: LifecycleNode[];
  /** Milliseconds since the epoch. */
  readonly at: number;
  /** Undefined while it runs. */
  end: number | undefined;
}

/** All that follows from one prompt, until the agent settles. */
export interface PromptNode extends GroupBase {
  readonly kind: "prompt";
  /** Empty where the prompt was not seen. */
  text: string;
}

/** One request to the model, and the calls in its reply. */
export interface TurnNode extends GroupBase {
  readonly kind: "turn";
  /** From 1, counted through the session. */
  readonly number: number;
}

/** One tool call. Parallel calls are siblings, and a call that a tool makes is a child of that tool's call. */
export interface CallNode extends GroupBase {
  readonly kind: "call";
  readonly callId: string;
  readonly tool: string;
  /** The path or command. */
  readonly summary: string;
  /** With long texts cut short. */
  readonly input: Record<string, unknown> | undefined;
  /** `unfinished`: the session ended first. */
  outcome: "running" | "completed" | "failed" | "blocked" | "unfinished";
  /** How long the tool ran. */
  ms: number | undefined;
  /** What the declared rules could not understand of it. */
  unsure: string[] | undefined;
}

export interface EventNode extends NodeBase {
  readonly kind: "event";
  /** The handlers that ran, in order. */
  readonly children: HandlerNode[];
  readonly record: EventRecord;
  /** Above 1 for a streaming event, whose updates are folded into one node. */
  count: number;
}

export interface HandlerNode extends NodeBase {
  readonly kind: "handler";
  readonly parent: EventNode;
  /** Under a streaming event, `ms` and `count` are sums over all the runs. */
  record: HandlerRecord;
  /** Rebuilt from a hit in the session file, which keeps no times, so `ms` means nothing. */
  readonly replayed: boolean;
}
