/** What `/hooklens` shows. */
import type { Hit } from "./hit.ts";
import { hookName } from "./layout.ts";
import type { LoadedHook, SessionState } from "./protocol.ts";
import type { Rulebook } from "./rules/rulebook.ts";
import { located, oneLine, plural } from "./text.ts";
import { untracedWarning } from "./trace/public-events.ts";
import { VERSION } from "./version.ts";

export function overview(book: Rulebook, state: SessionState, hits: readonly Hit[], paired: boolean): string {
  const counts = Map.groupBy(hits, (hit) => hit.hook?.file ?? `${hit.scope} ${hit.rule}`);
  const count = (key: string): string => plural(counts.get(key)?.length ?? 0, "hit");

  const rows = [
    ...book.rules.map(({ name, level, scope, message }) => [
      name,
      level,
      scope,
      count(`${scope} ${name}`),
      oneLine(message, 60),
    ]),
    ...book.automations.map(({ name, enabled, scope }) => [
      name,
      enabled === false ? "off" : "on",
      scope,
      count(`${scope} ${name}`),
      "automation",
    ]),
    ...state.hooks
      .filter(({ events }) => events.length > 0)
      .map((hook) => [hookName(hook.file), "hook", hook.scope, count(hook.file), aboutHook(hook, book)]),
  ];
  return [
    `Hooklens ${VERSION}: ${paired ? "paired with an editor" : "no editor is paired; the rules hold without one"}.`,
    ...aligned(rows),
    ...book.problems.map(located),
    ...(state.trusted ? [] : ["Pi does not trust this project, so only personal rules are in force."]),
    ...(state.tracing ? [] : [untracedWarning()]),
  ].join("\n");
}

function aboutHook(
  { file, scope, events, pending, outlastsReload }: LoadedHook,
  { storedLevels }: Rulebook,
): string {
  const stored = storedLevels.filter((level) => level.hook === file && level.scope === scope);
  return [
    `on ${oneLine(events.join(", "), 60)}`,
    ...stored.map(({ name, level }) => `${name} held at ${level}`),
    ...pending.map((name) => `${name} waits for ${outlastsReload ? "a restart" : "/reload"}`),
  ].join("; ");
}

function aligned(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd(),
  );
}
