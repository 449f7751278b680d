/** Every reason why a rule is not running: in the hooks, in the rules files, and in how Pi and the bridge are set up. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { brokenLinks, rulesAbove } from "../../pi-bridge/lapses.ts";
import { bridgeDir, extensionsDir, rulesFile, type Scope, SCOPES } from "../../pi-bridge/layout.ts";
import type { RulesFile, StoredLevel } from "../../pi-bridge/rules/model.ts";
import { VERSION } from "../../pi-bridge/version.ts";
import { isInstalled } from "../authoring/bridge.ts";
import { realPath } from "../authoring/files.ts";
import type { Finding } from "../authoring/finding.ts";
import { isSamePath } from "../sessions/workspace.ts";
import type { Inventory } from "./inventory.ts";
import { misnamedRulesFiles } from "./misnamed.ts";

export function diagnose(inventory: Inventory, observed: readonly Finding[], cwd: string): Finding[] {
  const findings = [
    ...inventory.hooks().flatMap((hook) => hook.findings),
    ...inventory.files().flatMap((file) => inRulesFile(inventory, file)),
    ...SCOPES.flatMap((scope) => [...misnamed(inventory, scope), ...ofBridge(inventory, scope)]),
    ...hidden(inventory),
    ...untrusted(inventory),
    ...subfolders(inventory, cwd),
    ...changedInternals(inventory),
    ...observed,
  ];
  const key = ({ code, file, line, message }: Finding): string => JSON.stringify([code, file, line, message]);
  const distinct = [...new Map(findings.map((finding) => [key(finding), finding])).values()];
  return distinct.sort((a, b) => Number(b.severity === "error") - Number(a.severity === "error"));
}

function error(code: string, file: string, message: string, line = 1): Finding {
  return { code, severity: "error", file, line, message };
}

function warning(code: string, file: string, message: string, line = 1): Finding {
  return { code, severity: "warning", file, line, message };
}

function inRulesFile(inventory: Inventory, { problems, storedLevels }: RulesFile): Finding[] {
  return [
    ...problems.map(({ file, line, message }) => error("rules-file", file, message, line)),
    ...storedLevels.flatMap((stored) => {
      const why = whyUnmatched(inventory, stored);
      const message = `The level stored for ${stored.name} does nothing: ${why}. Remove it and set the level again.`;
      return why ? [warning("stale-level", stored.file, message, stored.line)] : [];
    }),
  ];
}

/** A level that reaches its hook and matches none of its rules is among the hook's own findings. */
function whyUnmatched(inventory: Inventory, stored: StoredLevel): string | undefined {
  const hook = inventory.hooks().find(({ file }) => file === stored.hook);
  // A file that no setting names may still be given to Pi with -e.
  if (!hook) return existsSync(stored.hook) ? undefined : `there is no ${stored.hook}`;
  return hook.scope === stored.scope ? undefined : `${hook.name} is a ${hook.scope} hook`;
}

function misnamed({ layout }: Inventory, scope: Scope): Finding[] {
  const message = `This is not where the rules are read from. Move them to ${rulesFile(layout, scope)}, spelled just so.`;
  return misnamedRulesFiles(layout, scope).map((file) => error("rules-file-misnamed", file, message));
}

function ofBridge(inventory: Inventory, scope: Scope): Finding[] {
  const bridge = inventory.bridges()[scope];
  const init = scope === "project" ? "`hooklens init`" : "`hooklens init --global`";
  if (!bridge) return missingBridge(inventory, scope, init);
  const { file, version, packaged } = bridge;
  const mend = `Run ${packaged ? "`pi update`" : init}.`;
  if (bridge.damaged)
    return [error("bridge-missing", file, `The bridge's bridge.cjs is missing, so Pi cannot start. ${mend}`)];
  if (!bridge.outdated) return [];
  return [
    warning(
      "bridge-outdated",
      file,
      `The bridge is outdated: it is ${version}, and Hooklens is ${VERSION}. ${mend}`,
    ),
  ];
}

function missingBridge(inventory: Inventory, scope: Scope, init: string): Finding[] {
  const { layout } = inventory;
  if (isInstalled(layout, scope)) {
    const message =
      "The bridge is installed, but Pi skips it. Look for an exclusion in settings.json, or for an ignore or index file in the extensions folder.";
    return [error("bridge-skipped", join(bridgeDir(layout, scope), "index.ts"), message)];
  }
  const other = inventory.bridges()[scope === "project" ? "personal" : "project"];
  const rules = inventory.fileOf(scope);
  if (rules && holdsAnything(rules)) {
    const lapse =
      scope === "project"
        ? "hold only for you, not for teammates or CI"
        : "hold only in projects that have one";
    const message = `The ${scope} bridge is missing, so these rules ${other ? lapse : "are not enforced"}. Run ${init}.`;
    return [(other ? warning : error)("bridge-missing", rules.file, message)];
  }
  if (other || scope === "personal") return [];
  const message = `The bridge is missing, so hooks run unseen. Run ${init}.`;
  return [warning("bridge-missing", bridgeDir(layout, scope), message)];
}

function holdsAnything({ rules, automations, storedLevels, problems }: RulesFile): boolean {
  return rules.length + automations.length + storedLevels.length + problems.length > 0;
}

function hidden(inventory: Inventory): Finding[] {
  const { layout } = inventory;
  return [
    ...brokenLinks(layout).map((message) => error("broken-link", extensionsDir(layout, "project"), message)),
    ...rulesAbove(layout).map((message) => warning("rules-above", anchorOf(inventory), message)),
  ];
}

function untrusted(inventory: Inventory): Finding[] {
  const { layout } = inventory;
  const hasHooks = inventory.hooks().some(({ scope }) => scope === "project");
  if (!hasHooks && !existsSync(extensionsDir(layout, "project"))) return [];
  const trust = inventory.trust();
  const message =
    "Pi does not trust this project, so none of its hooks and rules run. Use /trust in Pi and restart it, or pass --approve.";
  if (trust.decision === "refused") return [error("untrusted", trust.file, message, trust.line)];
  const refusing = inventory.sessionsFor("project").some(({ trusted }) => !trusted);
  return refusing ? [error("untrusted", anchorOf(inventory), message)] : [];
}

function subfolders(inventory: Inventory, cwd: string): Finding[] {
  const { root } = inventory.layout;
  const hooks = inventory.hooks().filter(({ scope }) => scope === "project");
  const lost = [
    ...(hooks.length > 0 ? ["hooks"] : []),
    ...(inventory.fileOf("project") && !inventory.bridges().personal ? ["declared rules"] : []),
  ].join(" and ");
  if (!lost) return [];
  const running = inventory.sessionsFor("project").map((session) => session.cwd);
  return [...new Set([...running, realPath(cwd)])]
    .filter((folder) => !isSamePath(folder, root))
    .map((folder) => {
      const how = running.includes(folder) ? "Pi is running" : "Started here, Pi would run";
      const message = `${how} in the subfolder ${folder}, without the project's ${lost}. Start it in ${root}.`;
      return warning("subfolder", anchorOf(inventory), message);
    });
}

function changedInternals(inventory: Inventory): Finding[] {
  if (inventory.sessionsFor("project").every(({ tracing }) => tracing)) return [];
  const message =
    "Pi's internals have changed, so hand-written hooks run unseen and stored levels do not apply. Declared rules hold. Upgrade Hooklens.";
  return [
    warning("pi-internals", Object.values(inventory.bridges())[0]?.file ?? anchorOf(inventory), message),
  ];
}

/** The file on which to show a finding about the project as a whole. */
function anchorOf(inventory: Inventory): string {
  const hook = inventory.hooks().find(({ scope }) => scope === "project");
  return inventory.fileOf("project")?.file ?? hook?.file ?? extensionsDir(inventory.layout, "project");
}
