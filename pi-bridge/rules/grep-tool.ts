import type { Access } from "../shell/effects.ts";
import { searchFilter } from "../shell/files/ignore.ts";

/** What Pi's `grep` tool reads: hidden files too, but not those that git ignores. */
export function searchOf(path: string, { glob }: Record<string, unknown>): Access {
  const search = { globs: typeof glob === "string" && glob ? [glob] : [], hidden: true, ignored: false };
  return { kind: "read", path, tree: { accepts: searchFilter(path, search) } };
}
