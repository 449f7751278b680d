import * as vscode from "vscode";
import type { Project } from "../project/project.ts";
import { showLine } from "../views/files.ts";
import { CODICONS } from "../views/levels.ts";
import type { Target } from "../views/target.ts";
import { plain } from "../window/text.ts";
import { typedCall } from "../window/typed-call.ts";
import { dotted } from "../window/wording.ts";
import type { Context } from "./context.ts";
import { pickProject } from "./pick.ts";

interface Item extends vscode.QuickPickItem {
  rule?: { file: string; line: number };
}

/** Shows, as the user types a call, what the declared rules would make of it. Nothing is run. */
export async function testCall(context: Context, target: Target): Promise<void> {
  const project = await pickProject(context, target);
  const box = vscode.window.createQuickPick<Item>();
  box.title = "Test a Call (nothing is run)";
  box.placeholder = 'A shell command, or write <path>, read <path>, or <tool> {"its": "input"}';
  box.onDidChangeValue((line) => {
    box.items = line.trim() ? verdictOn(project, line).map((item) => ({ ...item, alwaysShow: true })) : [];
  });
  box.onDidAccept(async () => {
    const rule = box.selectedItems[0]?.rule;
    if (rule) await showLine(rule.file, rule.line - 1);
  });
  box.onDidHide(() => box.dispose());
  box.show();
}

function verdictOn(project: Project, line: string): Item[] {
  const call = typedCall(line, project.layout.root);
  const { hits, unsure } = project.check(call);
  const none = {
    label: "$(check) No declared rule would fire",
    description: `on this ${plain(call.tool, 40)} call`,
    detail: project.hooks.length > 0 ? "Hand-written hooks are code, so they are not tried." : undefined,
  };
  const fired = hits.map((hit) => ({
    label: `$(${CODICONS[hit.level]}) ${plain(hit.rule)}`,
    description: plain(dotted(hit.level, hit.why)),
    detail: plain(dotted(hit.open.length > 0 && `Depends on: ${hit.open.join("; ")}`, hit.message)),
    rule: hit,
  }));
  const doubts = unsure.map((reason) => ({
    label: "$(question) Not fully understood",
    description: plain(reason),
  }));
  return [...(fired.length > 0 ? fired : [none]), ...doubts];
}
