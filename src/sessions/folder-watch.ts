import { existsSync, watch, type FSWatcher } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

interface WatchOptions {
  /** Asked again before each scan. The folders need not exist. */
  folders(): Iterable<string>;
  scan(): Promise<void>;
  /** The least time between two scans that changes set off. */
  restMs: number;
  /** The longest time between two scans, for file systems that report no changes. */
  pollMs: number;
}

/** Scans some folders whenever they may have changed, one scan at a time. */
export class FolderWatch {
  readonly #options: WatchOptions;
  readonly #poll: NodeJS.Timeout;
  #watchers: FSWatcher[] = [];
  /** The first scan waits a turn, so that whatever made the watch can finish starting. */
  #last: Promise<void> = sleep(0);
  #next: Promise<void> | undefined;
  #resting = false;
  #closed = false;

  constructor(options: WatchOptions) {
    this.#options = options;
    this.#poll = setInterval(() => void this.refresh(), options.pollMs).unref();
  }

  /** Resolves once a scan that began after this call has ended. */
  refresh(): Promise<void> {
    this.#next ??= this.#last.then(() => this.#scan());
    // A scan that fails is its caller's to hear of, and must not be the last.
    this.#last = this.#next.catch(() => undefined);
    return this.#next;
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#poll);
    this.#unwatch();
  }

  async #scan(): Promise<void> {
    this.#next = undefined;
    if (this.#closed) return;
    // A watcher dies silently with its folder, so each scan starts with new ones.
    this.#unwatch();
    for (const folder of new Set([...this.#options.folders()].map(nearestExisting))) this.#watch(folder);
    await this.#options.scan();
  }

  #watch(folder: string): void {
    const changed = (): void => void this.#changed();
    try {
      this.#watchers.push(watch(folder, { persistent: false }, changed).on("error", changed));
    } catch {
      // The system is out of watches, or the folder has just gone. Polling covers both.
    }
  }

  async #changed(): Promise<void> {
    if (this.#resting) return;
    this.#resting = true;
    await sleep(this.#options.restMs, undefined, { ref: false });
    this.#resting = false;
    await this.refresh();
  }

  #unwatch(): void {
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }
}

function nearestExisting(folder: string): string {
  return existsSync(folder) || dirname(folder) === folder ? folder : nearestExisting(dirname(folder));
}
