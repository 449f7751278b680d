import { dirname } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Adjustment } from "../adjustment.ts";
import type { Answer, Hit, Saying } from "../hit.ts";
import type { Firing, Occasion } from "../ladder/firing.ts";
import type { Reply } from "../ladder/prompts.ts";
import { hookName } from "../layout.ts";
import { blocks, type Level } from "../levels.ts";
import type { HandlerRecord } from "../protocol.ts";
import type { StoredLevel } from "../rules/model.ts";
import { clip, messageOf, textOf } from "../text.ts";
import { summarise } from "../trace/describe.ts";
import { now } from "../trace/recorder.ts";
import type { Handler, Loaded } from "../trace/runner.ts";
import { Echoes } from "./echoes.ts";
import { HandlerRun } from "./handler-run.ts";
import { Hearing, levelOf, messageFrom } from "./hearing.ts";
import { Hook } from "./hook.ts";
import { inputRewrite, outline, resultRewrite } from "./rewrite.ts";
import { frameOf } from "./stack.ts";
import { verdictIn } from "./verdict.ts";
import type { Parts } from "../parts.ts";

const MAX_SAYINGS = 20;
const MAX_SAYING_LENGTH = 2000;

/** One handler of one hook. */
interface Site {
  hook: Hook;
  event: string;
  handler: number;
}

/** The fields of Pi's events that matter here. */
interface HookEvent {
  toolCallId?: string;
  toolName?: string;
  input?: Record<string, unknown>;
  content?: unknown;
  entries?: unknown[];
}

/** How a handler ended. */
type Ending = { returned: unknown } | { threw: unknown };

/** Runs other extensions' handlers: records what each does, and holds its rules at any level set from outside. */
export class HookWatcher {
  readonly hooks: Hook[] = [];
  readonly #parts: Parts;
  readonly #running = new Map<HandlerRun, Hook>();
  readonly #echoes = new Echoes();
  #storedLevels: readonly StoredLevel[] | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  watch(loaded: Loaded): (event: string, index: number, handler: Handler) => Handler {
    const hook = new Hook(loaded);
    this.hooks.push(hook);
    return (event, index, handler) => (payload, ctx) =>
      this.#run(
        { hook, event, handler: index },
        hook.refreshed(event, index) ?? handler,
        payload as HookEvent,
        ctx,
      );
  }

  /** The rules files are looked at once for each event, however many handlers it has. */
  onEvent(): void {
    this.#storedLevels = undefined;
  }

  /** All extensions send through one function, so the sender is told by which handler is running, and by the stack. */
  onMessage(content: unknown): boolean {
    const sender = frameOf(new Error())?.file ?? "";
    const running = [...this.#running];
    const [run] =
      running.findLast(([, hook]) => hook.file === sender) ??
      running.findLast(
        ([, hook]) =>
          sender.startsWith(dirname(hook.file)) && !this.hooks.some(({ file }) => file === sender),
      ) ??
      [];
    return run?.say("tell", textOf(content)) ?? true;
  }

  async #run(site: Site, handler: Handler, event: HookEvent, ctx: ExtensionContext): Promise<unknown> {
    const { policy, prompts, hits, recorder, terminal } = this.#parts;
    const { toolCallId: id, toolName: tool = "", input } = event;
    const occasion = {
      event: site.event,
      call: id !== undefined && input ? { id, tool, input, cwd: ctx.cwd } : undefined,
    };
    const hearing = new Hearing(this.#adjustmentsFor(site));
    let waiting: Hit | undefined;
    const run = new HandlerRun({
      event: site.event,
      hearing,
      prompts,
      headlessWaitMs: () => policy.latest.askMs,
      onAsk: () => {
        if (site.hook.text === undefined) return;
        waiting ??= hits.draft(firingOf(site, hearing.standing), occasion);
        hits.publish({ ...waiting, outcome: "waiting" });
      },
    });

    const before =
      site.event === "tool_call" ? outline(input) : (event.entries?.slice() ?? outline(event.content));
    const record: HandlerRecord = {
      kind: "handler",
      event: site.event,
      hook: site.hook.file,
      handler: site.handler,
      at: now(),
      ms: 0,
    };
    this.#running.set(run, site.hook);
    let ending: Ending;
    try {
      ending = { returned: await handler(event, run.context(ctx)) };
    } catch (error) {
      ending = { threw: error };
    }
    this.#running.delete(run);
    record.ms = now() - record.at;
    record.callId = id;

    try {
      ending = hearEnding(site, ending, before, hearing, record);
      if (site.event === "tool_call") record.rewrote = inputRewrite(before, event.input);
      if (site.event === "tool_result" && "returned" in ending) {
        record.rewrote = resultRewrite(
          before,
          (ending.returned as HookEvent | undefined)?.content ?? event.content,
        );
      }
      run.end();
      if (occasion.call && (hearing.standing.length > 0 || hearing.adjustments.length > 0)) {
        this.#echoes.settle(`${site.hook.file} ${site.handler} ${tool} ${summarise(input)}`, hearing);
      }
      if (hearing.standing.length > 0)
        this.#recordStanding(site, hearing.standing, occasion, run, record, waiting);
      if (hearing.taken.size > 0)
        ending = (await this.#applyAdjustments(site, hearing, occasion, record)) ?? ending;
      recorder.add(record);
    } catch (error) {
      terminal.warn(`${hookName(site.hook.file)} ran, but could not be followed: ${messageOf(error)}`);
      // In `tool_call` a throw blocks the call, which is right for a rule that may have been raised.
      if (hearing.taken.size > 0) throw error;
    }
    if ("threw" in ending) throw ending.threw;
    return ending.returned;
  }

  /** A stored level counts only in the rules file of its hook's own scope, so a project cannot weaken a personal hook. */
  #adjustmentsFor({ hook, event, handler }: Site): Adjustment[] {
    this.#storedLevels ??= this.#parts.policy.current().storedLevels;
    const stored = this.#storedLevels.filter(
      (level) => level.hook === hook.file && level.scope === hook.scope,
    );
    // A level that is stored on top of a source edit also decides what the handler as loaded says.
    const edited = hook.adjustments.map((adjustment) => {
      const above = adjustment.says && stored.find(({ rule, says }) => says && rule === adjustment.rule);
      return above ? { ...adjustment, level: above.level } : adjustment;
    });
    return [...stored, ...edited].filter(
      (adjustment) =>
        adjustment.event === event &&
        (adjustment.handler ?? handler) === handler &&
        (event === "tool_call" || !blocks(adjustment.level)),
    );
  }

  #recordStanding(
    site: Site,
    said: Saying[],
    occasion: Occasion,
    run: HandlerRun,
    record: HandlerRecord,
    waiting?: Hit,
  ): void {
    record.said = bounded(said);
    record.waitedMs = run.waitedMs || undefined;
    // Pi's own extensions hold no rules of the user's.
    if (site.hook.text === undefined && !record.blocked) return;
    const { hits } = this.#parts;
    const hit = hits.draft(firingOf(site, said), occasion);
    const answer = run.reply && answerOf(run.reply, record.blocked);
    hits.publish({ ...hit, id: waiting?.id ?? hit.id, outcome: record.blocked ? "blocked" : "ran", answer });
  }

  async #applyAdjustments(
    site: Site,
    hearing: Hearing,
    occasion: Occasion,
    record: HandlerRecord,
  ): Promise<Ending | undefined> {
    const firings = [...hearing.taken].map(([{ rule, level, says }, said]) =>
      firingOf(site, said, level, says && rule),
    );
    const { block, waitedMs = 0 } = await this.#parts.ladder.apply(firings, occasion, record.blocked);
    record.said = bounded([...hearing.standing, ...[...hearing.taken.values()].flat()]);
    record.ms += waitedMs;
    record.waitedMs = (record.waitedMs ?? 0) + waitedMs;
    if (!block || record.blocked) return undefined;
    record.blocked = true;
    return { returned: block };
  }
}

/** Hears what the handler returned or threw, and gives the ending that stands. */
function hearEnding(
  site: Site,
  ending: Ending,
  before: unknown,
  hearing: Hearing,
  record: HandlerRecord,
): Ending {
  if ("threw" in ending) {
    const [text, frame] = [clip(messageOf(ending.threw), MAX_SAYING_LENGTH), frameOf(ending.threw)];
    record.threw = { message: text, ...frame };
    if (site.event !== "tool_call") return ending;
    record.blocked = !hearing.hear({ voice: "block", text, ...frame });
    return record.blocked ? ending : { returned: undefined };
  }
  const verdict = verdictIn(site.event, ending.returned, before);
  if (!verdict) return ending;
  if (hearing.hear({ voice: verdict.voice, text: verdict.text })) return { returned: verdict.unsaid };
  if (verdict.voice === "block") record.blocked = true;
  return ending;
}

function firingOf(
  { hook, handler }: Site,
  said: Saying[],
  level: Level = levelOf(said),
  rule = hookName(hook.file),
): Firing {
  const origin = { file: hook.file, handler, said: bounded(said) };
  return { kind: "hook", rule, scope: hook.scope, level, message: messageFrom(said), hook: origin };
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
