import type { HandlerRecord, TraceRecord } from "../../pi-bridge/protocol.ts";
import { workMs } from "./stages.ts";

/** A handler is slow when it takes this long on average, or this long even once. */
const SLOW_MS = { mean: 250, once: 1000 };
/** How many calls are remembered of each kind. */
const MAX_CALLS = 20;

type HandlerId = Pick<HandlerRecord, "hook" | "event" | "handler">;

export interface SeenCall {
  tool: string;
  summary: string;
  /** With long texts cut short. */
  input: Record<string, unknown>;
  /** The `tool_call` handlers that ran on it, in order. */
  reached: Conduct[];
}

/** What one handler has been seen to do. */
export interface Conduct extends HandlerId {
  runs: number;
  /** Apart from time spent waiting for a person. */
  totalMs: number;
  longestMs: number;
  throws: number;
  lastThrow?: HandlerRecord["threw"];
  /** The latest calls that it spoke about, that it blocked, and whose input it changed. */
  spokeOn: SeenCall[];
  blocked: SeenCall[];
  rewrote: SeenCall[];
}

export function isSlow({ runs, totalMs, longestMs }: Conduct): boolean {
  return totalMs / runs >= SLOW_MS.mean || longestMs >= SLOW_MS.once;
}

/** Keeps the facts from which `observedFindings` are drawn, in memory that does not grow with the session. */
export class Observer {
  readonly #conducts = new Map<string, Conduct>();
  readonly #calls = new Map<string, SeenCall>();
  #news = false;

  get conducts(): Conduct[] {
    return [...this.#conducts.values()];
  }

  conductOf(handler: HandlerId): Conduct | undefined {
    return this.#conducts.get(keyOf(handler));
  }

  /** Whether anything that bears on a finding has happened since the last time that this was asked. */
  takeNews(): boolean {
    const news = this.#news;
    this.#news = false;
    return news;
  }

  add(record: TraceRecord): void {
    if (record.kind === "handler") return this.#addRun(record);
    const { event, callId, tool = "", detail: summary = "", input = {} } = record;
    if (callId === undefined) return;
    if (event === "tool_execution_start") this.#calls.set(callId, { tool, summary, input, reached: [] });
    if (event === "tool_execution_end") this.#calls.delete(callId);
  }

  #addRun(record: HandlerRecord): void {
    const conduct = this.conductOf(record) ?? this.#meet(record);
    const wasSlow = isSlow(conduct);
    const { count = 1, threw, callId } = record;
    conduct.runs += count;
    conduct.totalMs += workMs(record);
    conduct.longestMs = Math.max(conduct.longestMs, workMs(record) / count);
    if (threw) {
      conduct.throws++;
      conduct.lastThrow = threw;
    }
    if (threw || isSlow(conduct) !== wasSlow) this.#news = true;

    const call = record.event === "tool_call" && callId !== undefined ? this.#calls.get(callId) : undefined;
    if (!call) return;
    call.reached.push(conduct);
    const rewrote = record.rewrote?.what === "input";
    if (record.said?.length) remember(conduct.spokeOn, call);
    if (record.blocked) remember(conduct.blocked, call);
    if (rewrote) remember(conduct.rewrote, call);
    if (record.blocked || rewrote) this.#news = true;
  }

  #meet({ hook, event, handler }: HandlerId): Conduct {
    const counts = { runs: 0, totalMs: 0, longestMs: 0, throws: 0 };
    const conduct = { hook, event, handler, ...counts, spokeOn: [], blocked: [], rewrote: [] };
    this.#conducts.set(keyOf(conduct), conduct);
    return conduct;
  }
}

function remember(calls: SeenCall[], call: SeenCall): void {
  if (calls.push(call) > MAX_CALLS) calls.shift();
}

function keyOf({ hook, event, handler }: HandlerId): string {
  return `${event} ${handler} ${hook}`;
}
