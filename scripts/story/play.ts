// Runs in VS Code's terminal: waits for the bridge, then starts the real Pi on the story's scripted model.
import { spawn } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fingerprint } from "../../pi-bridge/hit.ts";
import { defaultAgentDir } from "../../pi-bridge/layout.ts";
import { visitSessions } from "../../src/sessions/pairing.ts";
import { ROOT } from "../tools.mjs";

const PI = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
const HOOK = ".pi/extensions/parser-guard.ts";
const agentDir = defaultAgentDir();

async function until(holds: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await holds())) await sleep(100);
}

/** Whether the running Pi has this text of the hook in force. */
async function isInForce(source: string): Promise<boolean> {
  const { links } = await visitSessions(agentDir, { brief: true });
  for (const link of links) link.close();
  return links.some(({ state }) => state.hooks.some(({ print }) => print === fingerprint(source)));
}

console.log('Press "Install Bridge" in the notification, or in the Hooklens view. Pi then starts here.');
await until(() => existsSync(".pi/extensions/hooklens/index.ts"));

const original = readFileSync(HOOK, "utf8");
const cue = join(agentDir, "cue");
rmSync(cue, { force: true });
const model = ["-e", join(import.meta.dirname, "model.ts"), "--provider", "story", "--model", "scripted"];
const args = [PI, "--approve", ...model, "Receipts from the market have prices like 3,20. Make those work."];
const pi = spawn(process.execPath, args, { stdio: "inherit", env: { ...process.env, STORY_CUE: cue } });
pi.on("exit", (code) => process.exit(code ?? 1));

await until(() => {
  const source = readFileSync(HOOK, "utf8");
  return source !== original && isInForce(source);
});
writeFileSync(cue, "");
