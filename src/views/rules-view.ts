import { basename } from "node:path";
import * as vscode from "vscode";
import { SCOPES } from "../../pi-bridge/layout.ts";
import { liesIn } from "../sessions/workspace.ts";
import type { ListedFinding, ListedRule } from "../window/projects.ts";
import { levelAbove, levelBelow } from "../window/record.ts";
import type { Store } from "../window/store.ts";
import { plain } from "../window/text.ts";
import { dotted, fullRecord, hitCount } from "../window/wording.ts";
import { card, quoted, ruleCard } from "./cards.ts";
import { folderName, shortened, shortPath } from "./files.ts";
import { bridgeFix } from "./findings.ts";
import { iconOf, warningIcon } from "./levels.ts";
import { ruleTraits, running, traits } from "./target.ts";
import { branch, type Row, Tree } from "./tree.ts";

export function showRules(store: Store): vscode.Disposable {
  const { projects, hits } = store;
  const tree = new Tree("rules", async () => {
    await projects.ready;
    const { rules, findings } = projects;
    // With no rule to run, a missing bridge is no problem yet, and the view's welcome says what to do.
    const relevant = findings.filter(({ finding }) => rules.length > 0 || finding.code !== "bridge-missing");
    const onlyBuiltIn = rules.length > 0 && rules.every(({ rule }) => rule.kind === "built-in");
    return [
      ...findingRows(relevant),
      ...(projects.all.length > 1 ? groups(rules) : list("all", rules)),
      ...(onlyBuiltIn ? [firstRuleRow()] : []),
    ];
  });

  function list(id: string, rules: readonly ListedRule[]): Row[] {
    return tree.page(id, rules, (listed) =>
      listed.rule.kind === "invalid" ? invalidRow(listed) : ruleRow(store, listed),
    );
  }

  function groups(rules: readonly ListedRule[]): Row[] {
    const personalLast = rules.toSorted(
      (a, b) => SCOPES.indexOf(a.rule.scope) - SCOPES.indexOf(b.rule.scope),
    );
    const byOwner = Map.groupBy(personalLast, ({ project, rule }) =>
      rule.scope === "project" ? project : undefined,
    );
    return [...byOwner].map(([project, own]) => {
      const id = project?.layout.root ?? "personal";
      return { id, label: project ? folderName(id) : "Personal", ...branch(true, () => list(id, own)) };
    });
  }

  function findingRows(findings: ListedFinding[]): Row[] {
    const rows = (): Row[] =>
      tree.page("findings", findings, (each) => findingRow(each, projects.all.length > 1));
    if (findings.length <= 3) return rows();
    return [
      {
        id: "findings",
        label: `${findings.length} problems`,
        iconPath: warningIcon(
          findings.some(({ finding }) => finding.severity === "error") ? "error" : "warning",
        ),
        ...branch(false, rows),
      },
    ];
  }

  projects.on("changed", tree.redraw);
  hits.on("changed", tree.redraw);
  return vscode.Disposable.from(
    tree,
    tree.view.onDidChangeCheckboxState(async ({ items }) => {
      for (const [row] of items) await vscode.commands.executeCommand("hooklens.toggleRule", row);
    }),
  );
}

/** The self guard comes with the bridge, and would otherwise hide the welcome that says what to do next. */
function firstRuleRow(): Row {
  return {
    label: "New Rule",
    description: "or add a hook to .pi/extensions",
    iconPath: new vscode.ThemeIcon("add"),
    click: running("newRule"),
  };
}

function findingRow({ project, finding }: ListedFinding, namesProject: boolean): Row {
  const { code, file, line, severity } = finding;
  const { root } = project.layout;
  const fix = bridgeFix(project, finding);
  // The row itself does what a message tells the command line's users to run.
  const message = shortened(fix ? finding.message.replace(/ Run `.*/, "") : finding.message, root);
  const reload = code === "still-loaded" && { title: "Reload Pi", command: "reloadPi", target: {} };
  const remedy = fix ?? reload;
  return {
    label: remedy ? remedy.title : plain(basename(file)),
    description: dotted(namesProject && liesIn(root, file) && folderName(root), plain(message)),
    iconPath: warningIcon(severity),
    click: remedy ? running(remedy.command, remedy.target) : running("openPlace", { file, line }),
    explain: () => card([quoted(message), quoted(`${shortPath(file)}:${line}`)]),
  };
}

/** A rule that cannot be read has no level to show or change. */
function invalidRow({ key: ruleKey, project, rule }: ListedRule): Row {
  const { text } = project.stateOf(rule);
  return {
    id: ruleKey,
    label: plain(rule.name),
    description: plain(text),
    iconPath: warningIcon("error"),
    click: running("openRule", { ruleKey }),
    explain: () => card([quoted(text)]),
  };
}

function ruleRow(store: Store, listed: ListedRule): Row {
  const { key: ruleKey, project, rule } = listed;
  const record = store.hits.recordOf(listed);
  const { status, text } = project.stateOf(rule);
  const automation = rule.kind === "automation";
  const troubled = status === "pending" || status === "not-running";
  const { Checked, Unchecked } = vscode.TreeItemCheckboxState;
  const checkbox = { state: rule.level === "off" ? Unchecked : Checked, tooltip: "On or off" };
  const description = dotted(
    troubled && plain(text),
    automation ? "automation" : rule.level,
    record.suggestion && `try ${record.suggestion.level}`,
    hitCount(record),
    rule.scope,
    status === "live" && plain(text),
  );
  const ownIcon = automation && rule.level !== "off" ? new vscode.ThemeIcon("gear") : iconOf(rule.level);
  return {
    id: ruleKey,
    ruleKey,
    label: plain(rule.name),
    description,
    iconPath: troubled ? warningIcon() : ownIcon,
    checkboxState: vscode.workspace.isTrusted ? checkbox : undefined,
    contextValue: traits({
      ...ruleTraits(rule),
      raisable: !automation && levelAbove(rule),
      lowerable: !automation && levelBelow(rule),
      reloadable: status === "pending",
    }),
    accessibilityInformation: { label: `${plain(rule.name)}, ${description}` },
    click: running("openRule", { ruleKey }),
    explain: () => ruleCard(store, listed),
    ...branch(false, () => detailRows(store, listed)),
  };
}

function detailRows(store: Store, listed: ListedRule): Row[] {
  const { key: ruleKey, project, rule } = listed;
  const record = store.hits.recordOf(listed);
  const { status, text } = project.stateOf(rule);
  const detail = (icon: string, words: string, click?: Row["click"]): Row => ({
    label: plain(words),
    iconPath: new vscode.ThemeIcon(icon),
    explain: () => card([quoted(words)]),
    click,
  });
  const { suggestion } = record;
  const advice = suggestion && running("setLevel", { ruleKey, level: suggestion.level });
  return [
    detail("quote", rule.message),
    detail("pulse", text, status === "pending" ? running("reloadPi", { ruleKey }) : undefined),
    detail("history", fullRecord(record)),
    ...(suggestion ? [detail("lightbulb", `Try ${suggestion.level}. ${suggestion.reason}`, advice)] : []),
  ];
}
