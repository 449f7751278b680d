/** Patterns in the style of .gitignore, which git, ripgrep and most formatters use to pass files by. */
import { entryAt, readText } from "./disk.ts";
import { below, childOf, namesIn, parentOf } from "./paths.ts";
import { expandBraces, fit } from "./wildcard.ts";

export type Filter = (relative: string, isFolder: boolean) => boolean;

/** A filter that is made at its first use, which comes only if some rule guards a file that it might pass. */
export function onDemand(make: () => Filter): Filter {
  let filter: Filter | undefined;
  return (relative, isFolder) => (filter ??= make())(relative, isFolder);
}

/** True where the last pattern that matches is a plain one, false where it has a `!`, and undefined if none matches. */
export type Listing = (relative: string, isFolder: boolean) => boolean | undefined;

export function listing(patterns: readonly string[]): Listing {
  const rules = patterns
    .flatMap((pattern) => expandBraces(pattern))
    .map((pattern) => {
      const body = pattern.replace(/^!/, "").replace(/^\.\//, "/");
      const anchored = body.slice(0, -1).includes("/");
      const glob = namesIn((anchored ? body : `**/${body}`).replace(/\/\*\*$/, "/*/**"));
      return { glob, listed: !pattern.startsWith("!"), foldersOnly: body.endsWith("/") };
    });
  return (relative, isFolder) => {
    const names = namesIn(relative);
    return rules.findLast((rule) => (isFolder || !rule.foldersOnly) && fit(rule.glob, names).exact)?.listed;
  };
}

/** The top of the git work tree that holds `folder`. */
export function workTreeOf(folder: string): string | undefined {
  if (entryAt(childOf(folder, ".git"))) return folder;
  return parentOf(folder) === folder ? undefined : workTreeOf(parentOf(folder));
}

/**
 * Tells which entries below `folder` are ignored by git, or by one of the `others`: further ignore files that a
 * program honours. It looks at the entry alone, so the caller must stay out of ignored folders.
 */
export function ignoredBelow(folder: string, others: readonly string[] = []): Filter {
  let workTree: { top: string | undefined } | undefined;
  const listings = new Map<string, Listing>();

  function listingIn(dir: string, top: string | undefined): Listing {
    const ofGit = top === undefined ? [] : dir === top ? [".git/info/exclude", ".gitignore"] : [".gitignore"];
    const lines = [...ofGit, ...others].flatMap((name) => readText(childOf(dir, name))?.split("\n") ?? []);
    return listing(lines.map((line) => line.trim()).filter((line) => line !== "" && !line.startsWith("#")));
  }

  return (relative, isFolder) => {
    const { top } = (workTree ??= { top: workTreeOf(folder) });
    const path = childOf(folder, relative);
    for (let dir = parentOf(path); ; dir = parentOf(dir)) {
      const known = listings.get(dir) ?? listingIn(dir, top);
      listings.set(dir, known);
      const ignored = known(below(dir, path) ?? "", isFolder);
      if (ignored !== undefined) return ignored;
      if (dir === (top ?? folder) || dir === parentOf(dir)) return false;
    }
  };
}

export interface Search {
  globs: readonly string[];
  hidden: boolean;
  ignored: boolean;
}

/** The files that ripgrep opens below `folder`. A glob has the last word, over hidden and ignored files too. */
export function searchFilter(folder: string, { globs, hidden, ignored }: Search): Filter {
  const chosen = listing(globs);
  const onlyChosen = globs.some((glob) => !glob.startsWith("!"));
  const isIgnored = ignoredBelow(folder, [".ignore", ".rgignore"]);
  return (relative, isFolder) => {
    const choice = chosen(relative, isFolder);
    if (choice !== undefined) return choice;
    if (onlyChosen && !isFolder) return false;
    return (hidden || !/(^|\/)\.[^/]*$/.test(relative)) && (ignored || !isIgnored(relative, isFolder));
  };
}
