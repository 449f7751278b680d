/** The globs of a rule, as people type them. */
import { sep } from "node:path";
import { realPath } from "../shell/files/disk.ts";
import {
  below,
  childOf,
  expandHome,
  namesIn,
  pathKey,
  resolvePath,
  type Host,
} from "../shell/files/paths.ts";
import {
  escapeWildcards,
  expandBraces,
  fit,
  hasWildcard,
  unescapeWildcards,
} from "../shell/files/wildcard.ts";
import { WorkTrees } from "./work-trees.ts";

/** Where globs are read from. */
export interface Ground {
  host: Host;
  /** The real path of the project's root. */
  root: string;
  /** The folders that most globs start in. Links above them are followed once, and not watched. */
  anchors: { spelled: string; real: string }[];
  workTrees: WorkTrees;
}

export function groundOf(host: Host, root: string, agentDir: string): Ground {
  const anchors = [root, agentDir, host.home].map((folder) => {
    const spelled = resolvePath(host, folder, folder);
    return { spelled, real: realPath(host, spelled) };
  });
  const real = anchors[0]?.real ?? root;
  return { host, root: real, anchors, workTrees: new WorkTrees(host, real) };
}

export interface Glob {
  /** As the rule spells it. */
  text: string;
  /** The folder or file that all its matches are in. */
  base: string;
  /** The parts after `base`, as path keys. */
  rest: string[];
  /** Text that every match has in it, to rule most paths out at a glance. */
  needle: string;
}

/** The value of one key, such as `writes`. Its globs are asked for, and parsed, when they are first needed. */
export class GlobSet {
  readonly #texts: () => readonly string[];
  readonly #ground: Ground;
  #parsed: { includes: Glob[]; excludes: Glob[] } | undefined;

  constructor(texts: () => readonly string[], ground: Ground) {
    this.#texts = texts;
    this.#ground = ground;
  }

  get includes(): Glob[] {
    return this.#globs.includes;
  }

  excludes(path: string): boolean {
    const { host } = this.#ground;
    return this.#globs.excludes.some(({ base, rest }) => {
      const inside = below(pathKey(host, base), pathKey(host, path));
      return inside !== undefined && fit(rest, namesIn(inside)).covers;
    });
  }

  get #globs(): { includes: Glob[]; excludes: Glob[] } {
    if (this.#parsed) return this.#parsed;
    const includes: Glob[] = [];
    const excludes: Glob[] = [];
    for (const text of this.#texts().map((typed) => typed.trim())) {
      if (text.startsWith("!")) excludes.push(...parseGlob(text.slice(1), this.#ground));
      else includes.push(...parseGlob(text, this.#ground));
    }
    if (includes.length === 0) includes.push(...parseGlob("**", this.#ground));
    return (this.#parsed = { includes, excludes });
  }
}

/** The glob that matches just this file or folder. */
export function literalGlob(path: string): string {
  const glob = escapeWildcards(path.replaceAll(sep, "/"));
  return glob.startsWith("!") || glob.startsWith("~") ? `./${glob}` : glob;
}

/** Each glob that the braces spell out. It throws if they are too many. */
export function spellingsOf(text: string): string[] {
  return expandBraces(withSlashes(text));
}

function parseGlob(text: string, ground: Ground): Glob[] {
  return spellingsOf(text).map((glob) => {
    const parts = glob.split("/");
    const wild = parts.findIndex(hasWildcard);
    const literal = wild < 0 ? glob : parts.slice(0, wild).join("/") || (wild > 0 ? "/" : "");
    const rest = wild < 0 ? [] : namesIn(pathKey(ground.host, parts.slice(wild).join("/")));
    const lastName = rest.findLast((part) => part !== "**");
    return {
      text,
      base: baseOf(unescapeWildcards(literal), ground),
      rest: rest.flatMap(spreadStars),
      needle: lastName === undefined ? "" : (/[\w.-]*$/.exec(lastName)?.[0] ?? ""),
    };
  });
}

/** A backslash is a Windows separator, unless it plainly escapes something. */
function withSlashes(text: string): string {
  if (!text.includes("\\")) return text;
  const escapes = text.includes("/") || /\\[\]},)]/.test(text);
  return text.replace(/\\([\\*?[\]{}(),!]?)/g, (all, char: string) => (escapes && char ? all : `/${char}`));
}

/** `**.ts` is meant as a `.ts` file at any depth. */
function spreadStars(part: string): string[] {
  return part.startsWith("**") && (part[2] ?? "*") !== "*" ? ["**", part.slice(1)] : [part];
}

function baseOf(literal: string, { host, root, anchors }: Ground): string {
  const path = resolvePath(host, root, expandHome(host, literal));
  if (below(root, path) !== undefined) return path;
  for (const { spelled, real } of anchors) {
    const inside = below(spelled, path);
    if (inside !== undefined) return childOf(real, inside);
  }
  return path;
}
