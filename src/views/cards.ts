/** The hovers and tooltips that explain a hit or a rule. */
import * as vscode from "vscode";
import { clip, plural } from "../../pi-bridge/text.ts";
import type { ListedHit } from "../window/hit-log.ts";
import type { ListedRule } from "../window/projects.ts";
import type { Store } from "../window/store.ts";
import { commandLink, markdown } from "../window/text.ts";
import { accountOf, ago, dotted, effectOf, fullRecord, subjectOf } from "../window/wording.ts";
import { shortPath } from "./files.ts";
import { CODICONS } from "./levels.ts";
import { type Action, action } from "./target.ts";

const MAX_TEXT = 1000;

/** Paragraphs that are already safe, and links that can run the given actions and nothing else. */
export function card(
  paragraphs: (string | false | undefined)[],
  actions: Action[] = [],
): vscode.MarkdownString {
  const links = actions.map(({ title, command, arguments: [target] }) =>
    commandLink(markdown(title), command, target),
  );
  const text = new vscode.MarkdownString(
    [...paragraphs, dotted(...links)].filter(Boolean).join("\n\n"),
    true,
  );
  text.isTrusted = { enabledCommands: actions.map(({ command }) => command) };
  return text;
}

export function quoted(text: string): string {
  return markdown(clip(text, MAX_TEXT));
}

export function facts(named: Record<string, string | false | undefined>): string {
  return Object.entries(named)
    .flatMap(([name, value]) => (value ? `**${name}** ${quoted(value)}` : []))
    .join("  \n");
}

export function hitCard(
  store: Store,
  { hit, ruleKey }: ListedHit,
  count = 1,
  actions: Action[] = [],
): vscode.MarkdownString {
  const rule = store.projects.rule(ruleKey)?.rule;
  const level = hit.kind === "automation" ? "automation" : hit.level;
  const title = `$(${CODICONS[hit.level]}) **${quoted(hit.rule)}**`;
  const source = rule ? [action(`${shortPath(rule.file)}:${rule.line}`, "openRule", { ruleKey })] : [];
  return card(
    [
      dotted(title, level, ago(hit.at), count > 1 && `${plural(count, "hit")} here`),
      quoted(hit.message),
      facts({
        [hit.call ? "Call" : "Event"]: subjectOf(hit),
        Why: hit.why,
        Outcome: accountOf(hit),
        "Level now": rule && hit.kind !== "automation" && rule.level !== hit.level && rule.level,
      }),
    ],
    [...actions, ...source],
  );
}

export function ruleCard(store: Store, listed: ListedRule): vscode.MarkdownString {
  const { key, project, rule } = listed;
  const record = store.hits.recordOf(listed);
  const { suggestion } = record;
  return card(
    [
      dotted(`$(${CODICONS[rule.level]}) **${quoted(rule.name)}**`, rule.scope, rule.kind),
      quoted(rule.message),
      facts({
        Level: rule.kind !== "automation" && `${rule.level}. ${effectOf(rule, rule.level)}`,
        State: project.stateOf(rule).text,
        Record: fullRecord(record),
        Suggestion: suggestion && `${suggestion.level}. ${suggestion.reason}`,
      }),
    ],
    [action(`${shortPath(rule.file)}:${rule.line}`, "openRule", { ruleKey: key })],
  );
}
