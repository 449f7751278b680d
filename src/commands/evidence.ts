/** The commands that look back over sessions. */
import * as vscode from "vscode";
import { plural } from "../../pi-bridge/text.ts";
import type { Target } from "../views/target.ts";
import { backtest as replay } from "../window/deferred.ts";
import { plain } from "../window/text.ts";
import type { Context } from "./context.ts";
import { pickProject, pickRule, pickSession } from "./pick.ts";

export async function backtest(context: Context, target: Target): Promise<void> {
  const { project, rule } = await pickRule(context, target, "backtest", ({ kind }) => kind === "declared");
  if (rule.kind !== "declared") return;
  const { layout } = rule.scope === "project" ? project : await pickProject(context, {});
  const title = `Replaying ${plain(rule.name, 60)}`;
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };

  const result = await vscode.window.withProgress(options, (progress, cancel) => {
    const stop = new AbortController();
    cancel.onCancellationRequested(() => stop.abort(new vscode.CancellationError()));
    let reported = 0;
    return replay(layout, rule.declared, {
      signal: stop.signal,
      onProgress({ done, calls, hits }) {
        const message = `${plural(hits, "hit")} in ${plural(calls, "call")}`;
        progress.report({ message, increment: (done - reported) * 100 });
        reported = done;
      },
    });
  });
  await context.backtests.show(rule.name, result);
}

export async function closeBacktest({ backtests }: Context): Promise<void> {
  await backtests.close();
}

export async function showReport(context: Context, target: Target): Promise<void> {
  await context.report.show(await pickSession(context, target));
}
