/** What a session tells its clients, and does at their request. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { hitIn, type Hit } from "./hit.ts";
import { LOADED_AT, type Hook } from "./hooks/hook.ts";
import { hookName } from "./layout.ts";
import type { Service } from "./link/client.ts";
import type { Parts } from "./parts.ts";
import type { Greeting, LiveEdit, Loadout, SessionState, Snapshot } from "./protocol.ts";
import { messageOf } from "./text.ts";
import { loadoutOf } from "./trace/loadout.ts";
import type { Tap } from "./trace/runner.ts";

/** The session's hooks as they are being watched, which they are not where Pi's internals have changed. */
export interface Watched {
  tap: Tap;
  hooks: readonly Hook[];
}

export class SessionService {
  watched: Watched | undefined;
  readonly #parts: Parts;
  readonly #cwd: string;
  readonly #onChange: () => void;
  #reloadQueued = false;

  readonly requests: Service = {
    loadedSource: ({ hook }) => this.#hook(hook)?.text ?? null,
    applyEdit: (edit) => this.#applyEdit(edit),
    readRules: () => this.state(),
    reload: () => this.#queueReload(),
    loadout: () => loadoutIn(this.#parts.ctx),
  };

  /** `cwd` is a real path. */
  constructor(parts: Parts, cwd: string, onChange: () => void) {
    this.#parts = parts;
    this.#cwd = cwd;
    this.#onChange = onChange;
  }

  state(): SessionState {
    const { ctx, layout, trust, policy } = this.#parts;
    return {
      id: ctx.sessionManager.getSessionId(),
      name: ctx.sessionManager.getSessionName(),
      file: ctx.sessionManager.getSessionFile(),
      cwd: this.#cwd,
      root: layout.root,
      mode: ctx.mode,
      trusted: trust.readsProjectRules,
      tracing: this.watched !== undefined,
      reloadQueued: this.#reloadQueued,
      loadedAt: LOADED_AT,
      hooks: this.watched?.hooks.flatMap((hook) => hook.describe() ?? []) ?? [],
      problems: [...policy.current().problems],
    };
  }

  snapshot({ brief }: Greeting): Snapshot {
    const { recorder, hits } = this.#parts;
    const state = this.state();
    if (brief) return { state, records: [], hits: [], dropped: 0 };
    return {
      state,
      records: [...recorder.records],
      hits: [...this.hits(), ...hits.waiting],
      dropped: recorder.dropped,
    };
  }

  /** Pi holds the session's entries anyway, so the bridge keeps no hits of its own and can lose none. */
  hits(): Hit[] {
    const hits = this.#parts.ctx.sessionManager.getEntries().flatMap((entry) => hitIn(entry) ?? []);
    return [...new Map(hits.map((hit) => [hit.id, hit])).values()];
  }

  #hook(file: string): Hook | undefined {
    return this.watched?.hooks.find((hook) => hook.file === file);
  }

  async #applyEdit(edit: LiveEdit): Promise<SessionState> {
    const hook = this.#hook(edit.hook);
    if (!hook || !this.watched) throw new Error(`This session has not loaded ${edit.hook}.`);
    const fresh =
      edit.refresh.length > 0 ? await this.watched.tap.loadFresh(hook.file, this.#parts.pi) : undefined;
    if (fresh) this.watched.tap.adopt(fresh);

    const changes = [
      ...edit.adjustments.map(({ rule, level }) => `"${rule}" is now at ${level}`),
      ...edit.pending.map((rule) => `"${rule}" changes at the next /reload`),
    ];
    hook.apply(edit, fresh);
    this.#parts.terminal.warn(
      `The rules changed: ${changes.join("; ") || `a level in "${hookName(hook.file)}" was moved`}.`,
    );
    this.#onChange();
    return this.state();
  }

  #queueReload(): null {
    if (!this.watched) throw new Error("This Pi cannot be reloaded from outside. Run /reload in it.");
    if (this.#reloadQueued) return null;
    this.#reloadQueued = true;
    this.#onChange();
    const { tap } = this.watched;
    // The reply goes first: a reload closes the connection.
    setTimeout(() => {
      tap.reloadWhenIdle().catch((error: unknown) => {
        this.#reloadQueued = false;
        this.#parts.terminal.warn(`Pi could not reload: ${messageOf(error)}`);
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
