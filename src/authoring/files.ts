import { existsSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { Refusal } from "./change.ts";

// Decoding leniently would turn a stray byte into U+FFFD, and writing back would then lose it.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The text of a file that is to be written back, with its byte order mark, or `undefined` if there is no file. */
export function readText(file: string): string | undefined {
  // Reading a pipe or a device would hang.
  if (statOf(file)?.isFile() === false) throw new Refusal(`${file} is not a file, so it was left as it is.`);
  try {
    return utf8.decode(readFileSync(file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    if (code !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw refusalOf(error, `read ${file}`);
    throw new Refusal(`${file} is not UTF-8, so it was left as it is. Save it as UTF-8 and try again.`);
  }
}

/** A system error as a refusal, in the system's own words. Any other error comes back as it is. */
export function refusalOf(error: unknown, attempt: string): unknown {
  const words = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
  return words ? new Refusal(`Could not ${attempt}: ${words}.`, { cause: error }) : error;
}

/** The path with its links resolved, or as it is if there is nothing there. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}

/** What is in a folder, or nothing if it cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

export function withoutBom(text: string): string {
  return text.replace(/^\uFEFF/, "");
}

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
