import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../tools.mjs";
import { type Launch, packagedExtension } from "../vscode/profile.ts";

/** Sets the story up in an empty folder: a copy of the sample project, in which VS Code starts Pi as a task. */
export function stageStory(folder: string): Launch {
  const [workspace, agentDir, profile] = ["ledger", "agent", "vscode"].map((name) => join(folder, name));
  cpSync(join(ROOT, "sample"), workspace, { recursive: true });
  for (const path of [agentDir, profile, join(workspace, ".vscode")]) mkdirSync(path);
  writeFileSync(join(agentDir, "settings.json"), JSON.stringify({ quietStartup: true }));

  const pi = {
    label: "pi",
    type: "process",
    command: process.execPath,
    args: [join(import.meta.dirname, "play.ts")],
    options: { env: { PI_CODING_AGENT_DIR: agentDir, PI_OFFLINE: "1" } },
    presentation: { echo: false },
    problemMatcher: [],
    runOptions: { runOn: "folderOpen" },
  };
  writeFileSync(
    join(workspace, ".vscode", "tasks.json"),
    JSON.stringify({ version: "2.0.0", tasks: [pi] }, null, 2),
  );
  spawnSync("git", ["init", "--quiet"], { cwd: workspace });

  return {
    profile,
    workspace,
    agentDir,
    file: join(workspace, "src", "parser", "receipt.js"),
    extensions: [packagedExtension()],
    settings: {
      "task.allowAutomaticTasks": "on",
      "git.enabled": false,
      // Pi supplies the types that the hook imports, so the copy has no node_modules for them.
      "typescript.validate.enable": false,
      "terminal.integrated.gpuAcceleration": "off",
    },
  };
}
