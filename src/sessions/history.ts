import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import { HIT_ENTRY, type Hit } from "../../pi-bridge/hit.ts";
import type { EntryOf } from "./entries.ts";
import { EntryReader, readHeader } from "./entry-reader.ts";
import { FolderWatch } from "./folder-watch.ts";
import { promptRecord } from "./replay.ts";
import { defaultSessionsDir, sessionFilesIn, sessionFolders } from "./session-files.ts";
import type { Workspace } from "./workspace.ts";

/** What is known of a session from a quick pass over its file. */
export interface Summary {
  id: string;
  cwd: string;
  file: string;
  startedAt: number;
  forked: boolean;
  modifiedAt: number;
  name?: string | undefined;
  firstPrompt?: string | undefined;
}

interface HistoryOptions {
  agentDir: string;
  workspace: Workspace;
  /** A file is new or has grown. `hits` are the ones added since it was last read. */
  grown(summary: Summary, hits: Hit[]): void;
  /** A file was deleted, or its folder left the workspace. */
  gone(summary: Summary): void;
}

interface Followed {
  header: EntryOf<"header">;
  reader: EntryReader;
  size: number;
  summary?: Summary;
}

/** Follows the session files of a workspace, reading only their hits and titles, and each byte once. */
export class History {
  readonly #options: HistoryOptions;
  readonly #watch: FolderWatch;
  readonly #files = new Map<string, Followed>();
  /** Folders known only from a running session, as with `--session-dir`. */
  readonly #learnt = new Set<string>();
  #folders: string[] = [];
  #closed = false;

  constructor(options: HistoryOptions) {
    this.#options = { ...options };
    this.#watch = new FolderWatch({
      folders: () => [defaultSessionsDir(options.agentDir), ...this.#folders],
      scan: () => this.#scan(),
      restMs: 300,
      pollMs: 15_000,
    });
  }

  /** Resolves once all that is on disk now has been read. */
  refresh(): Promise<void> {
    return this.#watch.refresh();
  }

  setWorkspace(workspace: Workspace): void {
    this.#options.workspace = workspace;
    void this.refresh();
  }

  /** Follows the folder of a running session's file from now on. */
  learn(file: string): void {
    if (this.#folders.includes(dirname(file))) return;
    this.#learnt.add(dirname(file));
    void this.refresh();
  }

  close(): void {
    this.#closed = true;
    this.#watch.close();
  }

  async #scan(): Promise<void> {
    const { agentDir, workspace } = this.#options;
    const watched = this.#folders;
    this.#folders = [...new Set([...(await sessionFolders(agentDir, workspace)), ...this.#learnt])];
    // A folder found just now has no watcher until the next scan.
    if (this.#folders.some((folder) => !watched.includes(folder))) void this.refresh();

    const files = new Set((await sessionFilesIn(this.#folders)).reverse());
    for (const file of this.#files.keys()) if (!files.has(file)) this.#forget(file);
    for (const file of files) {
      if (this.#closed) return;
      // A file that cannot be read now costs no other, and is tried again at the next scan.
      await this.#read(file).catch(() => undefined);
    }
  }

  async #read(file: string): Promise<void> {
    const followed = this.#files.get(file) ?? (await this.#open(file));
    if (!followed) return;
    const { header, reader } = followed;
    if (!this.#options.workspace.holds(header.cwd)) return followed.summary && this.#forget(file);
    const { size, mtimeMs } = await stat(file);
    if (size === followed.size) return;
    if (size < followed.size) reader.offset = 0;

    const summary = followed.summary ?? {
      id: header.sessionId,
      cwd: header.cwd,
      file,
      startedAt: header.at,
      forked: header.forked,
      modifiedAt: 0,
    };
    const hits = await skim(reader, summary);
    followed.size = size;
    followed.summary = { ...summary, modifiedAt: mtimeMs };
    if (!this.#closed) this.#options.grown(followed.summary, hits);
  }

  async #open(file: string): Promise<Followed | undefined> {
    const header = await readHeader(file);
    if (header) this.#files.set(file, { header, reader: new EntryReader(file), size: 0 });
    return this.#files.get(file);
  }

  #forget(file: string): void {
    const summary = this.#files.get(file)?.summary;
    this.#files.delete(file);
    if (summary) this.#options.gone(summary);
  }
}

/** Reads on, filling in the summary, and gives the new hits. */
async function skim(reader: EntryReader, summary: Summary): Promise<Hit[]> {
  const hits: Hit[] = [];
  const always = [HIT_ENTRY, '"session_info"'];
  for await (const entry of reader.read(summary.firstPrompt === undefined ? [...always, '"user"'] : always)) {
    if (entry.kind === "hit") hits.push(entry.hit);
    else if (entry.kind === "name") summary.name = entry.name;
    else if (entry.kind === "prompt") summary.firstPrompt ??= promptRecord(entry).detail;
  }
  return hits;
}
