/** The commands that write. */
import { SCOPES } from "../../pi-bridge/layout.ts";
import { LEVELS, parseLevel } from "../../pi-bridge/levels.ts";
import { type Change, Conflict, isEmpty, Refusal } from "../authoring/change.ts";
import { PRESETS } from "../authoring/presets.ts";
import type { ProjectRule } from "../project/inventory.ts";
import type { Project } from "../project/project.ts";
import type { Request } from "./arguments.ts";
import { meetSessions } from "./sessions.ts";
import { confirm, print, printJson, shorten, table, warn } from "./terminal.ts";

/** Each conflict means that another writer got through, so this many can run at once and all succeed. */
const MOST_ATTEMPTS = 50;

export async function init(project: Project, { scope = "project", json }: Request): Promise<number> {
  const made = await make(project, () => project.planInstall(scope));
  if (!isEmpty(made.change)) {
    const trust =
      scope === "project" && project.trust !== "trusted" ? " Pi loads it once you trust the project." : "";
    made.change.notes.push(`Start Pi, or run /reload in one that is running.${trust}`);
  }
  return report(made, json);
}

export async function remove(project: Project, { scope = "project", json }: Request): Promise<number> {
  const made = await make(project, () => project.planRemoval(scope));
  for (const other of SCOPES) {
    const bridge = project.bridge(other);
    const command = bridge?.packaged
      ? "pi remove"
      : `hooklens remove${other === "personal" ? " --global" : ""}`;
    if (bridge)
      made.change.notes.push(`Pi still loads the bridge at ${bridge.file}, which \`${command}\` removes.`);
  }
  return report(made, json);
}

export async function add(
  project: Project,
  { operands: [name], scope = "project", json }: Request,
): Promise<number> {
  if (name === undefined) {
    if (json) printJson(PRESETS);
    else print(table(PRESETS.map((preset) => [preset.name, preset.title])));
    return 0;
  }
  const preset = PRESETS.find((each) => each.name === name.toLowerCase());
  if (!preset)
    throw new Refusal(
      `There is no preset ${name}. The presets are ${PRESETS.map((each) => each.name).join(", ")}.`,
    );
  const made = await make(project, () => project.planNewRule(preset, scope));
  if (preset.section === "rules")
    made.change.notes.push(
      `Fit it to your project there, and raise it with \`hooklens level ${made.change.name} hard-block\`.`,
    );
  return report(made, json, { name: made.change.name });
}

export async function level(project: Project, request: Request): Promise<number> {
  const [name = "", typed = ""] = request.operands;
  const to = parseLevel(typed);
  if (!to) throw new Refusal(`There is no level ${typed}. The levels are ${LEVELS.join(", ")}.`);
  const rule = await findAnywhere(project, name, request);
  const made = await make(project, () => project.planLevel(rule, to));
  return report(made, request.json, { name: rule.name, scope: rule.scope, from: rule.level, level: to });
}

/** Only a running session knows of a hook loaded with `-e`, but most names are found without asking one. */
async function findAnywhere(project: Project, name: string, { scope }: Request): Promise<ProjectRule> {
  try {
    return project.find(name, scope);
  } catch {
    await meetSessions(project, { brief: true });
    return project.find(name, scope);
  }
}

interface Made<C extends Change = Change> {
  change: C;
  /** The ways in which it is not in force yet. */
  warnings: string[];
}

/** Plans and applies, and plans again if another window or command wrote to the file in between. */
async function make<C extends Change>(project: Project, plan: () => C): Promise<Made<C>> {
  let agreed = "";
  for (let attempt = 1; ; attempt++) {
    try {
      const change = plan();
      const others = change.alsoMoves.join(", ");
      if (others && others !== agreed) {
        warn(`This also moves ${others}.`);
        if (!(await confirm("Go on?"))) throw new Refusal("Nothing was changed.");
        agreed = others;
      }
      return { change, warnings: await project.apply(change) };
    } catch (error) {
      if (!(error instanceof Conflict) || attempt === MOST_ATTEMPTS) throw error;
    }
  }
}

function report({ change, warnings }: Made, json: boolean, details: object = {}): number {
  const { summary, edits, alsoMoves, notes } = change;
  if (json)
    printJson({ ...details, summary, files: edits.map(({ file }) => file), alsoMoves, notes, warnings });
  else print([summary, ...notes].map(shorten).join("\n"));
  if (!json) warnings.forEach((warning) => warn(warning));
  return 0;
}
