import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The size of `sun_path` on macOS, the smallest of the systems that Pi runs on. */
const MAX_SOCKET_BYTES = 104;

export interface Address {
  socket: string;
  /** A folder made for this socket alone, to be removed with it. */
  folder?: string;
}

/** Where a session listens: beside its descriptor, or in a private temporary folder where that path is too long. */
export function addressFor(pairingDir: string, id: string, platform = process.platform): Address {
  if (platform === "win32") return { socket: `\\\\.\\pipe\\hooklens-${id}` };
  const fits = (folder: string): boolean => Buffer.byteLength(join(folder, `${id}.sock`)) < MAX_SOCKET_BYTES;
  if (fits(pairingDir)) return { socket: join(pairingDir, `${id}.sock`) };
  const folder = mkdtempSync(join(fits(join(tmpdir(), "hooklens-XXXXXX")) ? tmpdir() : "/tmp", "hooklens-"));
  return { socket: join(folder, `${id}.sock`), folder };
}
