/** Whether Pi is used in some folders at all, told without reading a project or a session. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { pairingDir, projectRoot } from "../../pi-bridge/layout.ts";
import { readAnnouncements } from "./descriptors.ts";
import { FolderWatch } from "./folder-watch.ts";
import { sessionFolders } from "./session-files.ts";
import { Workspace } from "./workspace.ts";

export function hasPiFolder(folder: string): boolean {
  return piFoldersOf(folder).some(existsSync);
}

/** Calls `found` whenever one of the folders is seen to have a `.pi`, a running session or a past one. */
export function watchForPi(agentDir: string, folders: () => string[], found: () => void): FolderWatch {
  const watch = new FolderWatch({
    folders: () => [pairingDir(agentDir), ...folders().flatMap(piFoldersOf)],
    async scan() {
      if (folders().some(hasPiFolder) || (await hasSessions(agentDir, new Workspace(folders())))) found();
    },
    restMs: 20,
    pollMs: 15_000,
  });
  void watch.refresh();
  return watch;
}

function piFoldersOf(folder: string): string[] {
  return new Workspace([folder]).folders.map((spelling) => join(projectRoot(spelling), ".pi"));
}

async function hasSessions(agentDir: string, workspace: Workspace): Promise<boolean> {
  const running = await readAnnouncements(agentDir);
  if (running.some(({ descriptor }) => workspace.holds(descriptor.cwd))) return true;
  return (await sessionFolders(agentDir, workspace)).length > 0;
}
