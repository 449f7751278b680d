/** The project's other checkouts, as `git worktree` makes them. A file in one counts as the project's file of that name. */
import { foldersUpFrom } from "../layout.ts";
import { entryAt, isFolder, list, readText, realPath, targetAt } from "../shell/files/disk.ts";
import { below, childOf, nameOf, parentOf, resolvePath, type Host } from "../shell/files/paths.ts";
import { hasSettled } from "./ticks.ts";

export class WorkTrees {
  readonly #host: Host;
  readonly #root: string;
  /** The top of the project's own work tree. The project may be a folder in it. */
  readonly #top: string;
  /** The folder that all of the repository's work trees share. */
  readonly #common: string;
  /** Git's list of the linked work trees, and then the file in it that says where each is. */
  #register: string[];
  #changed = 0;
  /** The top of each work tree, innermost first. Empty where there is only the project's own. */
  #tops: string[] = [];

  /** `root` is a real path. */
  constructor(host: Host, root: string) {
    this.#host = host;
    this.#root = root;
    this.#top = foldersUpFrom(root).find((folder) => entryAt(childOf(folder, ".git"))) ?? root;
    const git = childOf(this.#top, ".git");
    const own = this.#pathIn(git) ?? git;
    this.#common = this.#pathIn(childOf(own, "commondir")) ?? own;
    this.#register = [childOf(this.#common, "worktrees")];
  }

  /** Reads git's list again if it has changed. */
  refresh(): void {
    let changed = 0;
    for (const path of this.#register) changed = Math.max(changed, targetAt(path)?.ctimeMs ?? 0);
    if (changed === this.#changed) return;
    this.#changed = hasSettled(changed) ? changed : NaN;
    const folder = childOf(this.#common, "worktrees");
    const files = list(folder).map(({ name }) => `${folder}/${name}/gitdir`);
    this.#register = [folder, ...files];
    this.#tops = [this.#common, ...files.flatMap((file) => this.#pathIn(file) ?? [])]
      .filter((git) => nameOf(git) === ".git")
      .map((git) => realPath(this.#host, parentOf(git)))
      .sort((a, b) => b.length - a.length);
  }

  /** The project's root in the other checkout that a real path lies in. */
  rootAround(path: string): string | undefined {
    const top = this.#tops.find((each) => below(each, path) !== undefined);
    if (top === undefined || top === this.#top) return undefined;
    // Git goes on listing a work tree that was moved by hand, and another repository may have taken its place.
    const git = childOf(top, ".git");
    if (isFolder(git) && git !== realPath(this.#host, this.#common)) return undefined;
    return childOf(top, below(this.#top, this.#root) ?? "");
  }

  /** The path in the project that answers to a real path in another checkout. */
  twinOf(path: string): string | undefined {
    const root = this.rootAround(path);
    const inner = root && below(root, path);
    return inner === undefined ? undefined : childOf(this.#root, inner);
  }

  /** Whether the project's root in another checkout lies below this real path. */
  holdsAny(folder: string): boolean {
    return this.#tops.some((top) => below(folder, this.rootAround(top) ?? folder));
  }

  /** The path that one of git's one-line files names. */
  #pathIn(file: string): string | undefined {
    const text = readText(file)?.replace("gitdir: ", "").trim();
    return text ? resolvePath(this.#host, parentOf(file), text) : undefined;
  }
}
