/** Records, hits, session files and a stand-in bridge, for driving the client side with generated data. */
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { HIT_ENTRY, type Hit } from "../../../pi-bridge/hit.ts";
import { pairingDir, type Layout } from "../../../pi-bridge/layout.ts";
import { openChannel } from "../../../pi-bridge/link/channel.ts";
import { PROTOCOL, type TraceRecord } from "../../../pi-bridge/protocol.ts";
import type { LifecycleNode } from "../../../src/sessions/nodes.ts";
import type { Sessions } from "../../../src/sessions/sessions.ts";
import { tempDir } from "../../support/project.ts";

let clock = Date.now() - 86_400_000;
/** A time later than all those given before. */
export const tick = (ms = 2) => (clock += ms);

export const event = (name: string, fields = {}): TraceRecord => ({
  kind: "event",
  event: name,
  at: tick(),
  ...fields,
});

export const handler = (name: string, hook: string, fields = {}): TraceRecord => ({
  kind: "handler",
  event: name,
  hook,
  handler: 0,
  at: tick(),
  ms: 1,
  ...fields,
});

export const start = (callId: string, tool: string, detail: string, fields = {}) =>
  event("tool_execution_start", { callId, tool, detail, ...fields });

export const end = (callId: string, fields = {}) => event("tool_execution_end", { callId, ...fields });

export const prompt = (text: string) => [event("input"), event("before_agent_start", { detail: text })];

/** A turn with one call, on which one hook runs: seven events and a handler. */
export const turn = (callId: string) => [
  event("turn_start"),
  event("message_end", {
    detail: "assistant",
    usage: { input: 7, output: 3, cacheRead: 0, cacheWrite: 0, cost: 0.5 },
  }),
  start(callId, "read", `src/${callId}.ts`, { input: { path: `src/${callId}.ts` } }),
  event("tool_call", { callId, tool: "read" }),
  handler("tool_call", "/hooks/guard.ts", { callId }),
  event("tool_result", { callId, tool: "read" }),
  end(callId, { ms: 1, failed: false }),
  event("turn_end"),
];

export const hit = (fields: Partial<Hit> = {}): Hit => ({
  format: 1,
  id: randomUUID(),
  at: tick(),
  kind: "declared",
  rule: "guard",
  scope: "project",
  level: "notify",
  message: "Careful.",
  event: "tool_call",
  outcome: "ran",
  places: [],
  ...fields,
});

/** Every hit in a store once, newest first. */
export const hitsOf = (sessions: Sessions): Hit[] =>
  [...sessions.hitIds]
    .map((id) => sessions.sessionOf(id).hit(id))
    .reverse()
    .sort((a, b) => b.at - a.at);

/** A tree as indented lines. */
export function outline(nodes: readonly LifecycleNode[], indent = ""): string[] {
  return nodes.flatMap((node) => [
    indent + label(node),
    ...(node.kind === "handler" ? [] : outline(node.children, `${indent}  `)),
  ]);
}

function label(node: LifecycleNode) {
  if (node.kind === "prompt") return `prompt "${node.text}"`;
  if (node.kind === "turn") return `turn ${node.number}`;
  if (node.kind === "call") return `${node.tool} ${node.summary}: ${node.outcome}`;
  if (node.kind === "event") return node.record.event + (node.count > 1 ? ` x${node.count}` : "");
  return `> ${node.record.hook}${node.record.count ? ` x${node.record.count}` : ""}`;
}

/** The prompts, turns and calls of a tree, without its events. */
export const groups = (nodes: readonly LifecycleNode[]) =>
  outline(nodes).filter((line) => /prompt "|turn \d|: /.test(line));

/** Writes a session file in Pi's format. Each entry is a child of `leaf`, which can be moved to make a branch. */
export class SessionFile {
  id = randomUUID();
  file: string;
  leaf: string | null = null;
  entries: object[] = [];

  constructor({ root, agentDir }: Layout, { cwd = root, folder = "", header = {} } = {}) {
    folder ||= join(agentDir, "sessions", `--${cwd.slice(1).replaceAll("/", "-")}--`);
    mkdirSync(folder, { recursive: true });
    this.file = join(folder, `${tick()}_${this.id}.jsonl`);
    const timestamp = new Date(tick()).toISOString();
    this.raw(`${JSON.stringify({ type: "session", version: 3, id: this.id, timestamp, cwd, ...header })}\n`);
  }

  raw(text: string | Buffer) {
    appendFileSync(this.file, text);
    return this;
  }

  add(fields: object) {
    const id = randomBytes(4).toString("hex");
    const entry = { id, parentId: this.leaf, timestamp: new Date(tick()).toISOString(), ...fields };
    this.leaf = entry.id;
    this.entries.push(entry);
    return this.raw(`${JSON.stringify(entry)}\n`);
  }

  message(message: object) {
    return this.add({ type: "message", message });
  }

  prompt(text: string) {
    return this.message({ role: "user", content: [{ type: "text", text }] });
  }

  reply(calls: { id: string; name: string; arguments: object }[] = [], fields = {}) {
    const content = [
      { type: "text", text: "Right." },
      ...calls.map((call) => ({ type: "toolCall", ...call })),
    ];
    const usage = { input: 7, output: 3, cacheRead: 0, cacheWrite: 0, cost: { total: 0.5 } };
    const stopReason = calls.length > 0 ? "toolUse" : "stop";
    return this.message({ role: "assistant", content, usage, stopReason, timestamp: tick(), ...fields });
  }

  result(toolCallId: string, toolName: string, fields = {}) {
    return this.message({ role: "toolResult", toolCallId, toolName, content: [], isError: false, ...fields });
  }

  /** A whole turn with one call. */
  call(name: string, input: object, result = {}) {
    const id = `call-${this.entries.length}`;
    return this.reply([{ id, name, arguments: input }]).result(id, name, result);
  }

  hit(data: Hit) {
    return this.add({ type: "custom", customType: HIT_ENTRY, data });
  }

  fork(layout: Layout) {
    const fork = new SessionFile(layout, { header: { parentSession: this.file } });
    for (const entry of this.entries) fork.add(entry);
    return fork;
  }
}

/** Speaks the bridge's side of the protocol on a real socket. */
export class StandInBridge {
  static all = new Set<StandInBridge>();
  token = randomUUID();
  socketPath = join(tempDir(), "s");
  descriptorFile: string;
  state;
  records: TraceRecord[] = [];
  hits: Hit[] = [];
  dropped = 0;
  clients = new Map<Socket, ReturnType<typeof openChannel>>();
  greetings = [];
  connections = 0;
  /** Greetings wait for this. */
  awake: Promise<void> = Promise.resolve();
  #server = createServer((socket) => this.#accept(socket));

  constructor({ root, agentDir }: Layout, state = {}) {
    this.state = { id: randomUUID(), cwd: root, root, hooks: [], problems: [], ...state };
    this.descriptorFile = join(pairingDir(agentDir), `${this.token}.json`);
  }

  async listen(fields = {}) {
    StandInBridge.all.add(this);
    await once(this.#server.listen(this.socketPath), "listening");
    return this.announce(fields);
  }

  announce(fields = {}) {
    const { token, socketPath: socket, state } = this;
    const descriptor = {
      protocol: PROTOCOL,
      version: "0.1.0",
      bridge: "/b.js",
      socket,
      token,
      cwd: state.cwd,
    };
    mkdirSync(join(this.descriptorFile, ".."), { recursive: true });
    writeFileSync(this.descriptorFile, JSON.stringify({ ...descriptor, ...fields }));
    return this;
  }

  async send(records: TraceRecord[], hits: Hit[] = []) {
    this.records.push(...records);
    this.hits.push(...hits);
    for (const channel of this.clients.values()) await channel.notify("update", { records, hits });
  }

  dropClients() {
    for (const socket of this.clients.keys()) socket.destroy();
    this.clients.clear();
  }

  close() {
    StandInBridge.all.delete(this);
    rmSync(this.descriptorFile, { force: true });
    this.dropClients();
    this.#server.close();
  }

  #accept(socket: Socket) {
    this.connections++;
    const channel = openChannel(socket, 1e6);
    socket.on("close", () => this.clients.delete(socket));
    channel.onRequest("hello", async (greeting) => {
      await this.awake;
      this.greetings.push(greeting);
      this.clients.set(socket, channel);
      return structuredClone({
        state: this.state,
        records: this.records,
        hits: this.hits,
        dropped: this.dropped,
      });
    });
  }
}
