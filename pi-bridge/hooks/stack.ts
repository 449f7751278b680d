import { fileURLToPath } from "node:url";

export interface Frame {
  file: string;
  /** From 1. */
  line: number;
}

const PATH = String.raw`((?:file:|/|[a-z]:|\\).*)`;
/** `at path:line:column`, or `at name (path:line:column)`. */
const FRAME = new RegExp(String.raw`^\s+at (?:async )?(?:${PATH}|.*? \(${PATH}):(\d+):\d+\)?$`, "gim");

/** The innermost frame of `error` that is in somebody's source file, and not in the bridge or in Pi. */
export function frameOf(error: unknown): Frame | undefined {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  for (const [, bare, bracketed, line] of stack.matchAll(FRAME)) {
    const place = bare ?? bracketed ?? "";
    if (/[\\/](bridge\.cjs$|pi-coding-agent[\\/]dist[\\/])/.test(place)) continue;
    return { file: place.startsWith("file:") ? fileURLToPath(place) : place, line: Number(line) };
  }
  return undefined;
}

/** Runs `work` under a frame of this name, which V8 keeps in its stack traces across `await`, but not in a timer's. */
export function labelled(name: string, work: () => unknown): Promise<unknown> {
  return Object.defineProperty(async () => await work(), "name", { value: name })();
}

/** The present stack, beyond V8's usual ten frames. */
export function deepStack(): string {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 100;
  const { stack = "" } = new Error();
  Error.stackTraceLimit = stackTraceLimit;
  return stack;
}
