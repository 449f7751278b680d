import { mkdtemp, readFile, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { messageOf } from "../text.ts";

/** Nothing for a folder, or for a file that is not there. */
export async function bytesOf(file: string): Promise<Buffer | undefined> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.isFile() ? readFile(file) : undefined;
}

/**
 * A command that fails or is stopped may wreck the file. But the user may also have saved it meanwhile, so it is put
 * back only if most of its lines are gone, and the version that loses is kept. Says what was done.
 */
export async function restore(file: string, written: Buffer): Promise<string> {
  try {
    const current = (await bytesOf(file)) ?? Buffer.alloc(0);
    if (current.equals(written)) return "The file is as the agent wrote it.";
    const [lines, left] = [linesOf(written), new Set(linesOf(current))];
    if (2 * lines.filter((line) => left.has(line)).length >= lines.length) {
      return `The file has changed since, and was left as it is; what the agent wrote is in ${await setAside(file, written)}.`;
    }
    const kept = current.length > 0 ? `; what it held is in ${await setAside(file, current)}` : "";
    await writeFile(file, written);
    return `The file was put back as the agent wrote it${kept}.`;
  } catch (error) {
    return `The file could not be put back: ${messageOf(error)}`;
  }
}

async function setAside(file: string, bytes: Buffer): Promise<string> {
  const copy = join(await mkdtemp(join(tmpdir(), "hooklens-")), basename(file));
  await writeFile(copy, bytes);
  return copy;
}

function linesOf(bytes: Buffer): string[] {
  return bytes.toString().match(/\S(.*\S)?/g) ?? [];
}
