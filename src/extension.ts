import { join } from "node:path";
import * as vscode from "vscode";
import { defaultAgentDir } from "../pi-bridge/layout.ts";
import type { Loaded } from "../pi-bridge/warm-load.ts";
import { Changes } from "./commands/changes.ts";
import { registerCommands } from "./commands/index.ts";
import { Sessions } from "./sessions/sessions.ts";
import { BacktestView } from "./views/backtest-view.ts";
import { showBadges } from "./views/badges.ts";
import { keepContextKeys } from "./views/context-keys.ts";
import { showDecorations } from "./views/decorations.ts";
import { openFolders } from "./views/dormancy.ts";
import { showFindings } from "./views/findings.ts";
import { showHits } from "./views/hits-view.ts";
import { showLenses } from "./views/lenses.ts";
import { showLifecycle } from "./views/lifecycle-view.ts";
import { Marks } from "./views/marks.ts";
import { makeOffers } from "./views/offers.ts";
import { showProblems } from "./views/problems.ts";
import { Questions } from "./views/questions.ts";
import { ReportView } from "./views/report-view.ts";
import { showRules } from "./views/rules-view.ts";
import { showStatus } from "./views/status.ts";
import { Texts } from "./views/texts.ts";
import { openProject } from "./window/deferred.ts";
import { HitLog } from "./window/hit-log.ts";
import { Projects } from "./window/projects.ts";

export function start(context: vscode.ExtensionContext, loaded: Loaded): void {
  const { subscriptions, workspaceState: memory, extension } = context;
  const shipped = join(extension.extensionPath, "dist", "bridge");
  const agentDir = defaultAgentDir();
  const texts = new Texts();
  const questions = new Questions(texts);
  const sessions = new Sessions({
    agentDir,
    folders: openFolders(),
    role: vscode.workspace.isTrusted ? "editor" : "watcher",
    ask: (question, session, signal) => questions.ask(question, session, signal),
  });
  const projects = new Projects({
    open: (root) => openProject({ root, agentDir }, shipped, loaded),
    folders: openFolders(),
    sessions,
  });
  const store = { sessions, projects, hits: new HitLog(sessions, projects, memory), memory };

  keepContextKeys(store);
  const marks = new Marks(store);
  const backtests = new BacktestView();
  const report = new ReportView(sessions);
  subscriptions.push(
    sessions,
    projects,
    texts,
    questions,
    marks,
    backtests,
    report,
    showDecorations(store, marks, vscode.Uri.joinPath(extension.extensionUri, "media")),
    showLenses(store, marks),
    showProblems(store, marks),
    showBadges(marks),
    showFindings(store),
    showRules(store),
    showHits(store, marks),
    showLifecycle(store),
    showStatus(store),
    makeOffers(store, extension.id),
    registerCommands({ ...store, changes: new Changes(store, texts), texts, marks, backtests, report }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => {
      sessions.setFolders(openFolders());
      projects.setFolders(openFolders());
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(async () => {
      sessions.setRole("editor");
      await projects.refresh();
    }),
  );
}
