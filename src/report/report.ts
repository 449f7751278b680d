import { createHash } from "node:crypto";
import type { Hit } from "../../pi-bridge/hit.ts";
import type { Loadout } from "../../pi-bridge/protocol.ts";
import { oneLine, plural } from "../../pi-bridge/text.ts";
import type { Session } from "../sessions/session.ts";
import { nameOfHook } from "../sessions/stages.ts";
import type { Slowest } from "../sessions/timeline.ts";
import { mark, timelineChart } from "./chart.ts";
import { formatCost, formatCount, formatDuration } from "./format.ts";
import { html, type Markup } from "./markup.ts";
import { STYLE } from "./style.ts";

const MAX_ROWS = 12;
/** The usual rule of thumb for English and code. Each model counts in its own way. */
const CHARACTERS_PER_TOKEN = 4;

type Run = Pick<Session, "title" | "cwd" | "startedAt" | "timeline" | "hits">;

/** A session's run report, as a complete page with no script. A past session must be loaded first. */
export function renderReport({ title, cwd, startedAt, timeline, hits }: Run, loadout: Loadout): string {
  const { turns, replayedTurns, tally, slowestTool, slowestHook } = timeline;
  const started = new Date(startedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const digest = createHash("sha256").update(STYLE.toString()).digest("base64");
  const policy = `default-src 'none'; style-src 'sha256-${digest}'; base-uri 'none'; form-action 'none'`;
  // The policy allows this very text, so no formatter may touch it.
  // prettier-ignore
  const style = html`<style>${STYLE}</style>`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Run report</title>
        ${style}
      </head>
      <body>
        <h1>${oneLine(title, 160)}</h1>
        <p class="quiet">${started} · ${plural(turns.length, "turn")} · ${oneLine(cwd, 300)}</p>
        <dl>
          ${figure("Completed calls", String(tally.calls - tally.blocked), `${tally.failed} with an error`)}
          ${figure("Blocked calls", String(tally.blocked), `${plural(hits.length, "hit")} in all`)}
          ${figure("Tokens", formatCount(tally.tokens), "cached ones included")}
          ${figure("Cost", formatCost(tally.cost), "as Pi reports it")}
          ${slowest("Slowest tool", slowestTool, (tool) => tool)}
          ${slowest("Slowest hook", slowestHook, nameOfHook)}
        </dl>
        <h2>Time per turn</h2>
        ${timelineChart(turns, hits)}
        ${replayedTurns > 0 ? html`<p class="quiet">Hook time is not known for ${plural(replayedTurns, "turn")} read from the session file.</p>` : []}
        <h2>Hits</h2>
        ${hitsTable(hits)}
        <h2>Context on every turn (estimate)</h2>
        ${context(loadout)}
      </body>
    </html>`.toString();
}

function figure(label: string, value: string, note: string): Markup {
  return html`<div>
    <dt>${label}</dt>
    <dd>${value}</dd>
    <dd>${note}</dd>
  </div>`;
}

function slowest(label: string, found: Slowest | undefined, nameOf: (name: string) => string): Markup {
  if (!found) return figure(label, "–", "none was timed");
  return figure(label, formatDuration(found.ms), oneLine(`${nameOf(found.name)} · ${found.detail}`, 48));
}

function hitsTable(hits: readonly Hit[]): Markup {
  if (hits.length === 0) return html`<p class="quiet">No rule fired.</p>`;
  const groups = [...Map.groupBy(hits, ({ level, rule }) => `${level} ${rule}`).values()];
  groups.sort((a, b) => b.length - a.length);
  const rows = groups.slice(0, MAX_ROWS).flatMap((group) =>
    group.slice(-1).map(
      ({ rule, level, message }) =>
        html`<tr>
          <td>${oneLine(rule, 80)}</td>
          <td>${mark(level)} ${level}</td>
          <td>${oneLine(message, 200)}</td>
          <td class="figure">${group.length}</td>
        </tr>`,
    ),
  );
  const others = groups.slice(MAX_ROWS).flat().length;
  return html`<table>
      <tr>
        <th>Rule</th>
        <th class="level">Level</th>
        <th>Last message</th>
        <th class="figure">Hits</th>
      </tr>
      ${rows}
    </table>
    ${others > 0 ? html`<p class="quiet">And ${plural(others, "hit")} of other rules.</p>` : []}`;
}

function context({ tools, sections }: Loadout): Markup {
  const [toolRows, sectionRows] = [largest(tools), largest(sections)];
  const sizes = [...toolRows, ...sectionRows].map(([, size]) => size);
  if (sizes.length === 0)
    return html`<p class="quiet">This session has not recorded its prompt and tools.</p>`;
  const widest = Math.max(1, ...sizes);
  const table = (heading: string, kind: string, rows: [string, number][]): Markup =>
    html`<table>
      <tr>
        <th>${heading}</th>
        <th></th>
        <th class="figure">Tokens</th>
      </tr>
      ${rows.map(
        ([name, size]) =>
          html`<tr>
            <td>${oneLine(name, 80)}</td>
            <td>
              <svg aria-hidden="true">
                <rect class="${kind}" width="${(size / widest) * 100}%" height="10" />
              </svg>
            </td>
            <td class="figure">${tokens(size)}</td>
          </tr>`,
      )}
    </table>`;
  return html`<p class="quiet">
      About ${tokens(sum(sizes))} tokens go with every request, estimated at ${CHARACTERS_PER_TOKEN}
      characters a token.
    </p>
    <div class="pair">
      ${table("Active tool", "tool", toolRows)} ${table("Prompt section", "section", sectionRows)}
    </div>`;
}

/** The largest parts by name, and one row for all the rest. */
function largest(sizes: Record<string, number>): [string, number][] {
  const rows = Object.entries(sizes).sort(([, a], [, b]) => b - a);
  if (rows.length <= MAX_ROWS * 2) return rows;
  const rest = rows.splice(MAX_ROWS * 2 - 1);
  return [...rows, [`${rest.length} others`, sum(rest.map(([, size]) => size))]];
}

function tokens(characters: number): string {
  return formatCount(Math.ceil(characters / CHARACTERS_PER_TOKEN));
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
