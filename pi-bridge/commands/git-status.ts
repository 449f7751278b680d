/** Asks git for the uncommitted files, in every repository that a rule's globs reach. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { foldersUpFrom } from "../layout.ts";
import type { Change } from "../rules/candidate.ts";
import { LIMITS, refusalFor } from "../shell/effects.ts";
import { walk } from "../shell/files/disk.ts";
import { quoted, reportOf, type CommandResult } from "./run.ts";

/** A shell's start-up files may print anything before it. */
const START = "hooklens:status";
const STATUS =
  "status --porcelain -z --no-renames --untracked-files=all --ignored=matching --ignore-submodules=none";

export interface Status {
  changed: Change[];
  /** Git names a submodule or a clone as a whole, and not the files in it. */
  repositories: string[];
}

/** `places` are the files and folders that are asked about. */
export async function uncommittedFiles(
  root: string,
  places: readonly string[],
  statusIn: (folder: string) => Promise<Status>,
): Promise<Change[]> {
  const folders = new Set([
    repositoryAround(root) ?? root,
    ...places.flatMap((place) => repositoryAround(place) ?? repositoriesBelow(place)),
  ]);
  const files: Change[][] = [];
  for (const folder of folders) {
    const { changed, repositories } = await statusIn(folder);
    files.push(changed);
    for (const inner of repositories)
      if (foldersUpFrom(inner).some((above) => places.includes(above))) folders.add(inner);
  }
  return files.flat();
}

/** Git names files from the top of the work tree, which may be above `folder`. */
export async function gitStatus(
  folder: string,
  run: (script: string) => Promise<CommandResult>,
): Promise<Status> {
  const git = `LC_ALL=C git -C ${quoted(folder)} --no-optional-locks`;
  const result = await run(
    `printf '${START}\\0' && ${git} rev-parse --show-cdup && printf '\\0' && ${git} ${STATUS}`,
  );
  if (result.failure && result.output.includes("not a git repository"))
    return { changed: [], repositories: [] };
  if (result.failure) throw new Error(reportOf("git status", result));
  const [, report] = result.stdout?.split(`${START}\0`) ?? [];
  if (report === undefined) throw new Error("`git status` gave no report that could be read.");

  const [up = "", ...entries] = report.split("\0").slice(0, -1);
  const pathIn = (entry: string): string => resolve(folder, up.trim(), entry.slice("XY ".length));
  return {
    changed: entries
      .filter((entry) => !entry.startsWith("!!"))
      .map((entry) => ({ path: pathIn(entry), isStale: /^[MAT][MDT]/.test(entry) })),
    repositories: entries.map(pathIn).filter(isRepository),
  };
}

function isRepository(folder: string): boolean {
  return existsSync(join(folder, ".git"));
}

function repositoryAround(place: string): string | undefined {
  return foldersUpFrom(place).find(isRepository);
}

function repositoriesBelow(place: string): string[] {
  const found: string[] = [];
  const finished = walk(place, { entries: LIMITS.entries }, (relative, entry) => {
    if (!entry.isDirectory() || entry.name === "node_modules") return false;
    const folder = join(place, relative);
    if (!isRepository(folder)) return true;
    found.push(folder);
    return false;
  });
  if (!finished) throw new Error(refusalFor("entries"));
  return found;
}
