/** What Hooklens offers unasked, once each: to install or upgrade the bridge, and to backtest a rule that changed. */
import { basename } from "node:path";
import * as vscode from "vscode";
import type { Descriptor } from "../../pi-bridge/protocol.ts";
import { compareVersions, VERSION } from "../../pi-bridge/version.ts";
import type { Project } from "../project/project.ts";
import type { Store } from "../window/store.ts";
import { folderName } from "./files.ts";
import { bridgeFix } from "./findings.ts";
import { notify } from "./notify.ts";
import { running } from "./target.ts";

export function makeOffers(store: Store, extensionId: string): vscode.Disposable {
  const made = new Set<string>();
  const isNew = (offer: string): boolean => made.size < made.add(offer).size;

  store.projects.on("changed", () => offerBridge(store, isNew));
  store.sessions.on("sessions", () => {
    for (const descriptor of store.sessions.mismatches)
      if (isNew(`${descriptor.bridge} ${descriptor.version}`)) offerUpgrade(store, descriptor, extensionId);
  });
  return offerBacktests(store);
}

function offerBridge({ projects, memory }: Store, isNew: (offer: string) => boolean): void {
  // Whoever removes a bridge does not want it offered straight back.
  for (const { project, scope } of projects.bridges)
    for (const served of scope === "personal" ? projects.all : [project])
      isNew(offerOf("bridge-missing", served));
  for (const { project, finding } of projects.findings) {
    const fix = bridgeFix(project, finding);
    const hasRules = fix && project.rules.some(({ scope }) => scope === "project");
    const offer = offerOf(finding.code, project);
    const missing = finding.code === "bridge-missing";
    if (!fix || (missing && !hasRules) || memory.get(offer, false) || !isNew(offer)) continue;
    const message = missing
      ? `Pi has rules in ${folderName(project.layout.root)}. Install the Hooklens bridge to see them fire.`
      : `The Hooklens bridge is older than the extension (${VERSION}).`;
    notify("info", message, {
      [fix.title]: running(fix.command, fix.target),
      "Don't Ask Again": () => memory.update(offer, true),
    });
  }
}

function offerOf(code: string, { layout }: Project): string {
  return `offered ${code} ${layout.root} ${VERSION}`;
}

function offerUpgrade({ projects }: Store, { cwd, version, bridge }: Descriptor, extensionId: string): void {
  const mismatch = `Pi in ${cwd} runs bridge ${version}, which cannot pair with Hooklens ${VERSION}.`;
  if (compareVersions(version, VERSION) > 0) {
    const update = (): unknown => vscode.commands.executeCommand("extension.open", extensionId);
    return notify("warning", `${mismatch} Update the extension.`, { "Show Extension": update });
  }
  const project = projects.holding(cwd);
  const personal = projects.bridges.some(({ scope, file }) => scope === "personal" && file === bridge);
  const command = personal ? "installPersonalBridge" : "installBridge";
  notify("warning", `${mismatch} Upgrade the bridge, then run /reload in Pi.`, {
    "Upgrade Bridge": vscode.workspace.isTrusted && running(command, { root: project?.layout.root }),
  });
}

/** A command's change comes with its own offer. This one is for conditions typed into a rules file and saved. */
function offerBacktests({ projects }: Store): vscode.Disposable {
  const conditions = (): Map<string, string> =>
    new Map(
      projects.rules.flatMap(({ key, rule }) =>
        rule.kind === "declared" ? [[key, JSON.stringify([rule.declared.when, rule.declared.unless])]] : [],
      ),
    );
  let before = conditions();
  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument(() => (before = conditions())),
    vscode.workspace.onDidSaveTextDocument(async ({ fileName }) => {
      if (basename(fileName) !== "hooklens.jsonc") return;
      await projects.refresh();
      const [ruleKey] = [...conditions()].find(([key, now]) => before.get(key) !== now) ?? [];
      const name = ruleKey && projects.rule(ruleKey)?.rule.name;
      const backtest = running("backtest", { ruleKey });
      if (name) notify("info", `What would ${name} have caught in past sessions?`, { Backtest: backtest });
    }),
  );
}
