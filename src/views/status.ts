import * as vscode from "vscode";
import { oneLine, plural } from "../../pi-bridge/text.ts";
import { formatCost, formatCount } from "../report/format.ts";
import { describeTally } from "../window/lifecycle-wording.ts";
import { hasBridge, type Store } from "../window/store.ts";
import { throttled } from "../window/throttle.ts";
import { dotted } from "../window/wording.ts";
import { card, quoted } from "./cards.ts";
import { action } from "./target.ts";

const REST_MS = 250;

export function showStatus(store: Store): vscode.Disposable {
  const { sessions, projects, hits } = store;
  const item = vscode.window.createStatusBarItem("hooklens.status", vscode.StatusBarAlignment.Left);
  item.name = "Hooklens";
  item.command = "workbench.view.extension.hooklens";

  const redraw = throttled(REST_MS, () => {
    const { live } = sessions;
    const sum = (part: "tokens" | "cost"): number =>
      live.reduce((total, { tally }) => total + tally[part], 0);
    item.text = dotted(
      pairingOf(store),
      hits.all.length > 0 && plural(hits.all.length, "hit"),
      sum("tokens") > 0 && `${formatCount(sum("tokens"))} tokens`,
      sum("cost") > 0 && formatCost(sum("cost")),
    );
    item.tooltip = tooltipOf(store);
    // A project that has nothing to do with Pi gets no item.
    if (hasBridge(store) || projects.rules.length > 0 || sessions.mismatches.length > 0) item.show();
    else item.hide();
  });

  sessions.on("sessions", redraw);
  sessions.on("lifecycle", redraw);
  projects.on("changed", redraw);
  hits.on("changed", redraw);
  return item;
}

function pairingOf(store: Store): string {
  const { live, mismatches, unreachable } = store.sessions;
  if (mismatches.length > 0) return "$(warning) Hooklens: version mismatch";
  if (live.length > 0) return `$(pulse) Hooklens: ${plural(live.length, "session")}`;
  if (unreachable.length > 0) return "$(warning) Hooklens: Pi is not answering";
  return `$(debug-disconnect) Hooklens: ${hasBridge(store) ? "waiting for Pi" : "no bridge"}`;
}

function tooltipOf(store: Store): vscode.MarkdownString {
  const { live, mismatches, unreachable } = store.sessions;
  const lines = [
    ...live.map(
      ({ title, tally }) => `$(pulse) ${quoted(oneLine(title, 80))} · ${quoted(describeTally(tally))}`,
    ),
    ...mismatches.map(({ cwd, version }) =>
      quoted(`Pi in ${cwd} runs bridge ${version}, which does not match.`),
    ),
    ...unreachable.map(({ cwd }) =>
      quoted(`Pi in ${cwd} is not answering. It is paired as soon as it does.`),
    ),
  ];
  if (lines.length > 0)
    return card(lines, live.length > 0 ? [action("Show Run Report", "showReport", {})] : []);
  if (hasBridge(store))
    return card(["Run `pi` in this folder, in any terminal. It pairs with this window by itself."]);
  return card(
    ["The bridge lets Hooklens see your hooks fire."],
    vscode.workspace.isTrusted ? [action("Install Bridge", "installBridge", {})] : [],
  );
}
