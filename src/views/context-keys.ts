/** What the manifest's views, welcome texts and walkthrough go by. */
import * as vscode from "vscode";
import { hasBridge, type Store } from "../window/store.ts";

export async function setContext(key: string, value: boolean): Promise<void> {
  await vscode.commands.executeCommand("setContext", `hooklens.${key}`, value);
}

export function keepContextKeys(store: Store): void {
  const { sessions, projects } = store;
  const known = new Map<string, boolean>();

  function update(): void {
    const keys = {
      hasBridge: hasBridge(store),
      needsBridge: !hasBridge(store) && projects.all.length > 0,
      paired: sessions.links.length > 0,
      hasRule: projects.rules.some(({ rule }) => rule.kind === "declared"),
      ready: true,
    };
    for (const [key, value] of Object.entries(keys)) {
      if (known.get(key) !== value) void setContext(key, value);
      known.set(key, value);
    }
  }

  // The projects are read again whenever a session pairs or leaves.
  projects.on("changed", update);
}
