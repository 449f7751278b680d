/** What has been learnt of one command line so far, and how much work is left to spend on it. */
import { LimitError, LIMITS, refusalFor, UNKNOWN } from "./effects.ts";
import type { Access, Effects, Reach, Text } from "./effects.ts";
import { isFolder, readText, realPath } from "./files/disk.ts";
import { Made } from "./files/made.ts";
import { childOf, nameOf, parentOf, resolvePath, type Host } from "./files/paths.ts";

export interface Surroundings {
  host: Host;
  cwd: string;
  /** Further programs that run the rest of their command line. */
  wrappers: readonly string[];
}

type Spent = "steps" | "text" | "entries";

const MAX_REASONS = 5;
const MAX_TEXT_DEPTH = 500;
const STREAMS = ["null", "std", "tty", "fd/", "zero", "random", "urandom"];
const STAND_IN = /\/\uFFFC(\d+)\uFFFC$/;

export class Analysis {
  readonly effects: Effects = { runs: [], accesses: [], unsure: [] };
  readonly budget: Record<Spent, number> = {
    steps: LIMITS.steps,
    text: LIMITS.text,
    entries: LIMITS.entries,
  };
  readonly host: Host;
  readonly wrappers: readonly string[];
  /** Files that a search may or may not list, each with the way to find out. */
  doubtful: Map<string, Reach["spares"]> | undefined;
  #made: Made | undefined;
  readonly #standIns: Reach[] = [];
  readonly #open: unknown[] = [];
  #depth = 0;
  #textDepth = 0;

  constructor({ host, wrappers }: Surroundings) {
    this.host = host;
    this.wrappers = wrappers;
  }

  /** Most commands make nothing, and never come to need it. */
  get made(): Made {
    return (this.#made ??= new Made());
  }

  spend(limit: Spent, amount: number): void {
    if ((this.budget[limit] -= amount) < 0) throw new LimitError(limit);
  }

  nested<T>(work: () => T): T;
  nested<T, Given>(work: (given: Given) => T, given: Given): T;
  nested<T>(work: (given?: unknown) => T, given?: unknown): T {
    if (++this.#depth > LIMITS.nesting) throw new LimitError("nesting");
    const result = work(given);
    this.#depth--;
    return result;
  }

  /** Follows a function, a script or an alias, unless it has started itself, which would show nothing new. */
  once<T>(subject: unknown, follow: () => T): T | undefined {
    if (this.#open.includes(subject)) return undefined;
    this.#open.push(subject);
    const result = follow();
    this.#open.pop();
    return result;
  }

  /** Text that is made once, on demand. That may be after the analysis, so it reports a limit and does not throw. */
  lazy(make: Text): Text {
    let text: string | undefined;
    return () => {
      if (text !== undefined) return text;
      // In `sed … a > b; mv b a` the text comes to depend on itself.
      text = UNKNOWN;
      try {
        if (++this.#textDepth > MAX_TEXT_DEPTH) throw new LimitError("nesting");
        this.spend("text", 0);
        text = make();
        this.spend("text", text.length);
      } catch (error) {
        this.effects.refusal ??= error instanceof LimitError ? error.message : refusalFor("text");
        text = UNKNOWN;
      }
      this.#textDepth--;
      return text;
    };
  }

  joined(texts: readonly Text[]): Text {
    if (texts.length === 1 && texts[0]) return texts[0];
    // A file's pieces may be added to later.
    const { length } = texts;
    return this.lazy(() => texts.slice(0, length).reduce((all, text) => all + text(), ""));
  }

  unsure(reason: string): void {
    const { unsure } = this.effects;
    if (unsure.length < MAX_REASONS && !unsure.includes(reason)) unsure.push(reason);
  }

  /** The path that a word names. As in the kernel, `..` leaves the folder that a link points to. */
  locate(cwd: string, word: string): string {
    if (word === ".") return cwd;
    if (word.startsWith(UNKNOWN)) return `/${word}`;
    if (this.host.windows || !word.includes("..")) return resolvePath(this.host, cwd, word);
    const start = word.startsWith("/") ? "/" : cwd;
    const step = (path: string, name: string): string =>
      name === ".." ? parentOf(this.#physical(path)) : resolvePath(this.host, path, name || ".");
    const names = word.split("/");
    this.spend("steps", names.length);
    return names.reduce(step, start);
  }

  /** There is no stepping out of a part that is not known, since it may hold slashes of its own. */
  #physical(path: string): string {
    return path.includes(UNKNOWN) ? childOf(path, UNKNOWN) : realPath(this.host, this.#original(path));
  }

  #original(path: string): string {
    return this.#made?.original(path) ?? path;
  }

  /** A word that stands for files below `folder` which are too many to list. */
  standIn(folder: string, reach: Reach): string {
    return childOf(folder, `${UNKNOWN}${this.#standIns.push(reach) - 1}${UNKNOWN}`);
  }

  record(access: Access): void {
    const { path, kind, entry } = access;
    if (path.startsWith("/dev/") && STREAMS.some((name) => path.startsWith(name, "/dev/".length))) return;
    this.spend("steps", 1);
    if (path.includes(UNKNOWN)) {
      const standIn = this.#standIns[Number(STAND_IN.exec(path)?.[1])];
      if (standIn)
        return this.record({ ...access, ...standIn, path: parentOf(path), entry: false, folder: false });
      this.unsure(`it ${kind}s a path that is known only when it runs`);
      if (path.startsWith(`/${UNKNOWN}`)) return;
    }
    if (this.doubtful) access.spares ??= this.doubtful.get(path);
    this.effects.accesses.push(access);
    if (!this.#made?.links.size) return;
    const original = entry ? childOf(this.#original(parentOf(path)), nameOf(path)) : this.#original(path);
    if (original !== path) this.effects.accesses.push({ ...access, path: original });
  }

  isFolder(path: string): boolean {
    return this.#made?.folders.has(path) || isFolder(this.#original(path));
  }

  hasWritten(path: string): boolean {
    return this.#made?.texts.has(path) ?? false;
  }

  /** What the file holds at this point of the command. */
  contents(path: string): Text {
    const made = this.#made?.texts.get(path);
    if (made) return this.joined(made);
    const original = this.#original(path);
    return this.lazy(() => readText(original) ?? UNKNOWN);
  }

  store(path: string, text: Text, append: boolean): void {
    const before = append ? (this.made.texts.get(path) ?? [this.lazy(() => readText(path) ?? "")]) : [];
    before.push(text);
    this.made.texts.set(path, before);
  }
}
