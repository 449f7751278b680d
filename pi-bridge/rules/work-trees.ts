/** The project's other checkouts, as `git worktree` makes them. A file in one counts as the project's file of that name. */
import { foldersUpFrom } from "../layout.ts";
import { entryAt, list, readText, realPath, targetAt } from "../shell/files/disk.ts";
import { below, childOf, nameOf, parentOf, resolvePath, type Host } from "../shell/files/paths.ts";
import { hasSettled } from "./ticks.ts";

export class WorkTrees {
  readonly #host: Host;
  readonly #root: string;
  /** The top of the project's own work tree. The project may be a folder in it. */
  readonly #top: string;
  /** Where git lists the linked work trees. */
  readonly #register: string;
  #changed = 0;
  /** The project's root in each work tree, innermost first. Empty where there is only its own. */
  #roots: string[] = [];

  /** `root` is a real path. */
  constructor(host: Host, root: string) {
    this.#host = host;
    this.#root = root;
    this.#top = foldersUpFrom(root).find((folder) => entryAt(childOf(folder, ".git"))) ?? root;
    const git = childOf(this.#top, ".git");
    const own = this.#pathIn(git, this.#top) ?? git;
    this.#register = childOf(this.#pathIn(childOf(own, "commondir"), own) ?? own, "worktrees");
  }

  /** Reads git's list again if it has changed. */
  refresh(): void {
    const changed = targetAt(this.#register)?.ctimeMs ?? 0;
    if (changed === this.#changed) return;
    this.#changed = hasSettled(changed) ? changed : NaN;
    const linked = list(this.#register).flatMap(({ name }) => {
      const folder = childOf(this.#register, name);
      return this.#pathIn(childOf(folder, "gitdir"), folder) ?? [];
    });
    const inner = below(this.#top, this.#root) ?? "";
    this.#roots = [parentOf(this.#register), ...linked]
      .filter((git) => nameOf(git) === ".git")
      .map((git) => childOf(realPath(this.#host, parentOf(git)), inner))
      .sort((a, b) => b.length - a.length);
  }

  /** The root of the other checkout that a real path lies in. */
  around(path: string): string | undefined {
    const root = this.#roots.find((each) => below(each, path) !== undefined);
    return root === this.#root ? undefined : root;
  }

  /** The path in the project that answers to a real path in another checkout. */
  twinOf(path: string): string | undefined {
    const root = this.around(path);
    return root && childOf(this.#root, below(root, path) ?? "");
  }

  /** The path that one of git's one-line files names. */
  #pathIn(file: string, base: string): string | undefined {
    const text = readText(file)?.replace("gitdir: ", "").trim();
    return text ? resolvePath(this.#host, base, text) : undefined;
  }
}
