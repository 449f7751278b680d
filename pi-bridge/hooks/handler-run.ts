import type { ExtensionContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import type { Adjustment } from "../adjustment.ts";
import { isGreeting } from "../events.ts";
import type { Answer, Hit, Saying } from "../hit.ts";
import type { Firing, Occasion } from "../ladder/firing.ts";
import type { Asker, Reply } from "../ladder/prompts.ts";
import { hookName } from "../layout.ts";
import type { Level } from "../levels.ts";
import type { Shared } from "../shared.ts";
import type { HandlerRecord, Question } from "../protocol.ts";
import { clip, messageOf } from "../text.ts";
import { summarise } from "../trace/describe.ts";
import type { Handler } from "../trace/runner.ts";
import { settleEchoes } from "./echoes.ts";
import { heardContext, type Ear } from "./heard-context.ts";
import { Hearing, levelOf, messageFrom } from "./hearing.ts";
import { inputRewrite, outline, resultRewrite } from "./rewrite.ts";
import { recordOf, type HookEvent, type Site } from "./site.ts";
import { deepStack, frameOf, labelled } from "./stack.ts";
import { verdictIn } from "./verdict.ts";

const MAX_SAYINGS = 20;
const MAX_SAYING_LENGTH = 2000;

let runs = 0;

type Ending = { returned: unknown } | { threw: unknown };

/** One run of a hook's handler: what it says is recorded, and held to any level set from outside. */
export class HandlerRun implements Ear {
  readonly site: Site;
  /** The name by which this run shows in a stack trace. */
  readonly #label = `hooklens-run-${++runs}-`;
  readonly #shared: Shared;
  readonly #event: HookEvent;
  readonly #occasion: Occasion;
  readonly #hearing: Hearing;
  readonly #record: HandlerRecord;
  /** Under a ceiling, a notice waits to see whether the block that it reports is waived. */
  readonly #heldNotices: (() => void)[] = [];
  /** The hit that was shown while its dialog was open, and how that dialog ended. */
  #asked: { hit: Hit; reply?: Reply } | undefined;
  readonly #running: ReadonlySet<HandlerRun>;
  #over = false;
  #hasWarned = false;

  constructor(
    shared: Shared,
    site: Site,
    event: HookEvent,
    adjustments: readonly Adjustment[],
    running: ReadonlySet<HandlerRun>,
  ) {
    const { toolCallId: id, toolName: tool = "", input } = event;
    this.site = site;
    this.#shared = shared;
    this.#event = event;
    this.#running = running;
    this.#hearing = new Hearing(adjustments);
    this.#occasion = {
      event: site.event,
      call: id !== undefined && input ? { id, tool, input, cwd: shared.ctx.cwd } : undefined,
    };
    this.#record = recordOf(site, event, shared.recorder.now());
  }

  async run(handler: Handler, ctx: ExtensionContext): Promise<unknown> {
    const { input, entries, content } = this.#event;
    const before = this.#holdsCall ? outline(input) : (entries?.slice() ?? outline(content));
    let ending: Ending;
    try {
      ending = { returned: await labelled(this.#label, () => handler(this.#event, heardContext(ctx, this))) };
    } catch (error) {
      ending = { threw: error };
    }
    this.#record.ms = this.#shared.recorder.now() - this.#record.at;

    try {
      ending = "threw" in ending ? this.#hearThrow(ending.threw) : this.#hearReturn(ending.returned, before);
      this.#close(ending, before);
      if (this.#hearing.taken.size > 0) ending = (await this.#applyAdjustments()) ?? ending;
      this.#shared.recorder.add(this.#record);
    } catch (error) {
      this.#shared.terminal.warn(
        `${hookName(this.site.hook.file)} ran, but could not be followed: ${messageOf(error)}`,
      );
      // In `tool_call` a throw blocks the call, which is right for a rule that may have been raised.
      if (this.#hearing.taken.size > 0) throw error;
    }
    if ("threw" in ending) throw ending.threw;
    return ending.returned;
  }

  get claimsUI(): boolean {
    return this.#hearing.adjustments.some(({ needsUI }) => needsUI);
  }

  hear(saying: Saying): Adjustment | undefined {
    if (this.#over) return this.#runOnStack()?.hear(saying);
    return this.#hearing.hear({ ...saying, ...frameOf(new Error()) });
  }

  notice(text: string, severity: string | undefined, show: () => void): void {
    const later = this.#over && this.#runOnStack();
    if (later) return later.notice(text, severity, show);
    if (this.#over || isGreeting(this.site.event, severity)) return show();
    const isWarning = severity === "warning" || severity === "error";
    this.#hasWarned ||= isWarning;
    if (this.hear({ voice: "notify", text })) return;
    const deliver = (): void => {
      show();
      this.#shared.terminal.relay(text, isWarning);
    };
    if (this.#hearing.ceiling) this.#heldNotices.push(deliver);
    else deliver();
  }

  waives(title: string): boolean {
    return this.#holdsCall && this.hear({ voice: "ask", text: title }) !== undefined;
  }

  /** Ending the run is a block by other means. */
  abort(abort: () => void): void {
    if (this.#holdsCall) {
      if (this.hear({ voice: "block", text: "" })) return;
      this.#record.blocked = true;
    }
    abort();
  }

  /** Only a call is worth holding a headless Pi for, and only a call's dialog ends with the run. */
  async ask(
    question: Question,
    terminal: Asker,
    options: ExtensionUIDialogOptions = {},
  ): Promise<string | undefined> {
    const { ctx, hits, prompts, policy } = this.#shared;
    if (!ctx.hasUI && !this.#holdsCall) return undefined;
    if (!this.#over) {
      this.#asked ??= { hit: hits.draft(this.#firing(this.#hearing.standing), this.#occasion) };
      hits.publish({ ...this.#asked.hit, outcome: "waiting" });
    }
    const started = performance.now();
    const reply = await prompts.ask({
      question,
      terminal: ctx.hasUI ? terminal : undefined,
      timeoutMs: options.timeout || (ctx.hasUI ? undefined : policy.latest.askMs),
      signals: [options.signal, this.#holdsCall ? ctx.signal : undefined],
    });
    if (this.#asked) this.#asked.reply = reply;
    if (!this.#over) this.#record.waitedMs = (this.#record.waitedMs ?? 0) + performance.now() - started;
    return "option" in reply ? reply.option : undefined;
  }

  get #holdsCall(): boolean {
    return this.site.event === "tool_call" && !this.#over;
  }

  /** A hook may keep its context. What it says through it later belongs to the run that is saying it, if any. */
  #runOnStack(): HandlerRun | undefined {
    const stack = deepStack();
    return [...this.#running].findLast((run) => stack.includes(run.#label));
  }

  /** A throw in `tool_call` blocks the call. */
  #hearThrow(error: unknown): Ending {
    const [text, frame] = [clip(messageOf(error), MAX_SAYING_LENGTH), frameOf(error)];
    this.#record.threw = { message: text, ...frame };
    if (!this.#holdsCall) return { threw: error };
    if (this.#hearing.hear({ voice: "block", text, ...frame })) return { returned: undefined };
    this.#record.blocked = true;
    return { threw: error };
  }

  #hearReturn(returned: unknown, before: unknown): Ending {
    const hasObjected = this.#hasWarned || this.#hearing.all.some(({ voice }) => voice === "ask");
    const verdict = verdictIn(this.site.event, returned, before, hasObjected);
    if (!verdict) return { returned };
    if (this.#hearing.hear({ voice: verdict.voice, text: verdict.text })) return { returned: verdict.unsaid };
    if (verdict.voice === "block") this.#record.blocked = true;
    return { returned };
  }

  /** Records all that stands as the handler did it. */
  #close(ending: Ending, before: unknown): void {
    const [record, hearing, { call }] = [this.#record, this.#hearing, this.#occasion];
    this.#over = true;
    if (record.event === "tool_call") record.rewrote = inputRewrite(before, this.#event.input);
    else if (record.event === "tool_result" && "returned" in ending) {
      record.rewrote = resultRewrite(
        before,
        (ending.returned as HookEvent | undefined)?.content ?? this.#event.content,
      );
    }
    if (hearing.standing.length === 0 && hearing.adjustments.length === 0) return;

    if (!hearing.withdrawNotices()) for (const show of this.#heldNotices) show();
    if (call) settleEchoes(`${record.hook} ${record.handler} ${call.tool} ${summarise(call.input)}`, hearing);
    if (hearing.all.length > 0) record.said = bounded(hearing.all);
    if (hearing.standing.length === 0) return;

    const hit = this.#shared.hits.draft(this.#firing(hearing.standing), this.#occasion);
    const { hit: { id } = hit, reply } = this.#asked ?? {};
    const outcome = record.blocked ? "blocked" : "ran";
    this.#shared.hits.publish({ ...hit, id, outcome, answer: reply && answerOf(reply, record.blocked) });
  }

  /** Does what each adjusted level says, in place of what the handler said. */
  async #applyAdjustments(): Promise<Ending | undefined> {
    const record = this.#record;
    const firings = [...this.#hearing.taken].map(([{ rule, level, says }, said]) =>
      this.#firing(said, level, says && rule),
    );
    const { block, waitedMs = 0 } = await this.#shared
      .ladder()
      .apply(firings, this.#occasion, record.blocked);
    record.ms += waitedMs;
    record.waitedMs = (record.waitedMs ?? 0) + waitedMs;
    if (!block || record.blocked) return undefined;
    record.blocked = true;
    return { returned: block };
  }

  #firing(said: Saying[], level: Level = levelOf(said), rule = hookName(this.site.hook.file)): Firing {
    const { hook, handler } = this.site;
    const origin = { file: hook.file, handler, said: bounded(said) };
    return { kind: "hook", rule, scope: hook.scope, level, message: messageFrom(said), hook: origin };
  }
}

/** The last sayings are kept, since the verdict comes last. */
function bounded(said: Saying[]): Saying[] {
  return said
    .slice(-MAX_SAYINGS)
    .map((saying) => ({ ...saying, text: clip(saying.text, MAX_SAYING_LENGTH) }));
}

function answerOf(reply: Reply, blocked: boolean | undefined): Answer {
  if ("unanswered" in reply) return { choice: reply.unanswered };
  return { choice: blocked ? "denied" : "once", by: reply.by, user: reply.user };
}
