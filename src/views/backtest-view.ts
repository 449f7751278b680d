import * as vscode from "vscode";
import { plural } from "../../pi-bridge/text.ts";
import type { Backtest } from "../sessions/backtest.ts";
import type { BacktestHit } from "../sessions/rehearsal.ts";
import { plain } from "../window/text.ts";
import { ago, dotted } from "../window/wording.ts";
import { card, facts, quoted } from "./cards.ts";
import { setContext } from "./context-keys.ts";
import { running } from "./target.ts";
import { type Row, Tree } from "./tree.ts";

/** The calls that a rule would have caught. The view is there only while it has a result. */
export class BacktestView implements vscode.Disposable {
  readonly #tree = new Tree("caught", () => this.#rows());
  #result: Backtest | undefined;

  async show(name: string, result: Backtest): Promise<void> {
    const { hits, calls, sessions } = result;
    this.#result = result;
    this.#tree.view.description = plain(name, 60);
    this.#tree.view.message =
      sessions === 0
        ? "This project has no past sessions to replay."
        : `It would have fired ${plural(hits.length, "time")} in ${plural(calls, "call")} of ${plural(sessions, "session")}.`;
    this.#tree.redraw();
    await setContext("hasBacktest", true);
    await vscode.commands.executeCommand("hooklens.caught.focus");
  }

  async close(): Promise<void> {
    this.#result = undefined;
    await setContext("hasBacktest", false);
  }

  dispose(): void {
    this.#tree.dispose();
  }

  #rows(): Row[] {
    const { notReplayed = [], hits = [] } = this.#result ?? {};
    const caveats = notReplayed.map((sentence): Row => ({
      label: plain(sentence),
      iconPath: new vscode.ThemeIcon("info"),
      explain: () => card([quoted(sentence)]),
    }));
    return [...caveats, ...this.#tree.page("hits", hits, hitRow)];
  }
}

function hitRow({ tool, summary, why, at, files: [file], open }: BacktestHit): Row {
  return {
    label: plain(`${tool ?? ""} ${summary}`, 120),
    description: plain(dotted(ago(at), why)),
    iconPath: new vscode.ThemeIcon(open ? "question" : "target"),
    click: file === undefined ? undefined : running("openPlace", { file }),
    explain: () =>
      card([
        quoted(summary),
        facts({ Why: why, When: new Date(at).toLocaleString(), "Not replayed": open?.join("; ") }),
      ]),
  };
}
