import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const REPO = resolve(import.meta.dirname, "../..");

const folders: string[] = [];
process.on("exit", () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

export function tempDir() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "hl-")));
  folders.push(folder);
  return folder;
}

/** A temporary project with a home and an agent directory of its own. It is also a `Layout`. */
export class TestProject {
  base = tempDir();
  root = join(this.base, "project");
  home = join(this.base, "home");
  agentDir = join(this.base, "agent");

  constructor(files: Record<string, string> = {}) {
    for (const folder of [this.root, this.home, this.agentDir]) mkdirSync(folder);
    for (const [file, text] of Object.entries(files)) this.write(file, text);
  }

  /** The environment in which Pi and the CLI see only this project's home and agent directory. */
  get env() {
    const { PI_CODING_AGENT_SESSION_DIR: _, ...env } = process.env;
    return {
      ...env,
      HOME: this.home,
      USERPROFILE: this.home,
      PI_CODING_AGENT_DIR: this.agentDir,
      PI_OFFLINE: "1",
    };
  }

  path(file: string) {
    return resolve(this.root, file);
  }

  has(file: string) {
    return existsSync(this.path(file));
  }

  read(file: string) {
    return readFileSync(this.path(file), "utf8");
  }

  write(file: string, text: string | Uint8Array) {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), text);
    return this;
  }

  extensions(scope = "project") {
    return scope === "project" ? this.path(".pi/extensions") : join(this.agentDir, "extensions");
  }

  /** Copies in the bridge from `npm run build`. */
  withBridge(scope = "project") {
    cpSync(join(REPO, "dist/bridge"), join(this.extensions(scope), "hooklens"), { recursive: true });
    return this;
  }

  /** Writes a rules file from its text, or from its keys other than `version`. */
  withRules(content: string | object, scope = "project") {
    const text = typeof content === "string" ? content : JSON.stringify({ version: 1, ...content }, null, 2);
    return this.write(join(this.extensions(scope), "hooklens.jsonc"), text);
  }
}

/** Polls until `probe` gives something truthy, and returns that. */
export async function eventually(probe, what = String(probe), ms = 20_000) {
  const deadline = Date.now() + ms;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
    await new Promise((resume) => setTimeout(resume, 10));
  }
}
