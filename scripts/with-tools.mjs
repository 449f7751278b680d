// Installs what a fresh clone lacks, then runs the named script under Node 22. It runs on Node 20 itself.
import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { CODE_SERVER, CODE_SERVER_NODE, findChromium, findProgram, hasDisplay, ROOT } from "./tools.mjs";

function missing(what, how) {
  console.error(`\n${what} is missing and could not be installed.\n${how}`);
  process.exit(1);
}

function succeeds(program, args, options = {}) {
  console.log(`> ${program} ${args.join(" ")}`);
  return spawnSync(program, args, { cwd: ROOT, stdio: "inherit", ...options }).status === 0;
}

function hasCodeServer() {
  if (existsSync(CODE_SERVER_NODE)) return true;
  const conda = findProgram("micromamba", "mamba", "conda");
  const channel = ["--override-channels", "--channel", "conda-forge"];
  return conda && succeeds(conda, ["create", "--yes", "--prefix", CODE_SERVER, ...channel, "code-server"]);
}

function hasChromium() {
  if (findChromium()) return true;
  if (!findProgram("apt-get")) return false;
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const apt = (...args) =>
    process.getuid() === 0
      ? succeeds("apt-get", args, { env })
      : succeeds("sudo", ["--non-interactive", "apt-get", ...args], { env });
  return apt("update") && apt("install", "--yes", "--no-install-recommends", "chromium");
}

/** A Node that Pi accepts and that runs TypeScript. */
function recentNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;
  if (hasCodeServer()) return CODE_SERVER_NODE;
  return missing(
    "Node 22.19 or later",
    "Get it from https://nodejs.org, or install micromamba (https://mamba.readthedocs.io), and run this again.",
  );
}

if (!hasDisplay()) {
  if (!hasCodeServer())
    missing(
      "code-server, the VS Code for a machine with no display,",
      "It comes from conda-forge. Install micromamba (https://mamba.readthedocs.io) and run this again.",
    );
  if (!hasChromium())
    missing("Chromium", "Run `sudo apt-get install chromium`, or set CHROMIUM to a browser that you have.");
}

const node = recentNode();
process.env.PATH = `${dirname(node)}${delimiter}${process.env.PATH}`;

// npm writes this file last, so an interrupted install is made again.
const installed = existsSync(join(ROOT, "node_modules", ".package-lock.json"));
if (!installed && !succeeds("npm", ["ci", "--include=dev"], { shell: process.platform === "win32" }))
  missing("A package in package-lock.json", "Mend what npm reports above, then run `npm ci`.");

const script = spawn(node, process.argv.slice(2), { cwd: ROOT, stdio: "inherit" });
// The script has an editor and temporary folders to clear away, so it decides when to end.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => script.kill(signal));
script.on("exit", (code) => process.exit(code ?? 1));
