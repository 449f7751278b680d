/** Finds what a command acts on: its target if it has one, the only candidate, or else what the user picks. */
import * as vscode from "vscode";
import { Refusal } from "../authoring/change.ts";
import type { ProjectRule } from "../project/inventory.ts";
import type { Project } from "../project/project.ts";
import type { Session } from "../sessions/session.ts";
import { folderName } from "../views/files.ts";
import { CODICONS } from "../views/levels.ts";
import type { Target } from "../views/target.ts";
import type { ListedRule } from "../window/projects.ts";
import type { Store } from "../window/store.ts";
import { plain } from "../window/text.ts";
import { dotted, standingOf } from "../window/wording.ts";

/** An item that is `picked` starts out highlighted. Escape ends the command quietly, with a `CancellationError`. */
export function pick<T>(
  placeholder: string,
  values: readonly T[],
  itemOf: (value: T) => vscode.QuickPickItem,
): Promise<T> {
  const box = vscode.window.createQuickPick<vscode.QuickPickItem & { value: T }>();
  box.placeholder = placeholder;
  box.matchOnDescription = true;
  box.items = values.map((value) => ({ ...itemOf(value), value }));
  const start = box.items.find(({ picked }) => picked);
  if (start) box.activeItems = [start];
  box.show();
  return new Promise<T>((resolve, reject) => {
    box.onDidChangeSelection(([item]) => item && resolve(item.value));
    box.onDidHide(() => reject(new vscode.CancellationError()));
  }).finally(() => box.dispose());
}

/** The only value, without asking, or else the one that is picked. */
export async function choose<T>(
  placeholder: string,
  values: readonly T[],
  itemOf: (value: T) => vscode.QuickPickItem,
): Promise<T> {
  const [first, second] = values;
  return first !== undefined && second === undefined ? first : pick(placeholder, values, itemOf);
}

/** A rule is always asked for, even if there is only one, so that none changes unseen. */
export async function pickRule(
  { projects }: Store,
  { ruleKey }: Target,
  purpose: string,
  fits: (rule: ProjectRule) => boolean = () => true,
): Promise<ListedRule> {
  if (ruleKey !== undefined) {
    const listed = projects.rule(ruleKey);
    if (!listed) throw new Refusal("That rule is no longer there.");
    return listed;
  }
  const candidates = projects.rules.filter(({ rule }) => rule.kind !== "invalid" && fits(rule));
  if (candidates.length === 0) throw new Refusal(`There is no rule to ${purpose}.`);
  return pick(`Rule to ${purpose}`, candidates, ({ project, rule }) => ({
    label: `$(${CODICONS[rule.level]}) ${plain(rule.name)}`,
    description: dotted(
      rule.level,
      rule.scope,
      projects.all.length > 1 && rule.scope === "project" && folderName(project.layout.root),
    ),
    detail: plain(rule.message),
  }));
}

export async function pickProject({ projects }: Store, { root }: Target): Promise<Project> {
  const named = projects.all.find(({ layout }) => layout.root === root);
  if (projects.all.length === 0) throw new Refusal("Open a folder first.");
  return (
    named ??
    choose("Project", projects.all, (project) => ({
      label: folderName(project.layout.root),
      description: plain(project.layout.root),
    }))
  );
}

export async function pickSession({ sessions }: Store, { sessionId }: Target): Promise<Session> {
  const named = sessionId === undefined ? undefined : sessions.get(sessionId);
  if (named) return named;
  await sessions.ready;
  if (sessions.all.length === 0) throw new Refusal("Pi has not run in this workspace yet.");
  return choose("Session", sessions.all, (session) => ({
    label: `$(${session.link ? "pulse" : "history"}) ${plain(session.title, 80)}`,
    description: standingOf(session),
  }));
}
