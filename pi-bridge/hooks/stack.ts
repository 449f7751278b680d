import { fileURLToPath } from "node:url";

export interface Frame {
  file: string;
  /** From 1. */
  line: number;
}

/** The innermost frame of `error` that is in somebody's source file, and not in the bridge or in Pi. */
export function frameOf(error: unknown): Frame | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  for (const [, place = "", line] of stack.matchAll(
    /^\s+at (?:async )?(?:.*? \()?((?:file:|\/|[a-z]:).*):(\d+):\d+\)?$/gim,
  )) {
    if (/[\\/](bridge\.cjs$|pi-coding-agent[\\/]dist[\\/])/.test(place)) continue;
    return { file: place.startsWith("file:") ? fileURLToPath(place) : place, line: Number(line) };
  }
  return undefined;
}
