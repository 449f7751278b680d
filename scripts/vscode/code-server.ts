import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CODE_SERVER, CODE_SERVER_NODE } from "../tools.mjs";
import { environment, installArguments, type Launch, prepareProfile } from "./profile.ts";

export interface Server {
  /** Opens the workspace. */
  url: string;
  stop: () => Promise<void>;
}

/** Starts code-server on a free port of 127.0.0.1. It gives a shell to whoever gets in, so it always has a password. */
export async function startCodeServer(launch: Launch, password: string): Promise<Server> {
  const config = join(launch.profile, "config.yaml");
  const profile = [...prepareProfile(launch), `--config=${config}`];
  writeFileSync(config, `bind-addr: 127.0.0.1:0\nauth: password\npassword: "${password}"\n`, { mode: 0o600 });

  // bin/code-server would take the first Node on PATH, which its native modules may not fit.
  const entry = join(CODE_SERVER, "share", "code-server", "out", "node", "entry.js");
  const env = { ...environment(launch), EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: launch.profile };
  execFileSync(CODE_SERVER_NODE, [entry, ...profile, ...installArguments(launch)], { env, stdio: "pipe" });

  const offline = ["telemetry", "update-check", "getting-started-override", "proxy"];
  const args = [entry, ...profile, ...offline.map((feature) => `--disable-${feature}`)];
  // In a group of its own, so that its extension host and terminals end with it.
  const server = spawn(CODE_SERVER_NODE, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const exited = once(server, "exit");
  const kill = (): void => {
    if (server.pid && server.exitCode === null && server.signalCode === null)
      process.kill(-server.pid, "SIGKILL");
  };
  process.once("exit", kill);

  const origin = await new Promise<string>((resolve, reject) => {
    let log = "";
    const read = (chunk: Buffer): void => {
      log += chunk.toString();
      const address = /HTTP server listening on (\S+)\s/.exec(log)?.[1];
      if (address) resolve(address);
    };
    server.stdout.on("data", read);
    server.stderr.on("data", read);
    exited.then(() => reject(new Error(`code-server did not start:\n${log}`)), reject);
  });

  const kind = launch.workspace.endsWith(".code-workspace") ? "workspace" : "folder";
  const url = new URL(origin);
  url.searchParams.set(kind, launch.workspace);
  if (launch.file)
    url.searchParams.set(
      "payload",
      JSON.stringify([["openFile", `vscode-remote://${url.host}${launch.file}`]]),
    );
  return {
    url: url.href,
    async stop() {
      process.off("exit", kill);
      kill();
      await exited;
    },
  };
}
