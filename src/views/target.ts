import * as vscode from "vscode";
import type { Level } from "../../pi-bridge/levels.ts";
import type { Rule } from "../authoring/rule.ts";
import type { LifecycleNode } from "../sessions/nodes.ts";

/** What a command acts on. A tree's row is one too. From the palette there is none, and the command asks. */
export interface Target {
  ruleKey?: string;
  level?: Level;
  hitIds?: string[];
  /** A project's root. */
  root?: string;
  file?: string;
  /** From 1. */
  line?: number;
  sessionId?: string;
  node?: LifecycleNode;
}

export interface Action extends vscode.Command {
  arguments: [Target];
}

export function action(title: string, command: string, target: Target): Action {
  return { title, command: `hooklens.${command}`, arguments: [target] };
}

/** What a button or a row does when it is pressed. */
export function running(command: string, target: Target = {}): () => unknown {
  return () => vscode.commands.executeCommand(`hooklens.${command}`, target);
}

export function canHardBlock({ level, levels }: Rule): boolean {
  return level !== "hard-block" && levels.includes("hard-block");
}

/** The words in a row's `contextValue` that the manifest's menus look for. */
export function traits(flags: Record<string, unknown>): string {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}

export function ruleTraits(rule: Rule): Record<string, boolean> {
  return {
    rule: true,
    leveled: rule.kind !== "automation",
    blockable: canHardBlock(rule),
    replayable: rule.kind === "declared",
    [rule.scope]: rule.kind !== "built-in",
  };
}
