/** The commands for the bridge and the Pi that it runs in. */
import { dirname } from "node:path";
import type { Scope } from "../../pi-bridge/layout.ts";
import { plural } from "../../pi-bridge/text.ts";
import { type Change, Refusal } from "../authoring/change.ts";
import type { Project } from "../project/project.ts";
import { folderName } from "../views/files.ts";
import { notify } from "../views/notify.ts";
import { running, type Target } from "../views/target.ts";
import { plain } from "../window/text.ts";
import type { Context } from "./context.ts";
import { choose, pickProject } from "./pick.ts";

export async function installBridge(context: Context, target: Target): Promise<void> {
  const project = await pickProject(context, target);
  await install(context, project, "project");
}

export async function installPersonalBridge(context: Context): Promise<void> {
  const project = await pickProject(context, { root: context.projects.all[0]?.layout.root });
  await install(context, project, "personal");
}

export async function removeBridge({ projects, changes }: Context): Promise<void> {
  const { bridges } = projects;
  if (bridges.length === 0) throw new Refusal("There is no bridge to remove.");
  const { project, scope } = await choose("Bridge to remove", bridges, (bridge) => ({
    label: bridge.scope === "project" ? folderName(bridge.project.layout.root) : "Personal",
    description: plain(dirname(bridge.file)),
  }));
  await changes.make(project, () => project.planRemoval(scope));
}

/** Reloads the named session, or those in which the named rule is pending, or else all of them. */
export async function reloadPi(
  { sessions, projects }: Context,
  { sessionId, ruleKey = "" }: Target,
): Promise<void> {
  const listed = projects.rule(ruleKey);
  // A view's own menu passes whichever row has the focus, so the rule need not be pending.
  const ids = sessionId === undefined ? (listed?.project.stateOf(listed.rule).reload ?? []) : [sessionId];
  const links = sessions.links.filter(({ state }) => ids.length === 0 || ids.includes(state.id));
  if (links.length === 0) throw new Refusal("No Pi is paired with this window. Run /reload in Pi itself.");
  await Promise.all(links.map((link) => link.request("reload", {})));
  notify("info", `Pi reloads as soon as it is idle (${plural(links.length, "session")}).`);
}

async function install({ changes, sessions }: Context, project: Project, scope: Scope): Promise<void> {
  const next =
    sessions.live.length === 0 ? ["Now run pi in any terminal, or /reload in one that is running."] : [];
  const plan = (): Change => {
    const change = project.planInstall(scope);
    return { ...change, notes: [...change.notes, ...next] };
  };
  await changes.make(project, plan, () => ({ "Show Rules": running("rules.focus") }));
}
