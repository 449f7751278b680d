/** Checks on what another process wrote: only as deep as a fault could do harm beyond its own session. */
import * as v from "valibot";
import type { Hit } from "../../pi-bridge/hit.ts";
import { LEVELS } from "../../pi-bridge/levels.ts";
import type { Descriptor, Snapshot, Update } from "../../pi-bridge/protocol.ts";

const text = v.string();
const number = v.number();

const descriptor = v.object({
  protocol: number,
  version: text,
  bridge: text,
  socket: v.pipe(text, v.nonEmpty()),
  token: text,
  cwd: text,
});

const hit = v.object({
  id: text,
  at: number,
  rule: text,
  level: v.picklist(LEVELS),
  message: text,
  event: text,
  call: v.optional(v.object({ id: text, tool: text, summary: text })),
  places: v.array(v.object({ file: text, spans: v.array(v.unknown()) })),
  hook: v.optional(v.object({ file: text, said: v.array(v.object({ voice: text, text })) })),
});

const record = v.variant("kind", [
  v.object({ kind: v.literal("event"), event: text, at: number }),
  v.object({ kind: v.literal("handler"), event: text, at: number, hook: text, ms: number }),
]);

const state = v.object({
  id: text,
  cwd: text,
  root: text,
  hooks: v.array(v.object({ file: text, events: v.array(text), pending: v.array(text) })),
  problems: v.array(v.object({ file: text, line: number, message: text })),
});

const update = v.object({ state: v.optional(state), records: v.array(record), hits: v.array(hit) });
const snapshot = v.object({ ...update.entries, state, dropped: number });

export const isDescriptor = (value: unknown): value is Descriptor => v.is(descriptor, value);
export const isHit = (value: unknown): value is Hit => v.is(hit, value);
export const isUpdate = (value: unknown): value is Update => v.is(update, value);
export const isSnapshot = (value: unknown): value is Snapshot => v.is(snapshot, value);
