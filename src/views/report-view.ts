import * as vscode from "vscode";
import type { Session } from "../sessions/session.ts";
import type { Sessions } from "../sessions/sessions.ts";
import { renderReport } from "../window/deferred.ts";
import { throttled } from "../window/throttle.ts";

/** Each redraw reloads the page. */
const REST_MS = 2000;

/** The run report of one session at a time, kept current while that session runs. */
export class ReportView implements vscode.Disposable {
  #panel: vscode.WebviewPanel | undefined;
  #session: Session | undefined;
  readonly #redraw = throttled(REST_MS, () => this.#draw());

  constructor(sessions: Sessions) {
    sessions.on("lifecycle", (session) => session === this.#session && this.#redraw());
  }

  async show(session: Session): Promise<void> {
    this.#session = session;
    this.#panel ??= this.#createPanel();
    this.#panel.reveal();
    await this.#draw();
  }

  dispose(): void {
    this.#panel?.dispose();
  }

  #createPanel(): vscode.WebviewPanel {
    const options = { enableScripts: false, localResourceRoots: [] };
    const panel = vscode.window.createWebviewPanel(
      "hooklens.report",
      "Run Report",
      vscode.ViewColumn.Active,
      options,
    );
    panel.onDidChangeViewState(this.#redraw);
    panel.onDidDispose(() => (this.#panel = this.#session = undefined));
    return panel;
  }

  async #draw(): Promise<void> {
    const session = this.#session;
    if (!session || (this.#panel?.webview.html && !this.#panel.visible)) return;
    await session.load();
    const page = renderReport(session, await session.loadout());
    if (this.#panel && session === this.#session) this.#panel.webview.html = page;
  }
}
