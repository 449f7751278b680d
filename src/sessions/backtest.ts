import { stat } from "node:fs/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Layout } from "../../pi-bridge/layout.ts";
import type { DeclaredRule } from "../../pi-bridge/rules/model.ts";
import { EntryReader, readHeader } from "./entry-reader.ts";
import { Rehearsal, type BacktestHit, type PastSession } from "./rehearsal.ts";
import { sessionFilesIn, sessionFolders } from "./session-files.ts";
import { Workspace } from "./workspace.ts";

/** The longest that a backtest holds the event loop, give or take one call. */
const SLICE_MS = 8;
const PROGRESS_MS = 100;

export interface Backtest {
  /** How many recorded calls the rule was tried on. */
  calls: number;
  sessions: number;
  /** Newest first. */
  hits: BacktestHit[];
  /** What could not be replayed and what was done in its place, a sentence each. */
  notReplayed: string[];
}

interface BacktestOptions {
  /** Aborting it rejects the backtest with the signal's reason. */
  signal?: AbortSignal;
  /** `done` goes from 0 to 1. */
  onProgress?: (progress: { done: number; calls: number; hits: number }) => void;
}

interface SessionFile extends PastSession {
  forked: boolean;
  bytes: number;
  startedAt: number;
}

/** What a declared rule, at any level, would have caught in the project's past sessions. It runs no command. */
export async function backtest(
  layout: Layout,
  rule: DeclaredRule,
  { signal, onProgress }: BacktestOptions = {},
): Promise<Backtest> {
  const unreadable: string[] = [];
  const sessions = await pastSessions(layout, unreadable, signal);
  const rehearsal = new Rehearsal(layout, rule);
  const totalBytes = sessions.reduce((sum, { bytes }) => sum + bytes, 0);
  const report = (done: number): void =>
    onProgress?.({ done, calls: rehearsal.calls, hits: rehearsal.hits.length });
  const [sliceIsUp, reportIsDue] = [every(SLICE_MS), every(PROGRESS_MS)];

  for (const { file } of sessions.filter(({ forked }) => forked))
    for await (const entry of orElse(new EntryReader(file).read(rehearsal.words), () => undefined)) {
      signal?.throwIfAborted();
      rehearsal.copies.note(entry);
    }

  let doneBytes = 0;
  for (const session of sessions) {
    const reader = new EntryReader(session.file);
    rehearsal.open(session);
    for await (const entry of orElse(reader.read(rehearsal.words), () => unreadable.push(session.file))) {
      signal?.throwIfAborted();
      rehearsal.take(entry);
      if (reportIsDue()) report(Math.min(1, (doneBytes + reader.offset) / totalBytes));
      if (sliceIsUp()) await nextTurn();
    }
    doneBytes += session.bytes;
  }
  report(1);
  return {
    calls: rehearsal.calls,
    sessions: sessions.length,
    hits: rehearsal.hits.reverse().sort((a, b) => b.at - a.at),
    notReplayed: [...rehearsal.notReplayed(), ...unreadable.map((file) => `${file} could not be read.`)],
  };
}

/** The project's sessions, each before any fork of it. */
async function pastSessions(
  layout: Layout,
  unreadable: string[],
  signal?: AbortSignal,
): Promise<SessionFile[]> {
  const workspace = new Workspace([layout.root]);
  const sessions = new Map<string, SessionFile>();
  for (const file of await sessionFilesIn(await sessionFolders(layout.agentDir, workspace))) {
    signal?.throwIfAborted();
    try {
      const header = await readHeader(file);
      if (!header || !workspace.holds(header.cwd)) continue;
      const { sessionId: id, cwd, forked, at: startedAt } = header;
      // One folder can be found under two names.
      const { size: bytes, dev, ino } = await stat(file);
      sessions.set(`${id} ${dev} ${ino}`, { id, file, cwd, forked, startedAt, bytes });
    } catch {
      unreadable.push(file);
    }
  }
  return [...sessions.values()].sort(
    (a, b) => Number(a.forked) - Number(b.forked) || a.startedAt - b.startedAt,
  );
}

/** Catches the errors of reading alone, and not those of the loop that reads. */
async function* orElse<T>(items: AsyncIterable<T>, onError: () => void): AsyncGenerator<T> {
  try {
    yield* items;
  } catch {
    onError();
  }
}

/** Gives a test that is true once in each period. */
function every(ms: number): () => boolean {
  let last = performance.now();
  return () => {
    const now = performance.now();
    if (now - last < ms) return false;
    last = now;
    return true;
  };
}
