import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The size of `sun_path` on macOS, the smallest of the systems that Pi runs on. */
const MAX_SOCKET_BYTES = 104;

export interface Address {
  socket: string;
  /** What it leaves on the disk: the socket, or a folder made for it alone. */
  files: string[];
}

/** Where a session listens: beside its descriptor, or in a private temporary folder where that path is too long. */
export function addressFor(pairingDir: string, id: string, platform = process.platform): Address {
  if (platform === "win32") return { socket: `\\\\.\\pipe\\hooklens-${id}`, files: [] };
  const socketIn = (folder: string): string => join(folder, `${id}.sock`);
  const fits = (folder: string): boolean => Buffer.byteLength(socketIn(folder)) < MAX_SOCKET_BYTES;
  if (fits(pairingDir)) return { socket: socketIn(pairingDir), files: [socketIn(pairingDir)] };
  const folder = mkdtempSync(join(fits(join(tmpdir(), "hooklens-XXXXXX")) ? tmpdir() : "/tmp", "hooklens-"));
  return { socket: socketIn(folder), files: [folder] };
}
