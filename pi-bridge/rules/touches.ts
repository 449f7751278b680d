/** Which guarded files a call's reads or writes come to. */
import { LIMITS, type Access, type Tree } from "../shell/effects.ts";
import { entryAt, realEntry, realPath, walk } from "../shell/files/disk.ts";
import { childOf } from "../shell/files/paths.ts";
import type { GlobIndex, Lookup, Matched, Query } from "./glob-index.ts";
import type { Glob, GlobSet } from "./globs.ts";
import type { Link } from "./name-tree.ts";

export interface Touch {
  /** The real path. */
  file: string;
  glob: Glob;
  access: Access;
  byTwin?: Matched["byTwin"];
}

/** Formatting the whole project, or resetting files that have no changes, leaves them as good as they were. */
export function altersFile({ access, file }: Touch): boolean {
  return !access.spares?.(file);
}

/** A folder is searched no further for a key that has this many files. */
export const MAX_FILES = 1000;

export class Touches {
  readonly bySet = new Map<GlobSet, Touch[]>();
  /** The keys for which a folder was too large to search. */
  readonly undecided = new Set<GlobSet>();
  readonly #budget = { entries: LIMITS.entries };
  /** The disk is asked for each index's links once. */
  readonly #links = new Map<GlobIndex, Link[]>();

  constructor(accesses: readonly Access[], indexFor: (access: Access) => GlobIndex) {
    accesses.forEach((access) => this.#follow(access, indexFor(access)));
  }

  #follow(access: Access, index: GlobIndex): void {
    if (index.isEmpty) return;
    const { path, tree } = access;
    const { host } = index.ground;
    const real = access.entry
      ? realEntry(host, path)
      : realPath(host, path, !access.ifPresent && (access.kind === "read" || access.inPlace));
    const { matches, leads, holdsBase } = this.#lookUp(index, {
      real,
      spelled: path,
      isTree: tree !== undefined,
      isWhole: access.entry === true || access.inPlace,
    });
    // What a glob names by way of a link goes with that link.
    if (holdsBase && access.entry && entryAt(real)?.isSymbolicLink()) this.#search(access, {}, real, index);
    if (matches.length === 0 && !(tree && (holdsBase || leads.length > 0))) return;
    const entry = entryAt(tree?.like ?? real);
    if (!entry && access.ifPresent) return;
    const isFolder = entry?.isDirectory() ?? false;
    if (isFolder && tree) this.#search(access, tree, real, index);
    // A program that takes files passes a folder by, and a filter may leave nothing in it.
    if (isFolder && !access.folder && (!tree || tree.accepts)) return;
    this.#record(matches, { file: real, access });
  }

  #search(access: Access, tree: Tree, real: string, index: GlobIndex): void {
    const finished = walk(tree.like ?? real, this.#budget, (relative, entry) => {
      const file = childOf(real, relative);
      const found = this.#lookUp(index, {
        real: file,
        spelled: childOf(access.path, relative),
        isTree: entry.isDirectory(),
      });
      if (entry.isDirectory()) {
        const isOpen = found.leads.some(({ set }) => (this.bySet.get(set)?.length ?? 0) < MAX_FILES);
        return (found.holdsBase || isOpen) && (tree.accepts?.(relative, true) ?? true);
      }
      const isLink = entry.isSymbolicLink();
      const leadsToBase = isLink && found.holdsBase && access.entry && !tree.like;
      // A search does not open the links that it meets.
      if (!(found.matches.length > 0 || leadsToBase) || (access.kind === "read" && isLink)) return false;
      if (tree.accepts?.(relative, false) === false) return false;
      if (leadsToBase) this.#follow({ ...access, path: file }, index);
      else this.#record(found.matches, { file, access });
      return false;
    });
    if (!finished) for (const set of index.reaching(real)) this.undecided.add(set);
  }

  #lookUp(index: GlobIndex, query: Query): Lookup {
    const links = this.#links.get(index) ?? index.links();
    this.#links.set(index, links);
    return index.lookup(query, links);
  }

  #record(matches: readonly Matched[], touch: Omit<Touch, "glob">): void {
    for (const { set, glob, byTwin } of matches) {
      const touches = this.bySet.get(set) ?? [];
      this.bySet.set(set, touches);
      touches.push({ ...touch, glob, byTwin });
    }
  }
}
