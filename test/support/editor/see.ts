import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 30_000;

/** Repeats a check until it passes, and fails with its last error. */
export async function retry<T>(check: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

/** Waits until the screen shows exactly these lines, or has one that matches. */
export function see(read: () => Promise<string[]>, expected: (string | RegExp)[] | RegExp): Promise<void> {
  return retry(async () => {
    const lines = await read();
    if (expected instanceof RegExp) return assert.match(lines.join("\n"), new RegExp(expected, "m"));
    const matched = expected.map((line, index) =>
      line instanceof RegExp && line.test(lines[index] ?? "") ? lines[index] : line,
    );
    assert.deepEqual(lines, matched);
  });
}

export function seeNo(read: () => Promise<string[]>, unwanted: RegExp): Promise<void> {
  return retry(async () => assert.doesNotMatch((await read()).join("\n"), new RegExp(unwanted, "m")));
}

/** Text as a person reads it, without the characters that only shape it. */
export function readable(text: string): string {
  return text.replaceAll("\u2060", "").replace(/\s+/g, " ").trim();
}
