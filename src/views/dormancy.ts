/** Most windows have nothing to do with Pi. In those, Hooklens registers no provider and reads no project. */
import * as vscode from "vscode";
import { defaultAgentDir } from "../../pi-bridge/layout.ts";
import { watchForPi } from "../sessions/presence.ts";
import { liesIn } from "../sessions/workspace.ts";

interface Contributions {
  commands: { command: string }[];
  views: { hooklens: { id: string }[] };
}

export function openFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
    uri.scheme === "file" ? uri.fsPath : [],
  );
}

/** Calls `start` once: when there is a sign of Pi, or when the user asks for a command or a view. */
export function stayDormant({ extension, subscriptions }: vscode.ExtensionContext, start: () => void): void {
  const agentDir = defaultAgentDir();
  const watch = watchForPi(agentDir, openFolders, wake);
  const wakeForPersonal = ({ uri }: vscode.TextDocument): void => {
    if (liesIn(agentDir, uri.fsPath)) wake();
  };
  const sentries = [
    ...standIns(extension.packageJSON.contributes, wake),
    vscode.workspace.onDidChangeWorkspaceFolders(() => watch.refresh()),
    vscode.workspace.onDidOpenTextDocument(wakeForPersonal),
    new vscode.Disposable(() => watch.close()),
  ];
  subscriptions.push(...sentries);
  vscode.workspace.textDocuments.forEach(wakeForPersonal);

  function wake(): void {
    if (sentries.length === 0) return;
    for (const sentry of sentries.splice(0)) sentry.dispose();
    start();
  }
}

/** VS Code activates an extension only once, so each command and view needs someone to answer for it meanwhile. */
function standIns({ commands, views }: Contributions, wake: () => void): vscode.Disposable[] {
  const provider: vscode.TreeDataProvider<never> = {
    getTreeItem: (item) => item,
    // Waking removes this provider, which VS Code does not expect while it waits for an answer.
    getChildren: () => void setImmediate(wake),
  };
  return [
    ...views.hooklens.map(({ id }) => vscode.window.registerTreeDataProvider(id, provider)),
    ...commands.map(({ command }) =>
      vscode.commands.registerCommand(command, (...args: unknown[]) => {
        wake();
        return vscode.commands.executeCommand(command, ...args);
      }),
    ),
  ];
}
