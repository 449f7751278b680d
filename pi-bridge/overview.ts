/** What `/hooklens` shows. */
import type { Hit } from "./hit.ts";
import { hookName } from "./layout.ts";
import type { LoadedHook, SessionState } from "./protocol.ts";
import type { Rulebook } from "./rules/rulebook.ts";
import { located, oneLine, plural } from "./text.ts";
import { untracedWarning } from "./trace/public-events.ts";
import { VERSION } from "./version.ts";

/** The width of the table where there is no terminal to fit, and the least that its last column gets. */
const WIDTH = 120;
const MIN_LAST_COLUMN = 20;

export function overview(book: Rulebook, state: SessionState, hits: readonly Hit[], paired: boolean): string {
  const counts = Map.groupBy(hits, (hit) => hit.hook?.file ?? `${hit.scope} ${hit.rule}`);
  const count = (key: string): string => plural(counts.get(key)?.length ?? 0, "hit");

  const rows = [
    ...book.rules.map(({ name, level, scope, message }) => [
      name,
      level,
      scope,
      count(`${scope} ${name}`),
      message,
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
    ...aligned(rows, (state.mode === "tui" && process.stdout.columns) || WIDTH),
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
    ...stored.map(({ name, level }) => `${name} held at ${level}`),
    ...pending.map((name) => `${name} waits for ${outlastsReload ? "a restart" : "/reload"}`),
    `on ${events.join(", ")}`,
  ].join("; ");
}

function aligned(rows: string[][], width: number): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows.map((row) => {
    const start = ["", ...row.slice(0, -1).map((cell, column) => cell.padEnd(widths[column] ?? 0)), ""].join(
      "  ",
    );
    // Pi leaves a column free on either side.
    return start + oneLine(row.at(-1) ?? "", Math.max(width - 2 - start.length, MIN_LAST_COLUMN));
  });
}
