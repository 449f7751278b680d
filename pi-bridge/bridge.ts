import { existsSync, realpathSync } from "node:fs";
import type * as Pi from "@earendil-works/pi-coding-agent";
import { redact } from "./automations/redact.ts";
import type { Cache } from "./cache.ts";
import { EVENTS } from "./events.ts";
import { Guard } from "./guard.ts";
import { HIT_ENTRY, type Hit } from "./hit.ts";
import { HookWatcher } from "./hooks/watcher.ts";
import type { Host } from "./host.ts";
import { HitLog } from "./ladder/hit-log.ts";
import { Ladder } from "./ladder/ladder.ts";
import { Overrides } from "./ladder/overrides.ts";
import { filesOf } from "./ladder/places.ts";
import { Prompts } from "./ladder/prompts.ts";
import { extensionsDir, pairingDir, projectRoot } from "./layout.ts";
import { Server } from "./link/server.ts";
import type { Parts } from "./parts.ts";
import { Policy } from "./policy/policy.ts";
import { Trust } from "./policy/trust.ts";
import { cachedParse } from "./rules/cached-parse.ts";
import { SessionService } from "./service.ts";
import { footer, overview, UNTRACED } from "./status.ts";
import { Terminal } from "./terminal.ts";
import { messageOf } from "./text.ts";
import { describeEvent } from "./trace/describe.ts";
import { now, Recorder } from "./trace/recorder.ts";
import type { Tap } from "./trace/runner.ts";

/**
 * A handler on the first would be taken for a connector of MCP servers, and a late one on the second is not reached
 * after a block.
 */
const NOT_FOLLOWED: ReadonlySet<string> = new Set(["mcp_servers_change", "tool_call"]);

/** A headless Pi has its prompt already. Its socket opens while it waits for the model, and not before it asks. */
const HEADLESS_PAIRING_MS = 150;

/** What the entry file hands to the bundle. */
interface Origin {
  host: Host;
  /** The entry file, as Pi loaded it. */
  file: string;
  cache: Cache | undefined;
}

/** One session's bridge: it puts the pieces together, and starts and stops them with the session. */
export class Bridge {
  readonly guard: Guard;
  readonly #parts: Parts;
  readonly #server: Server;
  readonly #service: SessionService;
  readonly #descriptor: { bridge: string; cwd: string };
  #started = false;
  /** How many hits the session had before it was resumed or reloaded. */
  #earlierHits: number | undefined;

  constructor({ host, file, cache }: Origin, pi: Pi.ExtensionAPI, ctx: Pi.ExtensionContext) {
    const cwd = realpathSync.native(ctx.cwd);
    const layout = { root: projectRoot(cwd), agentDir: host.getAgentDir() };
    this.#descriptor = { bridge: file, cwd };
    this.#server = new Server({
      service: () => this.#service,
      onPairing: () => this.#showFooter(),
    });

    const terminal = new Terminal(ctx);
    const trust = new Trust(host, pi, ctx, layout, cwd === layout.root);
    const policy = new Policy({ layout, trust, terminal, parse: cachedParse(cache) }, () => this.#onChange());
    const recorder = new Recorder((record) => this.#server.sendRecord(record));
    const prompts = new Prompts(this.#server);
    const hits = new HitLog({
      filesOf: (call) => filesOf(call, policy.latest),
      send: (hit) => this.#server.sendHit(hit),
      store: (hit) => this.#store(hit),
    });
    const ladder = new Ladder({ pi, ctx, terminal, policy, hits }, new Overrides(ctx, prompts));
    this.#parts = { host, pi, ctx, layout, terminal, trust, policy, recorder, hits, prompts, ladder };
    this.#service = new SessionService(this.#parts, cwd, () => this.#onChange());
    this.guard = new Guard(this.#parts);
  }

  /** Starts watching the session's events and its other extensions. */
  attach(tap: Tap): void {
    if (this.#service.watched) return;
    const watcher = new HookWatcher(this.#parts);
    tap.observe({
      onEvent: (name, event) => this.#onEvent(name, event),
      onMessage: (content) => watcher.onMessage(content),
      watch: (extension) => watcher.watch(extension),
      onAbort: () => this.guard.stopCommands(),
      onInstructions: (text) => redact(text, this.#parts),
      onEnd: () => {
        watcher.close();
        void this.onSessionShutdown();
      },
    });
    for (const { fresh } of watcher.hooks) if (fresh) tap.adopt(fresh);
    this.#service.watched = { tap, hooks: watcher.hooks };
  }

  async onSessionStart(event: Pi.SessionStartEvent | Pi.BeforeAgentStartEvent): Promise<void> {
    const { pi, ctx, terminal, policy, layout } = this.#parts;
    if (this.#started) return;
    this.#started = true;
    pi.registerCommand("hooklens", {
      description: "Show the rules in force, and the pairing with an editor",
      handler: async () => {
        terminal.show(
          overview(policy.current(), this.#service.state(), this.#service.hits(), this.#server.paired),
        );
      },
    });
    if (!this.#service.watched) this.#followPublicEvents(event);
    if (this.#descriptor.cwd !== layout.root && existsSync(extensionsDir(layout, "project"))) {
      terminal.warn(
        `Pi was started in a subfolder, so it has not loaded the project's hooks. Start it in ${layout.root}.`,
      );
    }
    policy.current();
    this.#showFooter();
    if (ctx.hasUI) await this.#announce();
    else setTimeout(() => this.#started && void this.#announce(), HEADLESS_PAIRING_MS).unref();
  }

  async onRunStart(event: Pi.BeforeAgentStartEvent): Promise<void> {
    this.#parts.policy.latest.followHookLinks();
    this.guard.onRunStart(event);
    // A host that embeds Pi, as for a subagent, may never start the session.
    if (!this.#started) await this.onSessionStart(event);
    else if (this.#server.listening) await this.#announce();
  }

  onToolCall(event: Pi.ToolCallEvent): ReturnType<Guard["onToolCall"]> {
    if (!this.#service.watched) this.#onEvent(event.type, event);
    return this.guard.onToolCall(event);
  }

  async onSessionShutdown(): Promise<void> {
    if (this.#started) this.#parts.policy.handOver();
    this.#started = false;
    this.guard.stopCommands();
    this.#parts.prompts.close();
    await this.#server.close();
  }

  #onEvent(name: string, event: unknown): void {
    this.#parts.policy.onEvent();
    const record = describeEvent(name, event, now());
    this.#parts.recorder.add(record);
    this.guard.onEvent(record);
    if (name === "tool_execution_end" && record.callId) this.#parts.hits.onCallEnd(record.callId);
    if (name === "session_info_changed") this.#server.sendState();
  }

  #followPublicEvents(start: Pi.ExtensionEvent): void {
    const pi = this.#parts.pi as { on(name: string, handler: (event: unknown) => void): void };
    const names = Object.keys(EVENTS).filter((name) => !NOT_FOLLOWED.has(name));
    for (const name of names) pi.on(name, (event) => this.#onEvent(name, event));
    this.#onEvent(start.type, start);
    this.#parts.terminal.warn(UNTRACED);
  }

  async #announce(): Promise<void> {
    try {
      await this.#server.announce(pairingDir(this.#parts.layout.agentDir), this.#descriptor);
    } catch (error) {
      await this.#server.close();
      this.#parts.terminal.warn(
        `No editor can pair with this session (${messageOf(error)}). The rules hold all the same.`,
      );
    }
  }

  #store(hit: Hit): void {
    try {
      this.#parts.pi.appendEntry(HIT_ENTRY, hit);
      this.#showFooter();
    } catch (error) {
      this.#parts.terminal.warn(
        `A hit of "${hit.rule}" could not be saved in the session: ${messageOf(error)}`,
      );
    }
  }

  #onChange(): void {
    this.guard.onRulesChange();
    this.#server.sendState();
    this.#showFooter();
  }

  #showFooter(): void {
    const { terminal, policy, hits } = this.#parts;
    terminal.setStatus("hooklens", () => {
      const hooks = this.#service.watched?.hooks.filter((hook) => hook.handlesEvents).length ?? 0;
      this.#earlierHits ??= this.#service.hits().length - hits.count;
      return footer(policy.latest, {
        hooks,
        hits: this.#earlierHits + hits.count,
        paired: this.#server.paired,
      });
    });
  }
}
