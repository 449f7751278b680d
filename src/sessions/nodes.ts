/** The Lifecycle tree: prompt > turn > call > event > handler. Any level above an event may be missing. */
import { LEVEL_OF_VOICE } from "../../pi-bridge/hit.ts";
import { type Level, strictest } from "../../pi-bridge/levels.ts";
import type { EventRecord, HandlerRecord } from "../../pi-bridge/protocol.ts";

export type LifecycleNode = Group | EventNode | HandlerNode;
export type Group = PromptNode | TurnNode | CallNode;

interface NodeBase {
  /** Unique within a tree, and the same for as long as the node is in it. */
  readonly id: number;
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
export class TurnNode implements GroupBase {
  readonly kind = "turn";
  readonly id: number;
  readonly at: number;
  /** From 1, counted through the session. */
  readonly number: number;
  end: number | undefined;
  #content: LifecycleNode[] | { json: Buffer; gist: Gist } = [];

  constructor(id: number, at: number, number: number) {
    this.id = id;
    this.at = at;
    this.number = number;
  }

  /** Those of a packed turn are copies, made at each reading. */
  get children(): LifecycleNode[] {
    const content = this.#content;
    return Array.isArray(content) ? content : (JSON.parse(content.json.toString()) as LifecycleNode[]);
  }

  get packed(): Gist | undefined {
    return Array.isArray(this.#content) ? undefined : this.#content.gist;
  }

  /** For a turn that is over. Few are ever opened, and their nodes would be most of what the garbage collector walks. */
  pack(): void {
    this.#content = { json: Buffer.from(JSON.stringify(this.children)), gist: gistOf(this) };
  }

  /** For a turn that is shed, whose row may outlast it. */
  empty(): void {
    this.#content = [];
  }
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
  /** Under a streaming event, `ms` and `count` are sums over all the runs. */
  record: HandlerRecord;
  /** Rebuilt from a hit in the session file, which keeps no times, so `ms` means nothing. */
  readonly replayed: boolean;
}

/** What there is at and under a node. */
interface Gist {
  nodes: number;
  /** The nodes that are events or handler runs. */
  records: number;
  /** The tools called, each once, in order. */
  tools: readonly string[];
  blocked: boolean;
  /** The strictest that any handler was. A verdict that a stored level waived does not count. */
  level: Level;
  threw: boolean;
  rewrote: boolean;
}

export function gistOf(node: LifecycleNode): Gist {
  if (node.kind === "turn" && node.packed) return node.packed;
  const run = node.kind === "handler" ? node.record : undefined;
  const own: Gist = {
    nodes: 1,
    records: Number(node.kind === "event" || node.kind === "handler"),
    tools: node.kind === "call" ? [node.tool] : [],
    blocked: node.kind === "call" && node.outcome === "blocked",
    level: run ? levelOf(run) : "off",
    threw: run?.threw !== undefined,
    rewrote: run?.rewrote !== undefined,
  };
  return node.kind === "handler" ? own : node.children.map(gistOf).reduce(sum, own);
}

function sum(a: Gist, b: Gist): Gist {
  const others = b.tools.filter((tool) => !a.tools.includes(tool));
  return {
    nodes: a.nodes + b.nodes,
    records: a.records + b.records,
    tools: others.length > 0 ? a.tools.concat(others) : a.tools,
    blocked: a.blocked || b.blocked,
    level: strictest([a.level, b.level]),
    threw: a.threw || b.threw,
    rewrote: a.rewrote || b.rewrote,
  };
}

function levelOf({ blocked, said = [] }: HandlerRecord): Level {
  if (blocked) return "hard-block";
  return strictest(said.map(({ voice }) => (voice === "block" ? "off" : LEVEL_OF_VOICE[voice])));
}
