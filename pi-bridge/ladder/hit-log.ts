import { normalize } from "node:path";
import { HIT_FORMAT, type Hit, type HitCall, type Place } from "../hit.ts";
import type { Call } from "../rules/call.ts";
import { clip } from "../text.ts";
import { callPrint, summarise } from "../trace/describe.ts";
import type { Firing, Occasion } from "./firing.ts";
import { spansBetween, spansOf, textAt } from "./places.ts";

const MAX_PLACES = 10;
const MAX_MESSAGE = 2000;

export interface HitSinks {
  /** The files that a call names. */
  filesOf(call: Call): string[];
  /** Writes a hit to the session file. */
  store(hit: Hit): void;
  send(hit: Hit): void;
}

/** The hits on a call that has yet to end. */
interface OpenCall {
  hits: Map<string, Hit>;
  /** The text before the call of each file whose changed lines cannot be told until it has run. */
  unplaced: Map<string, string>;
}

/** Makes hits, and keeps them true as their call goes on. */
export class HitLog {
  readonly #sinks: HitSinks;
  readonly #open = new Map<string, OpenCall>();
  readonly #waiting = new Map<string, Hit>();
  readonly #adopted = new Set<string>();
  #prefix: string | undefined;
  #drafted = 0;
  /** How many hits have been published since the session started or reloaded. */
  count = 0;

  constructor(sinks: HitSinks) {
    this.#sinks = sinks;
  }

  /** The hits whose question is still open. They are stored once it is answered. */
  get waiting(): Iterable<Hit> {
    return this.#waiting.values();
  }

  /** A hit that is yet to be published. It reads the files, so it is made before the tool changes them. */
  draft(firing: Firing, { event, call }: Occasion): Hit {
    const { kind, rule, scope, level, message, why, hook } = firing;
    const files = (firing.files?.length ? firing.files : call ? this.#sinks.filesOf(call) : []).slice(
      0,
      MAX_PLACES,
    );
    this.#prefix ??= crypto.randomUUID().slice(-12);
    return {
      format: HIT_FORMAT,
      id: `${this.#prefix}-${this.#drafted++}`,
      at: Date.now(),
      kind,
      rule,
      scope,
      level,
      message: clip(message, MAX_MESSAGE),
      why: why && clip(why, MAX_MESSAGE),
      event,
      outcome: "ran",
      call: call && {
        id: call.id,
        tool: call.tool,
        summary: summarise(call.input),
        print: callPrint(call.tool, call.input),
      },
      places: files
        .map(normalize)
        .map((file) => ({ file, spans: call ? spansOf(call, file, event !== "tool_call") : [] })),
      hook,
    };
  }

  record(firing: Firing, occasion: Occasion): void {
    this.publish(this.draft(firing, occasion));
  }

  publish(hit: Hit): void {
    if (hit.outcome === "waiting") {
      this.#waiting.set(hit.id, hit);
      return this.#sinks.send(hit);
    }
    this.#waiting.delete(hit.id);
    this.count++;
    this.#emit(hit);
    if (!hit.call || hit.event !== "tool_call") return;
    if (hit.outcome === "ran") return this.#follow(hit, hit.call);
    // A warning came first, and a later handler has now refused the call.
    for (const earlier of this.#open.get(hit.call.id)?.hits.values() ?? [])
      this.#emit({ ...earlier, outcome: "blocked" });
    this.#open.delete(hit.call.id);
  }

  /** Shows and keeps a subagent's hit, whose own session may last only for its task. */
  adopt(hit: Hit): void {
    if (hit.outcome === "waiting") return this.#sinks.send(hit);
    if (!this.#adopted.has(hit.id)) this.count++;
    this.#adopted.add(hit.id);
    this.#emit(hit);
  }

  /** Places the hits of a call whose changes could only be seen once it had run, as a shell command's. */
  onCallEnd(callId: string): void {
    const open = this.#open.get(callId);
    if (!open) return;
    this.#open.delete(callId);
    const placed = new Map<string, Place>();
    for (const [file, before] of open.unplaced) {
      const after = textAt(file);
      if (after && after !== before) placed.set(file, { file, spans: spansBetween(before, after) });
    }
    for (const hit of open.hits.values()) {
      if (!hit.places.some(({ file }) => placed.has(file))) continue;
      this.#emit({ ...hit, places: hit.places.map((place) => placed.get(place.file) ?? place) });
    }
  }

  #emit(hit: Hit): void {
    this.#sinks.send(hit);
    this.#sinks.store(hit);
  }

  #follow(hit: Hit, { id, tool }: HitCall): void {
    const open: OpenCall = this.#open.get(id) ?? { hits: new Map(), unplaced: new Map() };
    this.#open.set(id, open);
    open.hits.set(hit.id, hit);
    if (/^(read|grep|find|ls)$/.test(tool)) return;
    for (const { file, spans } of hit.places) {
      const text = spans.length > 0 || open.unplaced.has(file) ? undefined : textAt(file);
      if (text !== undefined) open.unplaced.set(file, text);
    }
  }
}
