/** Where Pi keeps a workspace's sessions. */
import { readdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { withoutBom } from "../authoring/files.ts";
import { foldName, type Workspace } from "./workspace.ts";

/**
 * The folders that may hold sessions of the workspace. A default folder's name is ambiguous and a configured one is
 * shared, so only a file's header tells whose session it is.
 */
export async function sessionFolders(agentDir: string, workspace: Workspace): Promise<string[]> {
  const defaults = defaultSessionsDir(agentDir);
  const prefixes = workspace.folders.map((folder) => foldName(defaultFolderPrefix(folder)));
  const folders = (await namesIn(defaults))
    .filter((name) => prefixes.some((prefix) => foldName(name).startsWith(prefix)))
    .map((name) => join(defaults, name));

  const everywhere = [process.env["PI_CODING_AGENT_SESSION_DIR"], await sessionDirSetting(agentDir)];
  for (const folder of workspace.folders) {
    for (const configured of [...everywhere, await sessionDirSetting(join(folder, ".pi"))]) {
      if (configured) folders.push(resolve(folder, configured.replace(/^~(?=$|[\\/])/, homedir)));
    }
  }
  return [...new Set(folders)];
}

export function defaultSessionsDir(agentDir: string): string {
  return join(agentDir, "sessions");
}

/** How the names of the default folders begin, for a working directory and all below it. */
export function defaultFolderPrefix(cwd: string): string {
  return `--${cwd.replace(/^[/\\]|[/\\]$/g, "").replace(/[/\\:]/g, "-")}`;
}

/** The session files in some folders, oldest first within each. */
export async function sessionFilesIn(folders: Iterable<string>): Promise<string[]> {
  const files: string[] = [];
  for (const folder of folders) {
    for (const name of (await namesIn(folder)).sort())
      if (name.endsWith(".jsonl")) files.push(join(folder, name));
  }
  return files;
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

async function sessionDirSetting(folder: string): Promise<string | undefined> {
  const setting: unknown = await readFile(join(folder, "settings.json"), "utf8")
    .then((text) => JSON.parse(withoutBom(text)).sessionDir)
    .catch(() => undefined);
  return typeof setting === "string" ? setting : undefined;
}
