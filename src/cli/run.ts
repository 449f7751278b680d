import { join } from "node:path";
import type { Cache } from "../../pi-bridge/cache.ts";
import { defaultAgentDir, projectRoot } from "../../pi-bridge/layout.ts";
import { cachedParse } from "../../pi-bridge/rules/cached-parse.ts";
import type { Readings } from "../authoring/hooks/scan.ts";
import { Project } from "../project/project.ts";
import { withKeptReadings } from "../project/readings.ts";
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

export function run(request: Request, cache: Cache): Promise<number> {
  const layout = { root: projectRoot(process.cwd()), agentDir: defaultAgentDir() };
  const readings: Readings = new Map();
  const project = new Project(layout, join(__dirname, "bridge"), { readings, parse: cachedParse(cache) });
  const command = (): Promise<number> => COMMANDS[request.command](project, request);
  const readsEveryHook = request.command === "list" || request.command === "doctor";
  return readsEveryHook ? withKeptReadings(cache, readings, project, command) : command();
}
