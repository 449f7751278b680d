/** The commands that make a rule, open it, or move it elsewhere. */
import * as vscode from "vscode";
import type { Scope } from "../../pi-bridge/layout.ts";
import { Refusal } from "../authoring/change.ts";
import type { Draft } from "../authoring/drafts.ts";
import { realPath } from "../authoring/files.ts";
import type { Project } from "../project/project.ts";
import { isFile, showLine } from "../views/files.ts";
import { notify } from "../views/notify.ts";
import { running, type Target } from "../views/target.ts";
import { draftsForCall, draftsForPath, presets } from "../window/deferred.ts";
import { ruleKey } from "../window/projects.ts";
import { plain } from "../window/text.ts";
import { dotted } from "../window/wording.ts";
import type { Context } from "./context.ts";
import { pick, pickProject, pickRule } from "./pick.ts";

export async function newRule(context: Context, target: Target): Promise<void> {
  await add(context, await pickProject(context, target), presets());
}

export async function guardPath(context: Context, target: Target): Promise<void> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const file = target.file ?? (active?.scheme === "file" ? active.fsPath : undefined);
  if (file === undefined) throw new Refusal("Open a file first, or choose one in the Explorer.");
  const path = realPath(file);
  const project = context.projects.holding(path) ?? (await pickProject(context, target));
  await add(context, project, draftsForPath(project.layout.root, path));
}

export async function ruleFromCall(context: Context, target: Target): Promise<void> {
  const { node, sessionId = "" } = target;
  const session = context.sessions.get(sessionId);
  if (node?.kind !== "call" || !node.input || !session) return;
  const project = context.projects.homeOf(session) ?? (await pickProject(context, target));
  const call = { tool: node.tool, input: node.input, cwd: session.cwd };
  await add(context, project, draftsForCall(project.layout, call));
}

export async function openRule(context: Context, target: Target): Promise<void> {
  const { rule } = await pickRule(context, target, "open");
  if (isFile(rule.file)) await showLine(rule.file, rule.line - 1);
  else notify("info", `${rule.name} is built in. ${rule.message}`);
}

export async function moveToPersonal(context: Context, target: Target): Promise<void> {
  await moveTo(context, target, "personal");
}

export async function moveToProject(context: Context, target: Target): Promise<void> {
  await moveTo(context, target, "project");
}

export async function addToAgents(context: Context, target: Target): Promise<void> {
  const { project, rule } = await pickRule(context, target, "add to AGENTS.md");
  await context.changes.make(project, () => project.planReminder(rule));
}

async function moveTo(context: Context, target: Target, to: Scope): Promise<void> {
  const listed = await pickRule(
    context,
    target,
    `move to ${to}`,
    ({ scope, kind }) => scope !== to && kind !== "built-in",
  );
  const project = to === "project" ? await pickProject(context, {}) : listed.project;
  await context.changes.make(project, () => project.planMove(listed.rule, to));
}

/** The rule opens for editing, since a preset's paths are only a guess at the project's. */
async function add(context: Context, project: Project, drafts: readonly Draft[]): Promise<void> {
  const draft = await pick(
    "What should the rule do? It starts at notify",
    drafts,
    ({ name, title, section, spec }) => ({
      label: `$(${section === "rules" ? "shield" : "gear"}) ${plain(title)}`,
      description: plain(name),
      detail: plain(
        "when" in spec ? dotted(json(spec.when), spec.unless && `unless ${json(spec.unless)}`) : json(spec),
      ),
    }),
  );
  const kind = draft.section === "rules" ? "declared" : "automation";
  const targetOf = ({ name }: { name: string }): Target => ({
    ruleKey: ruleKey(project, { scope: "project", kind, name }),
  });
  const made = await context.changes.make(
    project,
    () => project.planNewRule(draft, "project"),
    (change) => ({ Backtest: kind === "declared" && running("backtest", targetOf(change)) }),
  );
  await openRule(context, targetOf(made));
}

function json(value: unknown): string {
  return JSON.stringify(value, null, 1);
}
