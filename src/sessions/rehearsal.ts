import type { Layout } from "../../pi-bridge/layout.ts";
import type { Call } from "../../pi-bridge/rules/call.ts";
import type { Candidate, Evaluator } from "../../pi-bridge/rules/evaluator.ts";
import { alternatives, type DeclaredRule } from "../../pi-bridge/rules/model.ts";
import type { CallUnderWay } from "../../pi-bridge/rules/progress.ts";
import { readRulebook } from "../../pi-bridge/rules/rulebook.ts";
import { plural } from "../../pi-bridge/text.ts";
import { summarise } from "../../pi-bridge/trace/describe.ts";
import { BranchProgress } from "./branch-progress.ts";
import type { Ending, Entry, EntryOf, RecordedCall } from "./entries.ts";

/** A time that the rule would have fired. */
export interface BacktestHit {
  /** The session's id and file. */
  session: string;
  file: string;
  /** Milliseconds since the epoch. */
  at: number;
  /** Absent where the agent was about to settle, and for the user's own command. */
  callId?: string | undefined;
  /** Absent where the agent was about to settle. */
  tool?: string | undefined;
  /** The path or command, cut to one short line. */
  summary: string;
  why: string;
  /** The first few matching files, as absolute paths. */
  files: string[];
  /** Conditions that could not be replayed, and that might have kept the rule quiet. */
  open?: string[] | undefined;
}

export interface PastSession {
  id: string;
  file: string;
  cwd: string;
  forked: boolean;
}

const MAX_FILES = 5;

/** Tries one rule on the entries of past sessions, as the bridge would have at the time. */
export class Rehearsal {
  readonly hits: BacktestHit[] = [];
  calls = 0;

  readonly #rule: DeclaredRule;
  readonly #evaluator: Evaluator;
  readonly #needsProgress: boolean;
  readonly #needsWrites: boolean;
  /** False for a rule that only a finish can set off. */
  readonly #watchesCalls: boolean;
  /** A fork begins with a copy of its parent's entries, which keep their ids and times. */
  readonly #seen = new Set<string>();
  #unsure = 0;
  #withoutInput = 0;

  #session: PastSession = { id: "", file: "", cwd: "", forked: false };
  #branch = new BranchProgress();
  /** The calls of this turn that have yet to end, each with what it writes if it runs. */
  readonly #begun = new Map<string, CallUnderWay>();
  /** A nested call that was blocked is recorded just as one that failed, so only its hit tells. */
  readonly #blocked = new Set<string>();
  /** Set while the latest message is a reply with no calls. `hit` is what the rule made of that finish. */
  #stop: { hit?: BacktestHit | undefined } | undefined;

  constructor(layout: Layout, rule: DeclaredRule) {
    this.#rule = rule;
    this.#evaluator = readRulebook(layout).evaluatorFor([rule]);
    this.#watchesCalls = alternatives(rule.when).some(({ finishes }) => !finishes);
    this.#needsWrites = this.#uses("wrote");
    this.#needsProgress = this.#needsWrites || this.#uses("used") || this.#uses("finishes");
  }

  /** The words that mark the lines it needs, where it does not need them all. Most of a file is tool output. */
  get words(): string[] | undefined {
    return this.#needsProgress ? undefined : ['toolCall"', "nestedCalls", "bashExecution"];
  }

  open(session: PastSession): void {
    this.#session = session;
    this.#branch = new BranchProgress();
    this.#stop = undefined;
  }

  take(entry: Entry): void {
    if (this.#needsProgress) this.#branch.enter(entry);
    if (entry.kind === "reply") this.#reply(entry);
    else if (entry.kind === "result") this.#result(entry);
    else if (entry.kind === "prompt") this.#stop = undefined;
    else if (entry.kind === "queued") this.#queued();
    else if (entry.kind === "hit" && entry.hit.call && entry.hit.outcome === "blocked")
      this.#blocked.add(entry.hit.call.id);
    else if (entry.kind === "shell" && this.#rule.includeUser && this.#isOriginal(entry))
      this.#judge({ tool: "bash", input: { command: entry.command }, cwd: this.#session.cwd }, entry.at);
  }

  notReplayed(): string[] {
    const listed = "so calls are listed as if it had let the rule fire";
    const notes: [boolean, string][] = [
      [
        this.#uses("uncommitted"),
        `"uncommitted" was not replayed: sessions do not record git's state, ${listed}.`,
      ],
      [this.#uses("passes"), `"passes" was not replayed: a backtest runs no command, ${listed}.`],
      [this.#unsure > 0, `${plural(this.#unsure, "command")} could be understood only in part.`],
      [this.#withoutInput > 0, `${plural(this.#withoutInput, "call")} had no recorded input.`],
    ];
    return notes.filter(([applies]) => applies).map(([, note]) => note);
  }

  #uses(key: "wrote" | "used" | "finishes" | "uncommitted" | "passes"): boolean {
    const { when, unless } = this.#rule;
    return [...alternatives(when), ...alternatives(unless)].some((condition) => key in condition);
  }

  #reply(reply: EntryOf<"reply">): void {
    const original = this.#isOriginal(reply);
    this.#begun.clear();
    this.#blocked.clear();
    for (const call of reply.calls) this.#begin(call, reply.at, original);
    this.#stop = reply.calls.length === 0 && this.#needsProgress ? {} : undefined;
    if (!this.#stop || reply.cutShort || this.#branch.sentBack) return;
    const [candidate] = this.#branch.prompts.sinceEach.flatMap((since) =>
      this.#evaluator.judgeFinish(() => since),
    );
    if (!candidate) return;
    this.#branch.add({ kind: "sent-back" });
    if (!original) return;
    this.#record(candidate, { at: reply.at, summary: "The agent was about to settle" });
    this.#stop.hit = this.hits.at(-1);
  }

  /** After a stop, a queued message is a follow-up: a prompt of its own, and Pi had not been about to settle. */
  #queued(): void {
    if (!this.#stop) return;
    if (this.#stop.hit) this.hits.splice(this.hits.lastIndexOf(this.#stop.hit), 1);
    this.#stop = undefined;
    this.#branch.add({ kind: "follow-up" });
  }

  #result(result: EntryOf<"result">): void {
    const original = result.nested.length > 0 && this.#isOriginal(result);
    for (const call of result.nested) {
      this.#begin(call, result.at, original);
      this.#end(call);
    }
    this.#end(result);
  }

  #isOriginal({ id = "", at }: Entry): boolean {
    const key = `${id} ${at}`;
    const copied = this.#session.forked && this.#seen.has(key);
    this.#seen.add(key);
    return !copied;
  }

  #begin({ callId, tool, input }: RecordedCall, at: number, original: boolean): void {
    const call = { tool, input: input ?? {}, cwd: this.#session.cwd };
    if (original && !input) this.#withoutInput++;
    if (original) this.#judge(call, at, callId);
    this.#begun.set(callId, { tool, wrote: this.#needsWrites ? this.#evaluator.written(call) : [] });
  }

  #judge(call: Call, at: number, callId?: string): void {
    this.calls++;
    if (!this.#watchesCalls) return;
    const { candidates, unsure } = this.#evaluator.judge(call, () => ({
      ...this.#branch.prompts.latest,
      underWay: [...this.#begun.values()],
    }));
    if (unsure.length > 0) this.#unsure++;
    if (candidates[0])
      this.#record(candidates[0], { at, callId, tool: call.tool, summary: summarise(call.input) });
  }

  #end({ callId, tool, failed, ran }: Ending): void {
    const wrote = this.#begun.get(callId)?.wrote ?? [];
    this.#begun.delete(callId);
    if (!this.#needsProgress || !ran || this.#blocked.has(callId)) return;
    // A command that fails may have written its files first. An edit that fails has not.
    const wroteNothing = failed && (tool === "edit" || tool === "write");
    this.#branch.add({ kind: "call", tool, wrote: wroteNothing ? [] : wrote });
  }

  #record(
    { why, files, open }: Candidate,
    what: Pick<BacktestHit, "at" | "callId" | "tool" | "summary">,
  ): void {
    const { id: session, file } = this.#session;
    // Copied, because a text cut from a long command would keep all of that command alive.
    const found = structuredClone({ ...what, why, files: files.slice(0, MAX_FILES), open: open?.conditions });
    this.hits.push({ session, file, ...found });
  }
}
