/** Why a rule is not running, as diagnostics in its source, with quick fixes. */
import * as vscode from "vscode";
import { printable } from "../../pi-bridge/text.ts";
import type { Finding, Offsets } from "../authoring/finding.ts";
import type { Project } from "../project/project.ts";
import { liesIn } from "../sessions/workspace.ts";
import { lintSource } from "../window/deferred.ts";
import type { ListedFinding } from "../window/projects.ts";
import type { Store } from "../window/store.ts";
import { plain } from "../window/text.ts";
import { throttled } from "../window/throttle.ts";
import { Drawn } from "./drawn.ts";
import { documentOf, isFile, keyOf, shortened, textRange } from "./files.ts";
import { action, type Target } from "./target.ts";

const REST_MS = 300;

export function showFindings({ projects }: Store): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("Hooklens");
  const drawn = new Drawn<vscode.Diagnostic[]>();

  /** The hook whose entry file this is. */
  function hookIn(document: vscode.TextDocument): { project: Project; file: string } | undefined {
    return projects.hooks.find(({ file }) => keyOf(file) === keyOf(document));
  }

  /** The saved file's offsets mean nothing in unsaved text, so that is checked as it stands. */
  function findingsIn(document: vscode.TextDocument): ListedFinding[] {
    const saved = projects.findings.filter(({ finding }) => keyOf(finding.file) === keyOf(document));
    if (!document.isDirty) return saved;
    const hook = hookIn(document);
    if (!hook) return saved.filter(({ finding }) => !finding.range && !finding.fix);
    const own = lintSource(hook.file, document.getText()).filter(({ file }) => file === hook.file);
    return own.map((finding) => ({ project: hook.project, finding }));
  }

  const redraw = throttled(REST_MS, async () => {
    const saved = Map.groupBy(projects.findings, ({ finding }) => finding.file);
    const edited = vscode.workspace.textDocuments.flatMap((each) => (each.isDirty && hookIn(each)) || []);
    const changes = await drawn.changesFor(
      [...projects.findings.map(({ finding }) => finding), ...edited],
      (file) => {
        const document = documentOf(file);
        const own = document ? findingsIn(document) : isFile(file) ? saved.get(file) : undefined;
        return own?.map((listed) => diagnosticOf(listed, document));
      },
    );
    collection.set(changes);
  });

  function provideCodeActions(
    document: vscode.TextDocument,
    { start, end }: vscode.Range,
  ): vscode.CodeAction[] {
    return findingsIn(document).flatMap((listed) => {
      const diagnostic = diagnosticOf(listed, document);
      const { range } = diagnostic;
      const fix = range.start.line <= end.line && start.line <= range.end.line && fixOf(listed, document);
      return fix
        ? { ...fix, kind: vscode.CodeActionKind.QuickFix, diagnostics: [diagnostic], isPreferred: true }
        : [];
    });
  }

  const redrawFor = (document: vscode.TextDocument): void => {
    if (collection.has(document.uri) || hookIn(document)) redraw();
  };
  projects.on("changed", redraw);
  return vscode.Disposable.from(
    collection,
    vscode.workspace.onDidOpenTextDocument(redrawFor),
    vscode.workspace.onDidCloseTextDocument(redrawFor),
    vscode.workspace.onDidChangeTextDocument(({ document }) => redrawFor(document)),
    vscode.languages.registerCodeActionsProvider(
      { scheme: "file" },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
  );
}

interface BridgeFix {
  title: string;
  command: string;
  target: Target;
}

/** The click that mends a missing or outdated bridge. One that `pi install` put there is Pi's to upgrade. */
export function bridgeFix(project: Project, { code, file }: Finding): BridgeFix | undefined {
  if (!vscode.workspace.isTrusted || (code !== "bridge-missing" && code !== "bridge-outdated"))
    return undefined;
  const { root, agentDir } = project.layout;
  const scope = liesIn(agentDir, file) ? "personal" : "project";
  if (project.bridge(scope)?.packaged) return undefined;
  const title = code === "bridge-missing" ? "Install Bridge" : "Upgrade Bridge";
  return {
    title,
    command: scope === "project" ? "installBridge" : "installPersonalBridge",
    target: { root },
  };
}

function rangeOf(document: vscode.TextDocument, { start, end }: Offsets): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

function diagnosticOf(
  { project, finding }: ListedFinding,
  document?: vscode.TextDocument,
): vscode.Diagnostic {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const range =
    document && finding.range ? rangeOf(document, finding.range) : textRange(document, finding.line - 1);
  const message = printable(shortened(finding.message, project.layout.root));
  const diagnostic = new vscode.Diagnostic(range, message, finding.severity === "error" ? Error : Warning);
  diagnostic.source = "Hooklens";
  diagnostic.code = finding.code;
  return diagnostic;
}

function fixOf(
  { project, finding }: ListedFinding,
  document: vscode.TextDocument,
): Pick<vscode.CodeAction, "title" | "command" | "edit"> | undefined {
  const fix = bridgeFix(project, finding);
  if (fix) return { title: fix.title, command: action(fix.title, fix.command, fix.target) };
  if (!finding.fix || !vscode.workspace.isTrusted) return undefined;
  const edit = new vscode.WorkspaceEdit();
  for (const change of finding.fix.replacements)
    edit.replace(document.uri, rangeOf(document, change), change.text);
  return { title: plain(finding.fix.title), edit };
}
