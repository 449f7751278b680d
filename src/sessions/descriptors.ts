import { once } from "node:events";
import { lstat, readdir, readFile, rm } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { pairingDir } from "../../pi-bridge/layout.ts";
import type { Descriptor } from "../../pi-bridge/protocol.ts";
import { isDescriptor } from "./shapes.ts";

/** A descriptor, and where it was read from. */
export interface Announcement {
  agentDir: string;
  file: string;
  descriptor: Descriptor;
}

/** The sessions announced in the pairing folder. A file that cannot be read may be half written, so it is left be. */
export async function readAnnouncements(agentDir: string): Promise<Announcement[]> {
  const folder = pairingDir(agentDir);
  const found: Announcement[] = [];
  for (const name of await readdir(folder).catch(() => [])) {
    if (!name.endsWith(".json")) continue;
    const file = join(folder, name);
    const descriptor: unknown = await readFile(file, "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
    if (isDescriptor(descriptor)) found.push({ agentDir, file, descriptor });
  }
  return found;
}

/**
 * Connects to an announced session. Only a socket that nobody listens on proves the session gone, and then its
 * files are removed. Any other failure, such as a full backlog, may pass.
 */
export async function dial(announcement: Announcement): Promise<Socket | "gone" | "failed"> {
  try {
    const socket = connect({ path: announcement.descriptor.socket });
    await once(socket, "connect");
    return socket.on("error", () => socket.destroy());
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ECONNREFUSED" && code !== "ENOENT") return "failed";
    // Another client may have got there first, or the disk may be read-only.
    await removeStale(announcement).catch(() => undefined);
    return "gone";
  }
}

async function removeStale({ file, descriptor }: Announcement): Promise<void> {
  await rm(file);
  if ((await lstat(descriptor.socket)).isSocket()) await rm(descriptor.socket);
}
