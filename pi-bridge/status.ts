/** What Pi's footer and `/hooklens` show. */
import type { Hit } from "./hit.ts";
import { hookName } from "./layout.ts";
import type { LoadedHook, SessionState } from "./protocol.ts";
import { SELF_GUARD } from "./rules/model.ts";
import type { Rulebook } from "./rules/rulebook.ts";
import { located, oneLine, plural } from "./text.ts";
import { VERSION } from "./version.ts";

export interface Tally {
  hooks: number;
  hits: number;
  paired: boolean;
}

export function footer(book: Rulebook, { hooks, hits, paired }: Tally): string {
  const rules = book.rules.filter(({ level, name }) => level !== "off" && name !== SELF_GUARD).length;
  const automations = book.automations.filter(({ enabled }) => enabled !== false).length;
  const counts = { rule: rules + automations, hook: hooks, hit: hits, problem: book.problems.length };
  const parts = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : []));
  return `Hooklens: ${[...parts, paired ? "paired" : "no editor"].join(" · ")}`;
}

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
    ...(state.tracing ? [] : [UNTRACED]),
  ].join("\n");
}

export const UNTRACED =
  "This Pi's internals are not the ones that Hooklens knows. Declared rules hold, and hand-written hooks run as " +
  "written, but their hits are not seen and stored levels do not apply. Upgrade Hooklens.";

function aboutHook({ file, scope, events, pending }: LoadedHook, { storedLevels }: Rulebook): string {
  const stored = storedLevels.filter((level) => level.hook === file && level.scope === scope);
  return [
    `on ${oneLine(events.join(", "), 60)}`,
    ...stored.map(({ name, level }) => `${name} held at ${level}`),
    ...pending.map((name) => `${name} waits for /reload`),
  ].join("; ");
}

function aligned(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd(),
  );
}
