import type { EventRecord, HandlerRecord, TraceRecord, Usage } from "../../pi-bridge/protocol.ts";
import { boundsSession, stopsCall, workMs } from "./stages.ts";

/** A session's running totals. */
export interface Tally {
  /** Input, output and cached tokens together. */
  tokens: number;
  /** In US dollars. */
  cost: number;
  /** The calls that have ended, nested ones included. */
  calls: number;
  blocked: number;
  failed: number;
}

/** Where one turn's time went, in milliseconds. */
export interface TurnTimes {
  at: number;
  model: number;
  /** Parallel calls count once. */
  tool: number;
  hook: number;
  /** Waiting for a person to answer a hook. */
  person: number;
}

export interface Slowest {
  /** A tool's name, or a hook's file. */
  name: string;
  /** The call's path or command, or the handler's event. */
  detail: string;
  ms: number;
}

const FIGURES_PER_TURN = Object.keys(turnOf()).length;

/** The sums of a session. They are kept apart from its tree, so that shedding old nodes changes none of them. */
export class Timeline {
  readonly tally: Tally = { tokens: 0, cost: 0, calls: 0, blocked: 0, failed: 0 };
  /** How many of the turns were read from the session file, which keeps no hook times. */
  replayedTurns = 0;
  slowestTool: Slowest | undefined;
  slowestHook: Slowest | undefined;

  /** Hooks that run between prompts count towards the next turn. */
  #turn = turnOf();
  #inTurn = false;
  /** The figures of each turn that is over, in a row. As objects they would take four times the memory. */
  readonly #ended: number[] = [];
  #requested = false;
  #toolsBusyUntil = 0;
  #hookMsBeforeRequest = 0;
  #calls = new Map<string, { start: EventRecord; blocked: boolean }>();

  get turns(): TurnTimes[] {
    const turns: TurnTimes[] = [];
    for (let start = 0; start < this.#ended.length; start += FIGURES_PER_TURN)
      turns.push(turnOf(...this.#ended.slice(start, start + FIGURES_PER_TURN)));
    return this.#inTurn ? [...turns, this.#turn] : turns;
  }

  add(record: TraceRecord, replayed = false): void {
    if (record.kind === "handler") return this.#addHandler(record);
    if (record.usage) this.addUsage(record.usage);
    const { event, callId } = record;
    if (event === "turn_start" && replayed) this.replayedTurns++;
    if (event === "turn_start") this.#startTurn(record.at);
    else if (event === "message_end" && record.detail === "assistant") this.#endRequest(record.at);
    else if (event === "tool_execution_start" && callId)
      this.#calls.set(callId, { start: record, blocked: false });
    else if (event === "tool_execution_end" && callId) this.#endCall(callId, record);
    else if (event === "agent_settled" || boundsSession(event)) this.#leaveTurn();
  }

  addUsage({ input, output, cacheRead, cacheWrite, cost }: Usage): void {
    this.tally.tokens += input + output + cacheRead + cacheWrite;
    this.tally.cost += cost;
  }

  #addHandler(record: HandlerRecord): void {
    const ms = workMs(record);
    this.#turn.hook += ms;
    this.#turn.person += record.ms - ms;
    const each = ms / (record.count ?? 1);
    if (each > (this.slowestHook?.ms ?? 0))
      this.slowestHook = { name: record.hook, detail: record.event, ms: each };
    const call = record.callId === undefined ? undefined : this.#calls.get(record.callId);
    if (call && stopsCall(record)) call.blocked = true;
  }

  #leaveTurn(): void {
    if (this.#inTurn) {
      this.#ended.push(...Object.values(this.#turn));
      this.#turn = turnOf();
    }
    this.#inTurn = this.#requested = false;
    this.#calls = new Map();
  }

  #startTurn(at: number): void {
    this.#leaveTurn();
    this.#turn.at = at;
    this.#inTurn = this.#requested = true;
    this.#hookMsBeforeRequest = this.#turn.hook + this.#turn.person;
  }

  #endRequest(at: number): void {
    if (!this.#requested) return;
    this.#requested = false;
    const turn = this.#turn;
    turn.model = Math.max(0, at - turn.at - (turn.hook + turn.person - this.#hookMsBeforeRequest));
  }

  #endCall(callId: string, { at, ms = 0, failed, tool = "", parentCallId }: EventRecord): void {
    const call = this.#calls.get(callId);
    this.#calls.delete(callId);
    this.tally.calls++;
    if (call?.blocked) this.tally.blocked++;
    else if (failed) this.tally.failed++;
    if (ms > (this.slowestTool?.ms ?? 0))
      this.slowestTool = { name: call?.start.tool ?? tool, detail: call?.start.detail ?? "", ms };
    if ((call?.start.parentCallId ?? parentCallId) === undefined) this.#addToolTime(at - ms, at);
  }

  /** Adds the part of a call's run that no other call of the turn has covered. */
  #addToolTime(from: number, to: number): void {
    const uncovered = Math.max(0, to - Math.max(from, this.#toolsBusyUntil));
    this.#turn.tool = Math.max(this.#turn.tool + uncovered, to - from);
    this.#toolsBusyUntil = Math.max(this.#toolsBusyUntil, to);
  }
}

function turnOf(at = 0, model = 0, tool = 0, hook = 0, person = 0): TurnTimes {
  return { at, model, tool, hook, person };
}
