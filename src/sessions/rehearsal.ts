import type { Layout } from "../../pi-bridge/layout.ts";
import { remembered } from "../../pi-bridge/maps.ts";
import type { Call } from "../../pi-bridge/rules/call.ts";
import type { Candidate, Evaluator, Judgement } from "../../pi-bridge/rules/evaluator.ts";
import { alternatives, type DeclaredRule } from "../../pi-bridge/rules/model.ts";
import type { CallUnderWay, Written } from "../../pi-bridge/rules/progress.ts";
import type { Condition } from "../../pi-bridge/rules/schema.ts";
import { readRulebook } from "../../pi-bridge/rules/rulebook.ts";
import { plural } from "../../pi-bridge/text.ts";
import { summarise } from "../../pi-bridge/trace/describe.ts";
import { BranchProgress } from "./branch-progress.ts";
import { Copies } from "./copies.ts";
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
}

/** What has been worked out about a call that does not depend on when it was made. */
interface Findings {
  judgement?: Judgement;
  wrote?: Written[];
}

const MAX_FILES = 5;
const MAX_KNOWN_CALLS = 10_000;
const MAX_KEY_LENGTH = 500;

/** Tries one rule on the entries of past sessions, as the bridge would have at the time. */
export class Rehearsal {
  readonly hits: BacktestHit[] = [];
  readonly copies = new Copies();
  calls = 0;

  readonly #rule: DeclaredRule;
  readonly #evaluator: Evaluator;
  readonly #needsProgress: boolean;
  readonly #needsWrites: boolean;
  readonly #readsText: boolean;
  /** False for a rule that only a finish can set off. */
  readonly #watchesCalls: boolean;
  readonly #findings = new Map<string, Findings>();
  #unsure = 0;
  #withoutInput = 0;

  #session: PastSession = { id: "", file: "", cwd: "" };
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
    this.#readsText = this.#uses("contains");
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
    else if (entry.kind === "shell" && this.#rule.includeUser && this.copies.isOriginal(entry))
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

  #uses(key: keyof Condition): boolean {
    const { when, unless } = this.#rule;
    return [...alternatives(when), ...alternatives(unless)].some((condition) => key in condition);
  }

  #reply(reply: EntryOf<"reply">): void {
    const original = this.copies.isOriginal(reply);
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
    const original = result.nested.length > 0 && this.copies.isOriginal(result);
    for (const call of result.nested) {
      this.#begin(call, result.at, original);
      this.#end(call);
    }
    this.#end(result);
  }

  #begin({ callId, tool, input }: RecordedCall, at: number, original: boolean): void {
    const call = { tool, input: input ?? {}, cwd: this.#session.cwd };
    if (original && !input) this.#withoutInput++;
    const findings = this.#findingsOn(call);
    if (original) this.#judge(call, at, callId, findings);
    this.#begun.set(callId, {
      tool,
      wrote: this.#needsWrites ? (findings.wrote ??= this.#evaluator.written(call)) : [],
    });
  }

  /** Agents repeat their commands and come back to their files, and a backtest takes the disk to stand still. */
  #findingsOn(call: Call): Findings {
    const { tool, input, cwd } = call;
    const isAboutPath =
      !this.#readsText &&
      /^(write path,content|edit path,edits)$/.test(`${tool} ${Object.keys(input).join()}`);
    const key = JSON.stringify([cwd, tool, isAboutPath ? input["path"] : input]);
    if (key.length > MAX_KEY_LENGTH) return {};
    if (this.#findings.size > MAX_KNOWN_CALLS) this.#findings.clear();
    return remembered(this.#findings, key, (): Findings => ({}));
  }

  #judge(call: Call, at: number, callId?: string, findings: Findings = {}): void {
    this.calls++;
    if (!this.#watchesCalls) return;
    let looksBack = false;
    const judgement =
      findings.judgement ??
      this.#evaluator.judge(call, () => {
        looksBack = true;
        return { ...this.#branch.prompts.latest, underWay: [...this.#begun.values()] };
      });
    const [candidate] = judgement.candidates;
    if (judgement.unsure.length > 0) this.#unsure++;
    if (candidate) this.#record(candidate, { at, callId, tool: call.tool, summary: summarise(call.input) });
    else if (!looksBack) findings.judgement = judgement;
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
