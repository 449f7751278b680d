/** Which text Pi is running for each hook. It is not always the text on disk. */
import { readFileSync, statSync } from "node:fs";
import type { LiveEdit } from "../protocol.ts";
import type { FreshLoad } from "../trace/runner.ts";
import { isKeptByNode } from "./kept.ts";

export interface Source {
  /** Empty where it cannot be known. */
  text: string;
  edit?: LiveEdit | undefined;
  fresh?: FreshLoad | undefined;
}

/**
 * Pi keeps the modules it has loaded across /new, /resume and /fork, and drops them at /reload. It does the same with
 * this module, so what is kept here lasts exactly as long as the code it describes.
 */
const sources = new Map<string, Source>();
let loadedAt = Date.now();

/** The sources from before the last reload, for the hooks that outlast one. Every version of the bridge shares it. */
const EARLIER = Symbol.for("hooklens.sources");
const shared = globalThis as { [EARLIER]?: Map<string, Source> };
let isFirstInProcess = shared[EARLIER] === undefined;

export function sourceOf(file: string): Source {
  const known = sources.get(file);
  if (known) return known;
  const text = readFileSync(file, "utf8");
  const earlier = (shared[EARLIER] ??= new Map()).get(file);
  const source = earlier && earlier.text !== text && isKeptByNode(file) ? earlier : { text };
  shared[EARLIER].set(file, source);
  sources.set(file, source);
  return source;
}

/** A bridge that is installed under a running Pi meets hooks that were loaded at some time since Pi started. */
export function onSessionStart(reason: string): void {
  const isLate = isFirstInProcess && reason !== "startup";
  isFirstInProcess = false;
  shared[EARLIER] ??= new Map();
  if (!isLate) return;
  if (reason !== "reload") loadedAt = performance.timeOrigin;
  for (const [file, source] of sources) {
    const hasChanged = (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) > performance.timeOrigin;
    if (hasChanged && (reason !== "reload" || isKeptByNode(file))) source.text = "";
  }
}

/** A hook's file that has changed since then may not be what Pi runs. */
export function timeOfLoad(): number {
  return loadedAt;
}
