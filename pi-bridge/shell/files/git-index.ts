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

interface Index {
  top: string;
  hashOf(relative: string): string | undefined;
}

/** Tells how files stand to the index of the work tree that holds `folder`. It is read at the first question. */
export function fileStates(folder: () => string): (file: string) => FileState {
  let known: Index | undefined;
  return (file) => {
    known ??= readIndex(workTreeOf(folder()) ?? folder());
    const hash = known.hashOf(below(known.top, file) ?? "");
    if (hash === undefined) return "untracked";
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

function readIndex(top: string): Index {
  const elsewhere = /^gitdir: (.+)/.exec(readText(childOf(top, ".git")) ?? "")?.[1] ?? ".git";
  const gitDir = /^(\/|[a-z]:)/i.test(elsewhere) ? elsewhere : posix.join(top, elsewhere);
  const index = readBytes(childOf(gitDir, "index"), MAX_INDEX_SIZE);
  const entries = index && index.length > AT.entries ? entriesIn(index) : undefined;
  return {
    top,
    hashOf(relative) {
      const at = entries?.get(Buffer.from(relative).toString("latin1"));
      return at === undefined ? undefined : index?.toString("hex", at + AT.hash, at + AT.flags);
    },
  };
}

/** Where each entry starts, by the bytes of its name. */
function entriesIn(index: Buffer): Map<string, number> {
  const entries = new Map<string, number>();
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
