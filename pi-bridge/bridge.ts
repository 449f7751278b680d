import { realpathSync } from "node:fs";
import type * as Pi from "@earendil-works/pi-coding-agent";
import type { Cache } from "./cache.ts";
import { footer } from "./footer.ts";
import { Guard } from "./guard.ts";
import { HIT_ENTRY, type Hit } from "./hit.ts";
import * as sources from "./hooks/sources.ts";
import { HookWatcher } from "./hooks/watcher.ts";
import type { Host } from "./host.ts";
import { storedHits } from "./ladder/branch.ts";
import { HitLog } from "./ladder/hit-log.ts";
import { Ladder } from "./ladder/ladder.ts";
import { filesOf } from "./ladder/places.ts";
import { Prompts } from "./ladder/prompts.ts";
import { pairingDir, projectRoot } from "./layout.ts";
import { lazy } from "./lazy.ts";
import { Server } from "./link/server.ts";
import { Lookout } from "./lookout.ts";
import { Policy } from "./policy/policy.ts";
import { Trust } from "./policy/trust.ts";
import { cachedParse } from "./rules/cached-parse.ts";
import { SessionService, type Watched } from "./service.ts";
import type { Shared } from "./shared.ts";
import { Terminal } from "./terminal.ts";
import { messageOf } from "./text.ts";
import { describeEvent } from "./trace/describe.ts";
import { followPublicEvents, untracedWarning } from "./trace/public-events.ts";
import { Recorder } from "./trace/recorder.ts";
import type { Tap } from "./trace/runner.ts";

/** A headless Pi has its prompt already. It looks round and opens its socket while it waits for the model. */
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
  readonly #shared: Shared;
  readonly #server: Server;
  readonly #service = lazy(
    (): SessionService =>
      new SessionService(this.#shared, {
        cwd: this.#descriptor.cwd,
        loadedAt: sources.timeOfLoad(),
        watched: this.#watched,
        onChange: () => this.#onChange(),
      }),
  );
  readonly #descriptor: { bridge: string; cwd: string };
  readonly #watched: Watched | undefined;
  readonly #lookout: Lookout;
  #started = false;
  /** How many hits the session had before it was resumed or reloaded. */
  #earlierHits: number | undefined;

  constructor({ host, file, cache }: Origin, pi: Pi.ExtensionAPI, ctx: Pi.ExtensionContext, tap?: Tap) {
    const cwd = realpathSync.native(ctx.cwd);
    const layout = { root: projectRoot(cwd), agentDir: tap?.agentDir ?? host.getAgentDir() };
    this.#descriptor = { bridge: file, cwd };
    this.#server = new Server({
      service: this.#service,
      onPairing: () => this.#showFooter(),
    });

    const terminal = new Terminal({
      ctx,
      onSubagentHit: (hit) => hits.adopt(hit),
      onSubagentCall: (tool, wrote) => this.guard.onSubagentCall(tool, wrote),
    });
    const trust = new Trust(host, pi, ctx, layout, cwd === layout.root);
    const policy = new Policy({ layout, trust, terminal, parse: cachedParse(cache) }, () => this.#onChange());
    const recorder = new Recorder((record) => this.#server.sendRecord(record));
    const prompts = new Prompts(this.#server, terminal);
    const hits: HitLog = new HitLog({
      filesOf: (call) => filesOf(call, policy.latest),
      send: (hit) => {
        this.#server.sendHit(hit);
        terminal.parent?.onSubagentHit(hit);
      },
      store: (hit) => this.#store(hit),
    });
    const ladder = lazy(() => new Ladder(this.#shared));
    this.#shared = { host, pi, ctx, layout, terminal, trust, policy, recorder, hits, prompts, ladder };
    this.guard = new Guard(this.#shared);
    this.#watched = tap && this.#watch(tap);
    this.#lookout = new Lookout(this.#shared, this.#descriptor, this.#watched?.hooks ?? []);
  }

  /** Starts watching the session's events and its other extensions. */
  #watch(tap: Tap): Watched {
    const watcher = new HookWatcher(this.#shared);
    tap.observe({
      onEvent: (name, event) => this.#onEvent(name, event),
      onMessage: (content) => watcher.onMessage(content),
      watch: (extension) => watcher.watch(extension),
      onAbort: () => this.guard.stopCommands(),
      onInstructions: (text) => this.guard.redact(text),
      onEnd: () => {
        watcher.close();
        void this.onSessionShutdown();
      },
    });
    return { tap, hooks: watcher.hooks };
  }

  async onSessionStart(event: Pi.SessionStartEvent | Pi.BeforeAgentStartEvent): Promise<void> {
    const { pi, ctx, terminal, policy } = this.#shared;
    if (this.#started) return;
    this.#started = true;
    terminal.open();
    sources.onSessionStart("reason" in event ? event.reason : "startup");
    pi.registerCommand("hooklens", {
      description: "Show the rules in force, and the pairing with an editor",
      handler: async () => terminal.show(this.#service().overview(this.#server.paired)),
    });
    if (!this.#watched) {
      followPublicEvents(pi, (name, each) => this.#onEvent(name, each));
      this.#onEvent(event.type, event);
      terminal.warn(untracedWarning());
    }
    policy.current();
    this.#showFooter();
    const settleIn = (): Promise<void> => {
      this.#lookout.survey();
      return this.#announce();
    };
    if (ctx.hasUI) await settleIn();
    else setTimeout(() => this.#started && void settleIn(), HEADLESS_PAIRING_MS).unref();
  }

  async onRunStart(event: Pi.BeforeAgentStartEvent): Promise<void> {
    this.#shared.policy.latest.followHookLinks();
    if (this.#lookout.onRunStart()) this.#onChange();
    this.guard.onRunStart(event);
    // A host that embeds Pi, as for a subagent, may never start the session.
    if (!this.#started) await this.onSessionStart(event);
    else if (this.#server.listening) await this.#announce();
  }

  onToolCall(event: Pi.ToolCallEvent): ReturnType<Guard["onToolCall"]> {
    if (!this.#watched) this.#onEvent(event.type, event);
    this.#lookout.onCall(event);
    return this.guard.onToolCall(event);
  }

  async onSessionShutdown(): Promise<void> {
    const { policy, prompts, terminal } = this.#shared;
    if (this.#started) {
      this.#lookout.onEnd();
      policy.handOver();
    }
    this.#started = false;
    this.guard.stopCommands();
    prompts.close();
    terminal.close();
    await this.#server.close();
  }

  #onEvent(name: string, event: unknown): void {
    const { policy, recorder, hits } = this.#shared;
    const record = describeEvent(name, event, recorder.now());
    policy.onEvent(record);
    recorder.add(record);
    this.guard.onEvent(record);
    if (name === "tool_execution_end" && record.callId) hits.onCallEnd(record.callId);
    if (name === "session_info_changed") this.#server.sendState();
  }

  async #announce(): Promise<void> {
    try {
      await this.#server.announce(pairingDir(this.#shared.layout.agentDir), this.#descriptor);
    } catch (error) {
      await this.#server.close();
      this.#shared.terminal.warn(
        `No editor can pair with this session (${messageOf(error)}). The rules hold all the same.`,
      );
    }
  }

  #store(hit: Hit): void {
    try {
      this.#shared.pi.appendEntry(HIT_ENTRY, hit);
      this.#showFooter();
    } catch (error) {
      this.#shared.terminal.warn(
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
    const { ctx, terminal, policy, hits } = this.#shared;
    terminal.setStatus("hooklens", () => {
      const hooks = this.#watched?.hooks.filter((hook) => hook.handlesEvents).length ?? 0;
      this.#earlierHits ??= storedHits(ctx).length - hits.count;
      return footer(policy.latest, {
        hooks,
        hits: this.#earlierHits + hits.count,
        paired: this.#server.paired,
      });
    });
  }
}
