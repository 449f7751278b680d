// Opens VS Code on a temporary copy of the sample project, and plays the story with the real Pi.
import { spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stageStory } from "./story/stage.ts";
import { hasDisplay } from "./tools.mjs";
import { startCodeServer } from "./vscode/code-server.ts";
import { prepareDesktop } from "./vscode/desktop.ts";
import type { Launch } from "./vscode/profile.ts";

const STORY = `
  1. Press "Install Bridge". Pi starts in the terminal, on a scripted model, and edits the parser.
  2. The hook's warning appears on the edited line, and Pi pauses.
  3. Click "Hard block" above that line. Pi's next edit of the parser is refused.

Press Ctrl+C here to end the demo and delete the copy.`;

async function onDesktop(launch: Launch, interrupted: Promise<unknown>): Promise<void> {
  const { executablePath, args, env } = await prepareDesktop(launch);
  const editor = spawn(executablePath, args, { env, stdio: "ignore" });
  console.log(`\nVS Code is opening.\n${STORY}`);
  void interrupted.then(() => editor.kill());
  await once(editor, "exit");
}

async function inBrowser(launch: Launch, interrupted: Promise<unknown>): Promise<void> {
  const password = randomBytes(12).toString("base64url");
  const { url, stop } = await startCodeServer(launch, password);
  const { port } = new URL(url);
  console.log(`
There is no display, so VS Code is served to your browser, on this machine alone.
From another machine, first run: ssh -L ${port}:127.0.0.1:${port} <this machine>

  Address:  ${url}
  Password: ${password}
${STORY}`);
  await interrupted;
  await stop();
}

console.log("Packaging the extension...");
const packaging = spawnSync("npm run --silent package", {
  shell: true,
  stdio: ["ignore", "ignore", "inherit"],
});
if (packaging.status !== 0) process.exit(1);

const interrupted = new Promise((resolve) => {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
});
const folder = realpathSync(mkdtempSync(join(tmpdir(), "hooklens-")));
try {
  await (hasDisplay() ? onDesktop : inBrowser)(stageStory(folder), interrupted);
} finally {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
