/** Finds the globs that match a path, at a cost that does not grow with their number. */
import { entryAt, list, realPath, targetAt } from "../shell/files/disk.ts";
import { below, childOf, namesIn, pathKey, type Host } from "../shell/files/paths.ts";
import { fit } from "../shell/files/wildcard.ts";
import { isExcluded, type Glob, type GlobSet, type Ground } from "./globs.ts";

export interface Member {
  set: GlobSet;
  glob: Glob;
}

/** One name on the way to the base of some glob. */
interface Node {
  path: string;
  children: Map<string, Node>;
  members: Member[];
  /** The children that may turn out to be links, or lead to one. */
  followed: Map<string, Node>;
  /** Which children are links and which are folders, as of the folder's `changed` time. */
  seen?: { changed: number; links: Node[]; folders: Node[] };
}

/** A link on the way to a glob's base: what lies under `real` is also known to the glob under `spelled`. */
export interface Link {
  spelled: string;
  real: string;
}

export interface Query {
  real: string;
  spelled: string;
  /** Whether it matters what could match below the path. */
  isTree: boolean;
}

export interface Lookup {
  /** The globs that match the path. */
  matches: Member[];
  /** The globs that could match something below it, by a wildcard. */
  leads: Member[];
  /** Whether the base of some glob is below it. */
  holdsBase: boolean;
}

/** File systems keep time in ticks, so a folder changed this recently could change again and look the same. */
const TICK_MS = 20;
/** For more names than this, one listing is cheaper than a look at each. */
const MANY = 16;

export class GlobIndex {
  readonly ground: Ground;
  readonly #sets: GlobSet[] = [];
  readonly #top: Node = nodeAt("");
  /** The folders below which links are watched for, by path. */
  readonly #watched = new Map<string, Node>();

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

  add(set: GlobSet): void {
    this.#sets.push(set);
    for (const glob of set.includes) {
      const anchor = this.ground.anchors.find(({ real }) => below(real, glob.base) !== undefined);
      const start = anchor?.real ?? glob.base.slice(0, glob.base.indexOf("/") + 1);
      const watched =
        this.#watched.get(start) ?? this.#descend(this.#top, start.replace(/\/$/, "").split("/"));
      this.#watched.set(start, watched);
      this.#descend(watched, namesIn(glob.base.slice(start.length)), true).members.push({ set, glob });
    }
  }

  /** Like `add`, but links on the way to the globs' bases are resolved once, and cost later calls nothing. */
  addFixed(set: GlobSet): void {
    this.#sets.push(set);
    for (const glob of set.includes) {
      for (const base of new Set([glob.base, realPath(this.ground.host, glob.base)])) {
        this.#descend(this.#top, base.split("/")).members.push({ set, glob });
      }
    }
  }

  /** The links as they are now. A folder is looked into again only when it has changed. */
  links(): Link[] {
    const links: Link[] = [];
    const folders = new Set(this.#watched.values());
    for (const folder of folders) {
      const seen = survey(folder, this.ground.host);
      for (const { path } of seen.links)
        links.push({ spelled: path, real: realPath(this.ground.host, path) });
      for (const inner of seen.folders) folders.add(inner);
    }
    return links;
  }

  /** Looks up a file by its real path, by the way the call spelled it, and by any link that a glob goes through. */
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
    return found;
  }

  #collect(path: string, { real, isTree }: Query, found: Lookup): void {
    const { host } = this.ground;
    const key = path === "/" ? "" : pathKey(host, path);
    const names = key.split("/");
    let node: Node | undefined = this.#top;
    for (let depth = 0; node && depth < names.length;) {
      node = node.children.get(names[depth++] ?? "");
      for (const member of node?.members ?? []) {
        if (!isTree && !key.includes(member.glob.needle)) continue;
        const { covers, leads } = fit(member.glob.rest, names.slice(depth));
        if (!(covers || leads) || isExcluded(member.set, path, host)) continue;
        if (path !== real && isExcluded(member.set, real, host)) continue;
        if (covers) found.matches.push(member);
        found.leads.push(member);
      }
    }
    found.holdsBase ||= node !== undefined && node.children.size > 0;
  }

  #descend(from: Node, names: readonly string[], follow = false): Node {
    let node = from;
    for (const name of names) {
      const key = pathKey(this.ground.host, name);
      const path = node === this.#top ? name : `${node.path}/${name}`;
      const child = node.children.get(key) ?? nodeAt(path);
      node.children.set(key, child);
      if (follow) node.followed.set(key, child);
      node = child;
    }
    return node;
  }
}

function nodeAt(path: string): Node {
  return { path, children: new Map(), members: [], followed: new Map() };
}

function survey(folder: Node, host: Host): NonNullable<Node["seen"]> {
  const changed = targetAt(`${folder.path}/`)?.ctimeMs ?? 0;
  if (folder.seen?.changed === changed) return folder.seen;
  const settled = Math.abs(Date.now() - changed) > TICK_MS;
  folder.seen = { changed: settled ? changed : NaN, links: [], folders: [] };
  const listed =
    folder.followed.size > MANY &&
    new Map(list(folder.path).map((entry) => [pathKey(host, entry.name), entry]));
  for (const [key, child] of changed === 0 ? [] : folder.followed) {
    const entry = listed ? listed.get(key) : entryAt(child.path);
    if (entry?.isSymbolicLink()) folder.seen.links.push(child);
    if (entry && child.followed.size > 0) folder.seen.folders.push(child);
  }
  return folder.seen;
}
