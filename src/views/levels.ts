import * as vscode from "vscode";
import type { Level } from "../../pi-bridge/levels.ts";

/** Each level has a shape as well as a colour, so that it reads in high contrast too. */
export const CODICONS: Readonly<Record<Level, string>> = {
  off: "bell-slash",
  notify: "bell",
  "append-context": "comment",
  "soft-block": "debug-pause",
  "hard-block": "circle-slash",
};

export function colourOf(level: Level, part: "Foreground" | "Background" = "Foreground"): vscode.ThemeColor {
  const name = level.replace(/-(.)/, (_, letter: string) => letter.toUpperCase());
  return new vscode.ThemeColor(level === "off" ? "disabledForeground" : `hooklens.${name}${part}`);
}

export function iconOf(level: Level, faded = false): vscode.ThemeIcon {
  return new vscode.ThemeIcon(CODICONS[level], colourOf(faded ? "off" : level));
}

export function warningIcon(severity: "warning" | "error" = "warning"): vscode.ThemeIcon {
  return new vscode.ThemeIcon(severity, new vscode.ThemeColor(`list.${severity}Foreground`));
}
