import { execSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REPO } from "./project.ts";

/** Installs one exact `name@version` into a folder of its own under .tools, once, and gives that folder. */
export function installApart(spec: string) {
  const folder = join(REPO, ".tools", spec.replace(/\W+/g, "-").replace(/^-/, ""));
  const done = join(folder, "installed");
  if (existsSync(done)) return folder;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), "{}");
  execSync(`npm install --ignore-scripts --legacy-peer-deps --no-audit --no-fund ${spec}`, {
    cwd: folder,
    stdio: "pipe",
  });
  writeFileSync(done, "");
  return folder;
}
