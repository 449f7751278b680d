/** What a session tells its clients, and does at their request. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Hook } from "./hooks/hook.ts";
import { storedHits } from "./ladder/branch.ts";
import { hookName } from "./layout.ts";
import type { Service } from "./link/client.ts";
import { overview } from "./overview.ts";
import type { Shared } from "./shared.ts";
import type { Greeting, LiveEdit, Loadout, SessionState, Snapshot } from "./protocol.ts";
import { messageOf } from "./text.ts";
import { loadoutOf } from "./trace/loadout.ts";
import type { Tap } from "./trace/runner.ts";

/** The session's hooks as they are being watched, which they are not where Pi's internals have changed. */
export interface Watched {
  tap: Tap;
  hooks: readonly Hook[];
}

export interface Served {
  /** A real path. */
  cwd: string;
  /** When Pi last loaded its extensions' code. */
  loadedAt: number;
  watched: Watched | undefined;
  onChange(): void;
}

export class SessionService {
  readonly #shared: Shared;
  readonly #session: Served;
  #reloadQueued = false;

  readonly requests: Service = {
    loadedSource: ({ hook }) => this.#hook(hook)?.text ?? null,
    applyEdit: (edit) => this.#applyEdit(edit),
    readRules: () => this.state(),
    reload: () => this.#queueReload(),
    loadout: () => loadoutIn(this.#shared.ctx),
  };

  constructor(shared: Shared, session: Served) {
    this.#shared = shared;
    this.#session = session;
  }

  state(): SessionState {
    const { ctx, layout, trust, policy } = this.#shared;
    const { cwd, loadedAt, watched } = this.#session;
    return {
      id: ctx.sessionManager.getSessionId(),
      name: ctx.sessionManager.getSessionName(),
      file: ctx.sessionManager.getSessionFile(),
      cwd,
      root: layout.root,
      mode: ctx.mode,
      trusted: trust.readsProjectRules,
      tracing: watched !== undefined,
      reloadQueued: this.#reloadQueued,
      loadedAt,
      hooks: watched?.hooks.flatMap((hook) => hook.describe() ?? []) ?? [],
      problems: [...policy.current().problems],
    };
  }

  snapshot({ brief }: Greeting): Snapshot {
    const { ctx, recorder, hits } = this.#shared;
    const state = this.state();
    if (brief) return { state, records: [], hits: [], dropped: 0 };
    return {
      state,
      records: [...recorder.records],
      hits: [...storedHits(ctx), ...hits.waiting],
      dropped: recorder.dropped,
    };
  }

  overview(paired: boolean): string {
    const { ctx, policy } = this.#shared;
    return overview(policy.current(), this.state(), storedHits(ctx), paired);
  }

  #hook(file: string): Hook | undefined {
    return this.#session.watched?.hooks.find((hook) => hook.file === file);
  }

  async #applyEdit(edit: LiveEdit): Promise<SessionState> {
    const hook = this.#hook(edit.hook);
    const tap = this.#session.watched?.tap;
    if (!hook || !tap) throw new Error(`This session has not loaded ${edit.hook}.`);
    const fresh = edit.refresh.length > 0 ? await tap.loadFresh(hook.file, this.#shared.pi) : undefined;

    const changes = [
      ...edit.adjustments.map(({ rule, level }) => `"${rule}" is now at ${level}`),
      ...edit.pending.map(
        (rule) => `"${rule}" changes at the next ${hook.outlastsReload ? "restart" : "/reload"}`,
      ),
    ];
    hook.apply(edit, fresh);
    this.#shared.terminal.warn(
      `The rules changed: ${changes.join("; ") || `a level in "${hookName(hook.file)}" was moved`}.`,
    );
    this.#session.onChange();
    return this.state();
  }

  #queueReload(): null {
    const tap = this.#session.watched?.tap;
    if (!tap) throw new Error("This Pi cannot be reloaded from outside. Run /reload in it.");
    if (this.#reloadQueued) return null;
    this.#reloadQueued = true;
    this.#session.onChange();
    // The reply goes first: a reload closes the connection.
    setTimeout(() => {
      tap.reloadWhenIdle().catch((error: unknown) => {
        this.#reloadQueued = false;
        this.#shared.terminal.warn(`Pi could not reload: ${messageOf(error)}`);
      });
    }, 20).unref();
    return null;
  }
}

function loadoutIn({ sessionManager }: ExtensionContext): Loadout {
  const messages = sessionManager
    .getBranch()
    .flatMap((entry) => (entry.type === "message" ? entry.message : []));
  return loadoutOf(messages.filter((message) => message.role === "system"));
}
