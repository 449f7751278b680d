/** Which checkouts a call acts in. That is where git is asked, and where a rule's command runs. */
import { foldersUpFrom } from "../layout.ts";
import { UNKNOWN, type Run } from "../shell/effects.ts";
import { entryAt, realPath } from "../shell/files/disk.ts";
import { below, childOf, nativePath, type Host } from "../shell/files/paths.ts";
import type { Evidence } from "./conditions.ts";
import type { Ground } from "./globs.ts";

/** The project's root in each work tree that the evidence lies in. */
export function rootsOf(when: readonly Evidence[], { host, root, workTrees }: Ground): string[] {
  const places = when.flatMap(({ runs, writes, reads, wrote }) =>
    runs.length > 0
      ? runs.map(({ run }) => realPath(host, run.cwd))
      : [...writes, ...reads, ...wrote].map(({ file }) => file),
  );
  workTrees.refresh();
  const roots = places.length > 0 ? places.map((place) => workTrees.rootAround(place) ?? root) : [root];
  return [...new Set(roots)].map((each) => nativePath(host, each));
}

/** A git command in one repository has nothing to do with the changes in another. */
export function bearsOn({ runs }: Evidence, host: Host): (file: string) => boolean {
  const tops = runs.map(({ run }) => repositoryOf(run, host));
  return (file) =>
    tops.length === 0 || tops.some((top) => top === undefined || below(top, file) !== undefined);
}

/** Nothing where it cannot be told. A folder in no repository may be about to become one. */
function repositoryOf({ program, invocation, cwd }: Run, host: Host): string | undefined {
  const isRedirected = invocation.outer.some(({ names }) => names.includes("git-dir"));
  if (program !== "git" || isRedirected || cwd.includes(UNKNOWN)) return undefined;
  const folder = realPath(host, cwd);
  return foldersUpFrom(folder).find((above) => entryAt(childOf(above, ".git"))) ?? folder;
}
