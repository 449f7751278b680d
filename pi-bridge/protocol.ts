/** What a bridge and its clients, the editor and the CLI, say to each other. */
import type { Adjustment } from "./adjustment.ts";
import type { Hit, Saying } from "./hit.ts";
import type { Scope } from "./layout.ts";

export const PROTOCOL = 1;

/** A `*.json` file in the pairing folder. Its fields stay the same in every protocol version. */
export interface Descriptor {
  protocol: number;
  /** The bridge's version and entry file, from which a client that cannot speak to it offers the upgrade. */
  version: string;
  bridge: string;
  socket: string;
  token: string;
  /** The real path of the session's working directory. */
  cwd: string;
}

/** What a client can ask of a bridge. `hello` comes first. */
export interface BridgeRequests {
  hello(greeting: Greeting): Snapshot;
  /** The text of a hook's entry file as the session loaded it. */
  loadedSource(params: { hook: string }): string | null;
  /** Puts a source edit in force without a reload. */
  applyEdit(edit: LiveEdit): SessionState;
  /** Reads the rules files again, and announces what changed. */
  readRules(params: Record<string, never>): SessionState;
  /** Reloads Pi as soon as it is idle. */
  reload(params: Record<string, never>): null;
  loadout(params: Record<string, never>): Loadout;
}

/** What a bridge can ask of a client. A question is cancelled when it is answered elsewhere or runs out of time. */
export interface ClientRequests {
  /** The chosen option; `null` leaves the question to others. */
  ask(question: Question): string | null;
}

/** What a bridge tells the clients that follow it. */
export interface Notifications {
  update(update: Update): void;
}

export interface Greeting {
  token: string;
  protocol: number;
  /**
   * An `editor` follows the session and answers questions, a `watcher` only follows it, and a `visitor` gets the
   * session so far and no updates.
   */
  role: "editor" | "watcher" | "visitor";
  /** Asks for the state alone, without the records and hits. */
  brief?: boolean;
}

export interface Update {
  state?: SessionState;
  records: TraceRecord[];
  /** A hit with a known id replaces the earlier one. */
  hits: Hit[];
}

/**
 * The session so far: the newest of its records, and all of its hits. For a client that follows the session, the hits
 * past the first few hundred come as updates.
 */
export interface Snapshot extends Update {
  state: SessionState;
  /** How many older records the bridge no longer holds. */
  dropped: number;
}

export interface SessionState {
  /** Pi's session id, which a reload keeps. */
  id: string;
  name?: string | undefined;
  /** The session file, unless Pi runs with `--no-session`. */
  file?: string | undefined;
  cwd: string;
  root: string;
  mode: string;
  /** Whether Pi trusts the project, and so whether the project's rules are in force. */
  trusted: boolean;
  /** False where Pi's internals have changed: hooks then run unseen, and stored levels do not apply. */
  tracing: boolean;
  reloadQueued: boolean;
  /** When the hooks were loaded. A file changed since then waits for a reload. */
  loadedAt: number;
  hooks: LoadedHook[];
  /** What is wrong with the rules files, as this session last read them. */
  problems: Problem[];
}

export interface LoadedHook {
  /** The real path of the extension's entry file. */
  file: string;
  scope: Scope;
  events: string[];
  /** The `fingerprint` of the entry file's text that is in force, as loaded or through `applyEdit`. */
  print: number;
  /** The rules whose level in that text still waits for a reload. */
  pending: string[];
  /** Node keeps the hook's code until Pi restarts, so neither a reload nor a `refresh` can replace it. */
  outlastsReload?: boolean;
}

/** Brings a loaded hook into line with its edited source. It replaces any earlier edit of the same hook. */
export interface LiveEdit {
  hook: string;
  /** The `fingerprint` of the edited text. */
  print: number;
  /** Levels to hold around the handlers as they were loaded. */
  adjustments: Adjustment[];
  /**
   * Handlers to take from a fresh load of the edited file. It is for edits that cannot be applied from outside, and
   * only for handlers that keep no state and do not call `pi.exec`, which a fresh load would run in another folder.
   */
  refresh: { event: string; handler: number }[];
  pending: string[];
}

export interface Problem {
  file: string;
  /** From 1. */
  line: number;
  message: string;
}

export interface Question {
  title: string;
  detail?: string | undefined;
  options: string[];
}

/** The characters that each active tool and system-prompt section adds to every request. */
export interface Loadout {
  tools: Record<string, number>;
  sections: Record<string, number>;
}

export type TraceRecord = EventRecord | HandlerRecord;

/** Pi emitted an event. Streaming events come in batches, each with its `count`. */
export interface EventRecord {
  kind: "event";
  event: string;
  /** Milliseconds since the epoch, with a fraction. */
  at: number;
  count?: number;
  /** One short line: the prompt, the path or command, the reason. For `message_*` events, the message's role. */
  detail?: string;
  callId?: string;
  parentCallId?: string;
  tool?: string;
  /** On `tool_execution_start`: the call's input, with long texts cut short. */
  input?: Record<string, unknown>;
  /** On `tool_execution_end`: how long the tool ran, unless it never did. */
  ms?: number;
  failed?: boolean;
  /** On a `message_end`, a compaction or a branch summary that used a model. */
  usage?: Usage;
}

export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  cost: number;
}

/** A handler finished. It belongs to the latest event record with the same `event` and `callId`. */
export interface HandlerRecord {
  kind: "handler";
  event: string;
  callId?: string;
  /** The real path of the extension's entry file, a name such as `builtin:mcp`, or `DECLARED_RULES`. */
  hook: string;
  handler: number;
  /** When it started. */
  at: number;
  ms: number;
  /** The part of `ms` that it spent waiting for a person. */
  waitedMs?: number;
  count?: number;
  said?: Saying[];
  /** Whether it stopped the call or the event, once any adjustment was applied. */
  blocked?: boolean;
  rewrote?: { what: "input" | "result"; before: string; after: string };
  threw?: { message: string; file?: string; line?: number };
  /** What the declared rules could not understand of a command. */
  unsure?: string[];
}

/** The `hook` of the handler records that stand for the declared rules. */
export const DECLARED_RULES = "hooklens:rules";
