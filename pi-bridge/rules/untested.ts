/** The ways in which a call may commit something other than the work tree, which is what git reports on and tests run on. */
import type { Run } from "../shell/effects.ts";
import { realPath } from "../shell/files/disk.ts";
import { below, resolvePath, type Host } from "../shell/files/paths.ts";
import { hasWildcard } from "../shell/files/wildcard.ts";
import type { Evidence, Moment } from "./conditions.ts";

/** A command ahead of those that matched, such as `git stash pop`, that brings in changes which cannot be seen yet. */
export function unseenChange({ runs: matched }: Evidence, { runs }: Moment): string | undefined {
  const index = runs.findIndex(({ leavesChanges }) => leavesChanges);
  const [run, ...later] = index < 0 ? [] : runs.slice(index);
  const isAhead = run && matched.some((match) => later.includes(match.run));
  return isAhead ? [run.program, ...run.invocation.path].join(" ") : undefined;
}

/** Whether the call commits the file as it is staged now. */
export function commitsAsStaged(
  file: string,
  { runs: matched }: Evidence,
  { runs, ground }: Moment,
): boolean {
  const commit = matched.find(({ run }) => isGit(run, "commit"))?.run;
  if (!commit || commit.invocation.given?.has("all") || commit.invocation.operands.length > 0) return false;
  return !runs.slice(0, runs.indexOf(commit)).some((run) => restages(run, file, ground.host));
}

function restages(run: Run, file: string, host: Host): boolean {
  if (!["add", "reset", "restore"].some((name) => isGit(run, name))) return false;
  const paths = run.invocation.operands.filter((word) => word !== "HEAD");
  const covers = (word: string): boolean =>
    hasWildcard(word) ||
    word.startsWith(":") ||
    below(realPath(host, resolvePath(host, run.cwd, word)), file) !== undefined;
  return paths.length === 0 || paths.some(covers);
}

function isGit({ program, invocation }: Run, subcommand: string): boolean {
  return program === "git" && invocation.path[0] === subcommand;
}
