import { existsSync, readFileSync, realpathSync } from "node:fs";
import type { Adjustment } from "../adjustment.ts";
import { fingerprint } from "../hit.ts";
import type { Scope } from "../layout.ts";
import type { LiveEdit, LoadedHook } from "../protocol.ts";
import type { FreshLoad, Handler, Loaded } from "../trace/runner.ts";

/** What is known of the text that Pi loaded for a hook. */
interface Source {
  text: string;
  edit?: LiveEdit;
  fresh?: FreshLoad;
}

/**
 * Pi keeps the modules it has loaded across /new, /resume and /fork, and drops them at /reload. It does the same with
 * this module, so what is kept here lasts exactly as long as the code it describes.
 */
const sources = new Map<string, Source>();
export const LOADED_AT = Date.now();

/** An extension that the session has loaded, and the source edit that is in force around it. */
export class Hook {
  /** A real path, or for one of Pi's own extensions a name such as `builtin:mcp`. */
  readonly file: string;
  readonly scope: Scope;
  readonly #loaded: Loaded;
  readonly #source: Source | undefined;

  constructor(loaded: Loaded) {
    const onDisk = existsSync(loaded.path);
    this.#loaded = loaded;
    this.file = onDisk ? realpathSync.native(loaded.path) : loaded.path;
    this.scope = loaded.inProject ? "project" : "personal";
    if (onDisk && !sources.has(this.file)) sources.set(this.file, { text: readFileSync(this.file, "utf8") });
    this.#source = sources.get(this.file);
  }

  /** The entry file's text as loaded. Pi's own extensions have none. */
  get text(): string | undefined {
    return this.#source?.text;
  }

  /** Whether it is a hook of the user's at all, and not one of Pi's own or an extension that only adds tools. */
  get handlesEvents(): boolean {
    return this.#source !== undefined && this.#loaded.events().length > 0;
  }

  get adjustments(): readonly Adjustment[] {
    return this.#source?.edit?.adjustments ?? [];
  }

  get fresh(): FreshLoad | undefined {
    return this.#source?.fresh;
  }

  /** The handler from the edited source, where one has taken the loaded handler's place. */
  refreshed(event: string, index: number): Handler | undefined {
    const wanted = this.#source?.edit?.refresh.some((site) => site.event === event && site.handler === index);
    return wanted ? this.fresh?.handlers.get(event)?.[index] : undefined;
  }

  apply(edit: LiveEdit, fresh: FreshLoad | undefined): void {
    if (this.#source) Object.assign(this.#source, { edit, fresh });
  }

  describe(): LoadedHook | undefined {
    if (!this.#source) return undefined;
    const { text, edit } = this.#source;
    const { file, scope } = this;
    const print = edit?.print ?? fingerprint(text);
    return { file, scope, events: this.#loaded.events(), print, pending: edit?.pending ?? [] };
  }
}
