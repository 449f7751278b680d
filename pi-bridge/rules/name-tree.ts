/** Globs filed under the names in their bases, and the links that lie on the way to those. */
import { entryAt, list, realPath, targetAt } from "../shell/files/disk.ts";
import { below, namesIn, pathKey, type Host } from "../shell/files/paths.ts";
import type { Glob, GlobSet, Ground } from "./globs.ts";
import { hasSettled } from "./ticks.ts";

export interface Member {
  set: GlobSet;
  glob: Glob;
}

/** One name on the way to the base of some glob. */
export interface Node {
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

/** For more names than this, one listing is cheaper than a look at each. */
const MANY = 16;

export class NameTree {
  readonly top: Node = nodeAt("");
  readonly #ground: Ground;
  /** The folders below which links are watched for, by path. */
  readonly #watched = new Map<string, Node>();

  constructor(ground: Ground) {
    this.#ground = ground;
  }

  add(member: Member): void {
    const { base } = member.glob;
    const anchor = this.#ground.anchors.find(({ real }) => below(real, base) !== undefined);
    const start = anchor?.real ?? base.slice(0, base.indexOf("/") + 1);
    const watched =
      this.#watched.get(start) ??
      this.#descend(this.top, (start.endsWith("/") ? start.slice(0, -1) : start).split("/"));
    this.#watched.set(start, watched);
    this.#descend(watched, namesIn(base.slice(start.length)), true).members.push(member);
  }

  /** Like `add`, but links on the way to the base are resolved now, and not watched. */
  addFixed(member: Member): void {
    const { base } = member.glob;
    for (const path of new Set([base, realPath(this.#ground.host, base)]))
      this.#descend(this.top, path.split("/")).members.push(member);
  }

  /** The links as they are now. A folder is looked into again only when it has changed. */
  links(): Link[] {
    const links: Link[] = [];
    const folders = new Set(this.#watched.values());
    for (const folder of folders) {
      const seen = survey(folder, this.#ground.host);
      for (const { path } of seen.links)
        links.push({ spelled: path, real: realPath(this.#ground.host, path) });
      for (const inner of seen.folders) folders.add(inner);
    }
    return links;
  }

  #descend(from: Node, names: readonly string[], follow = false): Node {
    let node = from;
    for (const name of names) {
      const key = pathKey(this.#ground.host, name);
      const path = node === this.top ? name : `${node.path}/${name}`;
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
  folder.seen = { changed: hasSettled(changed) ? changed : NaN, links: [], folders: [] };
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
