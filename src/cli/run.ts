import { dirname, join } from "node:path";
import { defaultAgentDir, projectRoot } from "../../pi-bridge/layout.ts";
import { realPath } from "../authoring/files.ts";
import { Project } from "../project/project.ts";
import type { CommandName, Request } from "./arguments.ts";
import { add, init, level, remove } from "./changes.ts";
import { backtest, check, doctor, list } from "./reports.ts";

/** Resolves to the exit code. */
type Command = (project: Project, request: Request) => Promise<number>;

const COMMANDS: Record<CommandName, Command> = {
  init,
  remove,
  list,
  new: add,
  level,
  check,
  backtest,
  doctor,
};

export function run(request: Request): Promise<number> {
  // npm puts a link to the script on the PATH, and the bridge lies beside the script itself.
  const shipped = join(dirname(realPath(process.argv[1] ?? "")), "bridge");
  const project = new Project({ root: projectRoot(process.cwd()), agentDir: defaultAgentDir() }, shipped);
  return COMMANDS[request.command](project, request);
}
