/**
 * Checks on what another process wrote, only as deep as a fault could do harm beyond its own session. They are
 * plain predicates because a snapshot holds tens of thousands of values, and a schema library copies each one.
 */
import type { Hit } from "../../pi-bridge/hit.ts";
import { LEVELS } from "../../pi-bridge/levels.ts";
import type { Descriptor, Snapshot, Update } from "../../pi-bridge/protocol.ts";

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === "string";
const number: Check = (value) => typeof value === "number";

function oneOf(...allowed: unknown[]): Check {
  return (value) => allowed.includes(value);
}

function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

function having<T>(fields: Record<string, Check>): (value: unknown) => value is T {
  const checks = Object.entries(fields);
  return (value): value is T =>
    typeof value === "object" &&
    value !== null &&
    checks.every(([key, check]) => check(Reflect.get(value, key)));
}

export const isDescriptor = having<Descriptor>({
  protocol: number,
  version: text,
  bridge: text,
  // Given an empty path, `net.connect` would try TCP.
  socket: (value) => text(value) && value !== "",
  token: text,
  cwd: text,
});

const anchor = having({ line: number, count: number });

export const isHit = having<Hit>({
  id: text,
  at: number,
  rule: text,
  level: oneOf(...LEVELS),
  message: text,
  event: text,
  call: optional(having({ id: text, tool: text, summary: text })),
  places: listOf(having({ file: text, spans: listOf(having({ before: anchor, after: anchor })) })),
  hook: optional(having({ file: text, said: listOf(having({ voice: text, text })) })),
});

const event = having({ kind: oneOf("event"), event: text, at: number });
const handler = having({ kind: oneOf("handler"), event: text, at: number, hook: text, ms: number });

const state = having({
  id: text,
  cwd: text,
  root: text,
  hooks: listOf(having({ file: text, events: listOf(text), pending: listOf(text) })),
  problems: listOf(having({ file: text, line: number, message: text })),
});

const news = { records: listOf((value) => event(value) || handler(value)), hits: listOf(isHit) };

export const isUpdate = having<Update>({ ...news, state: optional(state) });
export const isSnapshot = having<Snapshot>({ ...news, state, dropped: number });
