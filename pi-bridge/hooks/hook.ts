import { existsSync, realpathSync } from "node:fs";
import type { Adjustment } from "../adjustment.ts";
import { fingerprint } from "../hit.ts";
import type { Scope } from "../layout.ts";
import type { LiveEdit, LoadedHook } from "../protocol.ts";
import { readBytes } from "../shell/files/disk.ts";
import type { FreshLoad, Handler, Loaded } from "../trace/runner.ts";
import { isKeptByNode } from "./kept.ts";
import { sourceOf, type Source } from "./sources.ts";

/** An extension that the session has loaded, and the source edit that is in force around it. */
export class Hook {
  /** A real path, or for one of Pi's own extensions a name such as `builtin:mcp`. */
  readonly file: string;
  readonly scope: Scope;
  readonly #loaded: Loaded;
  readonly #source: Source | undefined;
  #outlastsReload: boolean | undefined;

  constructor(loaded: Loaded) {
    const onDisk = existsSync(loaded.path);
    this.#loaded = loaded;
    this.file = onDisk ? realpathSync.native(loaded.path) : loaded.path;
    this.scope = loaded.inProject ? "project" : "personal";
    this.#source = onDisk ? sourceOf(this.file) : undefined;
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

  get outlastsReload(): boolean {
    return (this.#outlastsReload ??= isKeptByNode(this.file));
  }

  /** Whether the entry file is in force as it stands now. One that is too large to look at is taken to be. */
  get isAsOnDisk(): boolean {
    const text = this.#textOnDisk();
    const { edit, text: loaded } = this.#source ?? {};
    if (text === undefined) return true;
    return edit ? edit.print === fingerprint(text) && edit.pending.length === 0 : text === loaded;
  }

  /** The handler from the edited source, where one has taken the loaded handler's place. */
  refreshed(event: string, index: number): Handler | undefined {
    const wanted = this.#source?.edit?.refresh.some((site) => site.event === event && site.handler === index);
    const fresh = this.#source?.fresh;
    if (!wanted || !fresh) return undefined;
    // All the sessions of a process share the load, a subagent's among them.
    this.#loaded.adopt(fresh);
    return fresh.handlers.get(event)?.[index];
  }

  apply(edit: LiveEdit, fresh: FreshLoad | undefined): void {
    if (this.#source) Object.assign(this.#source, { edit, fresh });
  }

  /** An edit that has been taken back on disk, as by git, must not stay in force. Says whether this one was. */
  dropUndoneEdit(): boolean {
    const source = this.#source;
    if (!source?.edit || this.#textOnDisk() !== source.text) return false;
    const { print } = source.edit;
    source.edit = source.fresh = undefined;
    return print !== this.#print;
  }

  describe(): LoadedHook | undefined {
    if (!this.#source) return undefined;
    const { file, scope, outlastsReload } = this;
    const pending = this.#source.edit?.pending ?? [];
    return { file, scope, events: this.#loaded.events(), print: this.#print, pending, outlastsReload };
  }

  get #print(): number {
    return this.#source?.edit?.print ?? fingerprint(this.#source?.text ?? "");
  }

  #textOnDisk(): string | undefined {
    return readBytes(this.file)?.toString();
  }
}
