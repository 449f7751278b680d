/** What git tracks, read from its index, since no program may be run. The format is that of gitformat-index(5). */
import { posix } from "node:path";
import { entryAt, readBytes, readText } from "./disk.ts";
import { workTreeOf } from "./ignore.ts";
import { below, childOf } from "./paths.ts";

export type FileState = "untracked" | "unchanged" | "changed";

const MAX_INDEX_SIZE = 64_000_000;
/** Offsets in the file's header, and in an entry. */
const AT = { version: 4, count: 8, entries: 12, hash: 40, flags: 60, name: 62 };
const EXTENDED = 0x4000;

/** Tells how files stand to the index of the work tree that holds `folder`. */
export function fileStates(folder: string): (file: string) => FileState {
  const top = workTreeOf(folder) ?? folder;
  const index = readIndex(top);
  const entries = entriesIn(index);
  return (file) => {
    const at = entries.get(Buffer.from(below(top, file) ?? "").toString("latin1"));
    if (at === undefined) return "untracked";
    const hash = index.toString("hex", at + AT.hash, at + AT.flags);
    if (entryAt(file)?.isSymbolicLink()) return "unchanged";
    const bytes = readBytes(file);
    if (!bytes) return "changed";
    // A checkout on Windows has CRLF where git holds LF.
    const withLf = (): Buffer => Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
    return blobHash(bytes) === hash || blobHash(withLf()) === hash ? "unchanged" : "changed";
  };
}

function blobHash(bytes: Buffer): string {
  // Loading the module takes longer than most commands do, and few need it.
  const { createHash } = process.getBuiltinModule("node:crypto");
  return createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

function readIndex(top: string): Buffer {
  const elsewhere = /^gitdir: (.+)/.exec(readText(childOf(top, ".git")) ?? "")?.[1] ?? ".git";
  const gitDir = /^(\/|[a-z]:)/i.test(elsewhere) ? elsewhere : posix.join(top, elsewhere);
  return readBytes(childOf(gitDir, "index"), MAX_INDEX_SIZE) ?? Buffer.alloc(0);
}

/** Where each entry starts, by the bytes of its name. */
function entriesIn(index: Buffer): Map<string, number> {
  const entries = new Map<string, number>();
  if (index.length <= AT.entries) return entries;
  const bytes = index.toString("latin1");
  const sharesPrefixes = index.readUInt32BE(AT.version) === 4;
  let name = "";
  for (
    let at = AT.entries, left = index.readUInt32BE(AT.count);
    left > 0 && at + AT.name < index.length;
    left--
  ) {
    let start = at + AT.name + (index.readUInt16BE(at + AT.flags) & EXTENDED ? 2 : 0);
    let dropped = sharesPrefixes ? -1 : name.length;
    for (let more = sharesPrefixes; more; start++) {
      const byte = index[start] ?? 0;
      dropped = (dropped + 1) * 128 + (byte & 127);
      more = byte > 127;
    }
    const end = bytes.indexOf("\0", start);
    if (end < 0) break;
    name = name.slice(0, name.length - dropped) + bytes.slice(start, end);
    entries.set(name, at);
    at = sharesPrefixes ? end + 1 : at + ((end - at + 8) & ~7);
  }
  return entries;
}
