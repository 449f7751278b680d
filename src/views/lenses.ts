/** CodeLens: what can be done about a hit, and how each rule stands, above its own source. */
import * as vscode from "vscode";
import { plural } from "../../pi-bridge/text.ts";
import type { ListedRule } from "../window/projects.ts";
import type { Store } from "../window/store.ts";
import { plain } from "../window/text.ts";
import { throttled } from "../window/throttle.ts";
import { dotted } from "../window/wording.ts";
import { keyOf } from "./files.ts";
import { CODICONS } from "./levels.ts";
import type { Mark, Marks } from "./marks.ts";
import { type Action, action } from "./target.ts";

/** VS Code waits for a pause before it asks for lenses, so a faster pace would starve them. */
const REST_MS = 500;

export function showLenses(store: Store, marks: Marks): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();

  function ofMark(mark: Mark): Action[] {
    const { hit, ruleKey } = mark;
    const rule = store.projects.rule(ruleKey)?.rule;
    const moved = rule && rule.level !== hit.level ? ` (now ${rule.level})` : "";
    const title = withIcon(CODICONS[hit.level], plain(hit.rule, 60) + moved);
    return [action(title, "openRule", { ruleKey }), ...marks.actionsOf(mark)];
  }

  function ofRule(listed: ListedRule): vscode.Command[] {
    const { key: ruleKey, project, rule } = listed;
    const { hits, suggestion } = store.hits.recordOf(listed);
    const state = project.stateOf(rule);
    const automation = rule.kind === "automation";
    const level = automation && rule.level !== "off" ? "on" : rule.level;
    const title = dotted(withIcon(CODICONS[rule.level], level), plural(hits, "hit"));
    const status = state.status === "idle" ? [] : [{ title: plain(state.text, 80), command: "" }];
    const backtest = rule.kind === "declared" ? [action("Backtest", "backtest", { ruleKey })] : [];
    if (!vscode.workspace.isTrusted) return [{ title, command: "" }, ...status, ...backtest];
    return [
      action(title, automation ? "toggleRule" : "setLevel", { ruleKey }),
      ...status,
      ...(state.status === "pending" ? [action("Reload Pi", "reloadPi", { ruleKey })] : []),
      ...(suggestion
        ? [
            action(withIcon("lightbulb", `Try ${suggestion.level}`), "setLevel", {
              ruleKey,
              level: suggestion.level,
            }),
          ]
        : []),
      ...backtest,
    ];
  }

  function provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    if (!vscode.workspace.getConfiguration("hooklens").get("codeLens")) return [];
    // A rule's line is known only for the saved text.
    const own = ({ rule }: ListedRule): boolean =>
      rule.kind !== "built-in" && rule.kind !== "invalid" && keyOf(rule.file) === keyOf(document);
    const rules = document.isDirty ? [] : store.projects.rules.filter(own);
    return [
      ...rules.flatMap((listed) => lensesAt(listed.rule.line - 1, ofRule(listed))),
      ...marks.in(document).flatMap((mark) => lensesAt(mark.line, ofMark(mark))),
    ];
  }

  const redraw = throttled(REST_MS, () => changed.fire());
  return vscode.Disposable.from(
    changed,
    marks.onDidChange(redraw),
    vscode.workspace.onDidSaveTextDocument(redraw),
    vscode.languages.registerCodeLensProvider(
      { scheme: "file" },
      { provideCodeLenses, onDidChangeCodeLenses: changed.event },
    ),
  );
}

/** CodeLens drops an ordinary space after an icon. */
function withIcon(icon: string, title: string): string {
  return `$(${icon})\u00a0${title}`;
}

function lensesAt(line: number, commands: vscode.Command[]): vscode.CodeLens[] {
  return commands.map((command) => new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command));
}
