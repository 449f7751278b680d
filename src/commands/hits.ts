/** The commands that go to a hit or a handler, or put hits away. */
import { existsSync } from "node:fs";
import * as vscode from "vscode";
import { plural } from "../../pi-bridge/text.ts";
import { nameOfHook } from "../sessions/stages.ts";
import { isFile, shortPath, showLine, uriOf } from "../views/files.ts";
import { notify } from "../views/notify.ts";
import type { Target } from "../views/target.ts";
import { plain } from "../window/text.ts";
import { headlineOf, subjectOf } from "../window/wording.ts";
import type { Context } from "./context.ts";

const NOTE_MS = 8000;

/** Goes to the hit's lines. With no file to open, as for a push or a file that was never written, it goes to the rule. */
export async function openHit({ hits, projects, marks }: Context, { hitIds = [] }: Target): Promise<void> {
  const listed = hits.find(hitIds[0] ?? "");
  if (!listed) return;
  const { hit, ruleKey } = listed;
  const place = hit.places.find((each) => isFile(marks.fileOf(hit, each)));
  if (place) {
    const [file, span] = [marks.fileOf(hit, place), place.spans[0]];
    const document = span && (await vscode.workspace.openTextDocument(uriOf(file)));
    return showLine(file, document ? marks.locate(document, hit, span).first : 0);
  }
  const [gone] = hit.places;
  if (gone) vscode.window.setStatusBarMessage(plain(`There is no file ${shortPath(gone.file)}.`), NOTE_MS);
  const rule = projects.rule(ruleKey)?.rule;
  if (rule && isFile(rule.file)) await showLine(rule.file, rule.line - 1);
  else notify("info", `${hit.rule}, on ${subjectOf(hit)}. ${headlineOf(hit)}`);
}

export async function openPlace(_: Context, { file = "", line = 1 }: Target): Promise<void> {
  if (isFile(file)) await showLine(file, line - 1);
  else if (existsSync(file)) await vscode.commands.executeCommand("revealInExplorer", uriOf(file));
  else notify("info", `There is no file ${shortPath(file)}.`);
}

export function dismissHit({ hits }: Context, { hitIds = [] }: Target): void {
  hits.dismiss(hitIds);
}

export function clearHits({ hits }: Context): void {
  const { all, clearedAt } = hits;
  const [newest] = all;
  if (!newest) return;
  hits.clearedAt = newest.hit.at;
  notify("info", `Cleared ${plural(all.length, "hit")}. Pi's session files are unchanged.`, {
    Undo: () => (hits.clearedAt = clearedAt),
  });
}

export async function showRewrite({ texts }: Context, { node }: Target): Promise<void> {
  if (node?.kind !== "handler" || !node.record.rewrote) return;
  const { what, before, after } = node.record.rewrote;
  await texts.compare(`The ${what}, before ↔ after ${nameOfHook(node.record.hook)}`, what, before, after);
}
