/**
 * The one place that changes files. A broken file stops Pi from starting, so every new text is first written in full
 * under a name that Pi ignores, and only then renamed into place.
 */
import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { lock } from "proper-lockfile";
import { type Change, Conflict, type FileEdit, type Move, Refusal } from "./change.ts";
import { readText, refusalOf } from "./files.ts";

const STAGED = ".hooklens-staged-";

/** A killed writer's lock goes stale in two seconds, well within the wait. */
const LOCKING = {
  stale: 2000,
  retries: { retries: 200, minTimeout: 5, maxTimeout: 40, randomize: true },
  // The files are compared again just before the rename, so a lost lock does no harm.
  onCompromised(): void {},
};

// Node ignores this signal, so that a write past a size limit merely fails. The lock library would make it fatal.
process.on("SIGXFSZ", () => undefined);

interface Step extends FileEdit {
  /** The file itself, or what it links to. */
  target: string;
  staged: string;
}

export async function commit({ edits, move }: Change): Promise<void> {
  const steps = edits.map((edit, index): Step => {
    const target = edit.after === undefined ? edit.file : followLinks(edit.file);
    return { ...edit, target, staged: stagedBeside(target, index) };
  });
  const targets = [...steps.map(({ target }) => target), ...(move ? [move.to] : [])];
  await whileLocked(targets.map(dirname), () => {
    for (const step of steps) attempt(`write ${step.file}`, () => stage(step));
    for (const step of steps) attempt(`write ${step.file}`, () => verify(step));
    if (move) attempt(`move ${move.from}`, () => relocate(move));
    for (const step of steps) attempt(`write ${step.file}`, () => place(step));
  });
}

function attempt<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw refusalOf(error, what);
  }
}

/** Unlike `realpath`, this also follows a link to a file that is not there yet. */
function followLinks(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return followLinks(resolve(fs.realpathSync(dirname(file)), fs.readlinkSync(file)));
}

function stagedBeside(target: string, label: number | string): string {
  return join(dirname(target), `${STAGED}${process.pid}-${label}`);
}

async function whileLocked(paths: string[], work: () => void): Promise<void> {
  const folders = paths.map((path) => attempt(`write in ${path}`, () => ensureFolder(path)));
  const releases: (() => Promise<void>)[] = [];
  try {
    // One order for every writer, so that no two wait for each other.
    for (const folder of new Set(folders.sort())) releases.push(await claim(folder));
    work();
  } finally {
    await Promise.allSettled(releases.map((release) => release()));
  }
}

/** Gives the folder's real path. A recursive `mkdir` would report a read-only disk as a missing file. */
function ensureFolder(path: string): string {
  if (!fs.existsSync(path) && dirname(path) !== path) {
    if (fs.lstatSync(path, { throwIfNoEntry: false })) throw new Refusal(`${path} is a link to nothing.`);
    fs.accessSync(ensureFolder(dirname(path)), fs.constants.W_OK);
    fs.mkdirSync(path, { recursive: true });
  }
  return fs.realpathSync(path);
}

async function claim(folder: string): Promise<() => Promise<void>> {
  const unlock = await lock(folder, { ...LOCKING, lockfilePath: join(folder, ".hooklens-lock") }).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code !== "ELOCKED") throw refusalOf(error, `write in ${folder}`);
      throw new Refusal(`Another window or command is still changing files in ${folder}. Try again.`);
    },
  );
  sweep(folder);
  return async () => {
    sweep(folder);
    await unlock();
    // This fails, as it should, unless it is the folder of an extension that has no files left.
    if (basename(dirname(folder)) === "extensions") await fs.promises.rmdir(folder);
  };
}

/** Removes what a failed or killed writer had staged. */
function sweep(folder: string): void {
  for (const name of fs.readdirSync(folder))
    if (name.startsWith(STAGED)) fs.rmSync(join(folder, name), { recursive: true, force: true });
}

function stage({ target, staged, after }: Step): void {
  if (after === undefined) return;
  const original = fs.statSync(target, { throwIfNoEntry: false });
  fs.writeFileSync(staged, after, { flag: "wx", flush: true, mode: original ? 0o600 : 0o666 });
  if (!original) return;
  if (process.getuid?.() === 0) fs.chownSync(staged, original.uid, original.gid);
  fs.chmodSync(staged, original.mode);
}

function verify({ file, before }: Step): void {
  if (readText(file) !== before)
    throw new Conflict(`${file} has changed since it was read, so it was left as it is.`);
  if (before === undefined) return;
  // A rename ignores the file's own permissions, and so does root.
  if (!(fs.statSync(file).mode & 0o222)) throw new Refusal(`${file} is read-only, so it was left as it is.`);
  fs.accessSync(file, fs.constants.W_OK);
}

function place({ target, staged, after }: Step): void {
  if (after === undefined) fs.unlinkSync(target);
  else fs.renameSync(staged, target);
}

function relocate({ from, to }: Move): void {
  if (fs.lstatSync(to, { throwIfNoEntry: false }))
    throw new Refusal(`${to} already exists, so nothing was moved.`);
  try {
    fs.renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
    relocateAcrossDisks({ from, to });
  }
}

/** Pi never sees half a hook at either end, and the original goes only once the copy is in place. */
function relocateAcrossDisks({ from, to }: Move): void {
  const [arriving, leaving] = [stagedBeside(to, "moved"), stagedBeside(from, "moved")];
  fs.accessSync(dirname(from), fs.constants.W_OK);
  fs.cpSync(from, arriving, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  fs.renameSync(arriving, to);
  fs.renameSync(from, leaving);
  fs.rmSync(leaving, { recursive: true });
}
