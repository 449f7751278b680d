/** Finds the globs that match a path, at a cost that does not grow with their number. */
import { realPath } from "../shell/files/disk.ts";
import { below, childOf, pathKey } from "../shell/files/paths.ts";
import { fit } from "../shell/files/wildcard.ts";
import type { Glob, GlobSet, Ground } from "./globs.ts";
import { NameTree, type Link, type Member, type Node } from "./name-tree.ts";

export interface Query {
  real: string;
  spelled: string;
  /** Whether it matters what could match below the path. */
  isTree: boolean;
  /** Whether it is the top of what is removed or moved. Removing a whole checkout takes nothing from the project. */
  isWhole?: boolean | undefined;
}

export interface Matched extends Member {
  /** It matches the project's file of the same name as this one, which is in another checkout. */
  byTwin?: boolean | undefined;
}

export interface Lookup {
  /** The globs that match the path. */
  matches: Matched[];
  /** The globs that could match something below it, by a wildcard. */
  leads: Member[];
  /** Whether the base of some glob is below it. */
  holdsBase: boolean;
}

export class GlobIndex {
  readonly ground: Ground;
  readonly #sets: GlobSet[] = [];
  readonly #fixed = new Set<GlobSet>();
  #built: NameTree | undefined;

  constructor(ground: Ground) {
    this.ground = ground;
  }

  get isEmpty(): boolean {
    return this.#sets.length === 0;
  }

  /** The keys that could match something in this folder. */
  reaching(folder: string): GlobSet[] {
    const overlaps = ({ base }: Glob): boolean => {
      const real = realPath(this.ground.host, base);
      return (below(folder, real) ?? below(real, folder)) !== undefined;
    };
    return this.#sets.filter(({ includes }) => includes.some(overlaps));
  }

  /** Links on the way to the bases of a `fixed` set are resolved once, and cost later calls nothing. */
  add(set: GlobSet, fixed: boolean): void {
    this.#sets.push(set);
    if (fixed) this.#fixed.add(set);
  }

  links(): Link[] {
    this.ground.workTrees.refresh();
    return this.#tree.links();
  }

  /** Looks up a file by its real path, by the way the call spelled it, by its twin in the project, and by any link that a glob goes through. */
  lookup(query: Query, links: readonly Link[]): Lookup {
    const { real, spelled } = query;
    const found: Lookup = { matches: [], leads: [], holdsBase: false };
    this.#collect(real, query, found);
    if (spelled !== real) this.#collect(spelled, query, found);
    for (const link of links) {
      const inside = below(link.real, real);
      if (inside !== undefined) this.#collect(childOf(link.spelled, inside), query, found);
      else found.holdsBase ||= below(real, link.real) !== undefined;
    }
    this.#collectTwins(query, found);
    return found;
  }

  /** Those of some real paths that match one key. */
  matching(set: GlobSet, files: readonly string[]): { file: string; glob: Glob }[] {
    const links = files.length > 0 ? this.links() : [];
    return files.flatMap((file) => {
      const { matches } = this.lookup({ real: file, spelled: file, isTree: false }, links);
      const member = matches.find((match) => match.set === set);
      return member ? [{ file, glob: member.glob }] : [];
    });
  }

  #collectTwins(query: Query, found: Lookup): void {
    const { workTrees } = this.ground;
    const twin = workTrees.twinOf(query.real);
    found.holdsBase ||= query.isTree && !query.isWhole && workTrees.holdsAny(query.real);
    if (!twin || (query.isWhole && twin === this.ground.root)) return;
    const own = found.matches.length;
    this.#collect(twin, query, found);
    found.matches.push(...found.matches.splice(own).map((member) => ({ ...member, byTwin: true })));
  }

  #collect(path: string, { real, isTree }: Query, found: Lookup): void {
    const { host } = this.ground;
    const key = path === "/" ? "" : pathKey(host, path);
    const names = key.split("/");
    let node: Node | undefined = this.#tree.top;
    for (let depth = 0; node && depth < names.length;) {
      node = node.children.get(names[depth++] ?? "");
      if (!node?.members.length) continue;
      for (const member of node.members) {
        if (!isTree && !key.includes(member.glob.needle)) continue;
        const { covers, leads } = fit(member.glob.rest, names.slice(depth));
        if (!(covers || leads) || member.set.excludes(path)) continue;
        if (path !== real && member.set.excludes(real)) continue;
        if (covers) found.matches.push(member);
        found.leads.push(member);
      }
    }
    found.holdsBase ||= node !== undefined && node.children.size > 0;
  }

  /** Built at the first call that reads or writes, as the case may be. */
  get #tree(): NameTree {
    if (this.#built) return this.#built;
    const tree = new NameTree(this.ground);
    for (const set of this.#sets) {
      for (const glob of set.includes) {
        if (this.#fixed.has(set)) tree.addFixed({ set, glob });
        else tree.add({ set, glob });
      }
    }
    return (this.#built = tree);
  }
}
