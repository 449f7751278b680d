import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../tools.mjs";

/** A VS Code to start, which shares nothing with the user's own. */
export interface Launch {
  /** An empty folder for its settings, state and extensions. */
  profile: string;
  /** A folder or a `.code-workspace` file. */
  workspace: string;
  /** A file to show at the start. */
  file?: string;
  /** Pi's agent directory, for the extension and for terminals. */
  agentDir: string;
  /** The `.vsix` files to install. */
  extensions: [string, ...string[]];
  settings?: Record<string, unknown>;
  /** Leaves the workspace in Restricted Mode. */
  untrusted?: boolean;
}

/** Keeps out whatever would cover Hooklens, and has dialogs and menus drawn in the page on every host. */
const QUIET = {
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "typescript.disableAutomaticTypeAcquisition": true,
  "update.mode": "none",
  "window.dialogStyle": "custom",
  "window.menuStyle": "custom",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
};

/** The file that `npm run package` writes. */
export function packagedExtension(): string {
  const { name, version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  return join(ROOT, `${name}-${version}.vsix`);
}

/** Writes the profile's settings, and gives the arguments that select it. */
export function prepareProfile({ profile, settings, untrusted }: Launch): string[] {
  const data = join(profile, "data");
  mkdirSync(join(data, "User"), { recursive: true });
  writeFileSync(join(data, "User", "settings.json"), JSON.stringify({ ...QUIET, ...settings }, null, 2));
  const trust = untrusted ? [] : ["--disable-workspace-trust"];
  return [`--user-data-dir=${data}`, `--extensions-dir=${join(profile, "extensions")}`, ...trust];
}

export function installArguments({ extensions }: Launch): string[] {
  return extensions.flatMap((file) => ["--install-extension", file]);
}

/** Run from a terminal of VS Code's own, the new one would inherit variables that tie it to the old. */
export function environment({ agentDir }: Launch): Record<string, string> {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VSCODE_|ELECTRON_|CODE_SERVER_|(HASHED_)?PASSWORD$|PORT$)/.test(name),
  );
  return { ...Object.fromEntries(inherited), PI_CODING_AGENT_DIR: agentDir };
}
