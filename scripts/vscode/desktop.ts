import { downloadAndUnzipVSCode, runVSCodeCommand } from "@vscode/test-electron";
import { environment, installArguments, type Launch, prepareProfile } from "./profile.ts";

export interface Desktop {
  executablePath: string;
  args: string[];
  env: Record<string, string>;
}

/** Downloads desktop VS Code once, installs the extensions, and says how to start it. */
export async function prepareDesktop(launch: Launch): Promise<Desktop> {
  const executablePath = await downloadAndUnzipVSCode();
  const profile = prepareProfile(launch);
  const env = environment(launch);
  await runVSCodeCommand([...profile, ...installArguments(launch)], { spawn: { env } });
  // An unpacked download has no set-uid helper for Chromium's sandbox, so @vscode/test-electron passes these too.
  const unsandboxed = ["--no-sandbox", "--disable-gpu-sandbox"];
  const paths = launch.file ? [launch.workspace, launch.file] : [launch.workspace];
  const args = [...profile, ...unsandboxed, "--skip-welcome", "--skip-release-notes", ...paths];
  return { executablePath, args, env };
}
