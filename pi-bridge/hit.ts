import type { Scope } from "./layout.ts";
import type { Level } from "./levels.ts";

/** The `customType` of a hit in Pi's session file. Of two entries with one id, the later stands. */
export const HIT_ENTRY = "hooklens.hit";
export const HIT_FORMAT = 1;

/** One time that a rule fired. It is stored in session files, so a change to it needs a new `format`. */
export interface Hit {
  format: typeof HIT_FORMAT;
  id: string;
  /** Milliseconds since the epoch. */
  at: number;
  kind: "declared" | "hook" | "automation";
  /** For a hand-written hook, the hook's name: telling its rules apart takes its source. */
  rule: string;
  scope: Scope;
  level: Level;
  message: string;
  /** Which condition matched which path or words, or what an automation did. */
  why?: string;
  event: string;
  /** What became of the call. A `waiting` hit is sent again, under the same id, once it is answered. */
  outcome: "ran" | "waiting" | "blocked";
  answer?: Answer;
  call?: HitCall;
  places: Place[];
  hook?: HookOrigin;
}

export interface HitCall {
  id: string;
  tool: string;
  /** The path or command, cut to one short line. */
  summary: string;
  /** Equal for equal calls, which is how a retry is known. */
  print: number;
}

/** How a soft block ended. */
export interface Answer {
  choice: "once" | "session" | "denied" | "timed-out" | "nobody" | "aborted";
  by?: "terminal" | "editor" | "agent";
  /** The account name of the person who answered. */
  user?: string;
}

/** A file that a hit concerns. With no spans, it concerns the file as a whole. */
export interface Place {
  file: string;
  spans: Span[];
}

/** A run of changed lines, as it stands before the call and after it. */
export interface Span {
  before: Anchor;
  after: Anchor;
}

/** Lines that can be found again after they move, without their text being stored. */
export interface Anchor {
  /** The first line, from 0. An empty run is anchored to the line that follows it. */
  line: number;
  count: number;
  /** The `linePrint` of the first line. */
  print: number;
}

/** The ways in which a hook speaks: to the human, in a dialog, to the model, or with a verdict. */
export const VOICES = ["notify", "tell", "ask", "block"] as const;
export type Voice = (typeof VOICES)[number];

export const LEVEL_OF_VOICE: Readonly<Record<Voice, Level>> = {
  notify: "notify",
  tell: "append-context",
  ask: "soft-block",
  block: "hard-block",
};

/** Something that a handler said. A returned verdict has no stack, and so no file or line. */
export interface Saying {
  voice: Voice;
  text: string;
  /** The title of a `confirm`, whose message is the `text`. */
  title?: string;
  file?: string;
  /** From 1. */
  line?: number;
}

/** One run of a handler makes one hit, at the level of its strictest saying. */
export interface HookOrigin {
  /** The real path of the extension's entry file. */
  file: string;
  /** Which of the extension's handlers for this event, from 0 in the order registered. */
  handler: number;
  /** All that it said in this run, in order. These may belong to several rules. */
  said: Saying[];
}

/** A 32-bit FNV-1a hash. */
export function fingerprint(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

/** Blind to indentation, line ends and a byte order mark, so that reformatting keeps an anchor. */
export function linePrint(line: string): number {
  return fingerprint(line.trim());
}

/** The hit in a session entry, if the entry holds one in a format that this release knows. */
export function hitIn(entry: { type?: unknown; customType?: unknown; data?: unknown }): Hit | undefined {
  if (entry.type !== "custom" || entry.customType !== HIT_ENTRY) return undefined;
  const hit = entry.data as Partial<Hit> | null | undefined;
  return hit?.format === HIT_FORMAT && Array.isArray(hit.places) ? (hit as Hit) : undefined;
}
