/** The timeline: one stacked column for each turn, under a mark for its hits. */
import type { Hit } from "../../pi-bridge/hit.ts";
import { strictest, type Level } from "../../pi-bridge/levels.ts";
import { oneLine, plural } from "../../pi-bridge/text.ts";
import type { TurnTimes } from "../sessions/timeline.ts";
import { formatDuration } from "./format.ts";
import { html, type Markup } from "./markup.ts";

/** A longer run puts several turns in each column. */
const MAX_COLUMNS = 60;
/** A shorter run leaves room on the right, so that its columns do not turn into slabs. */
const MIN_SLOTS = 12;
const TOP = 30;
const HEIGHT = 190;
/** Hooks take milliseconds where the model takes seconds, and should still be seen. */
const THINNEST = 1.5;

const SERIES = { model: "Model", tool: "Tools", hook: "Hooks", person: "Waiting for a person" } as const;
type Series = keyof typeof SERIES;
const STACK = Object.keys(SERIES) as Series[];

/** Each level has its own shape, so that colour is never the only sign. */
const MARKS: Record<Level, string> = {
  off: "○",
  notify: "●",
  "append-context": "◆",
  "soft-block": "▲",
  "hard-block": "■",
};

interface Column {
  /** The number of its first turn, from 1. */
  first: number;
  turns: TurnTimes[];
  hits: Hit[];
}

export function mark(level: Level): Markup {
  return html`<span class="${level}" aria-hidden="true">${MARKS[level]}</span>`;
}

export function timelineChart(turns: readonly TurnTimes[], hits: readonly Hit[]): Markup {
  if (turns.length === 0) return html`<p class="quiet">No turn has run yet.</p>`;
  const columns = columnsOf(turns, hits);
  const top = roundUp(Math.max(...columns.map((column) => totalOf(column.turns))));
  const slot = 100 / Math.max(columns.length, MIN_SLOTS);
  const labelEvery = Math.ceil(columns.length / 15);
  const ticks = [0, 0.5, 1].map((share) => ({
    y: TOP + HEIGHT * (1 - share),
    label: formatDuration(top * share),
  }));
  const drawn = columns.map((column, index) =>
    drawColumn(column, index * slot, slot, top, index % labelEvery === 0),
  );
  const each = columns[0]?.turns.length ?? 1;
  return html`<figure>
    <svg
      class="chart"
      height="${TOP + HEIGHT + 22}"
      role="img"
      aria-label="Time spent in each of ${plural(turns.length, "turn")}"
    >
      ${ticks.map(({ y, label }) => html`<line x2="100%" y1="${y}" y2="${y}" /><text class="tick" x="-8" y="${y + 4}">${label}</text>`)}
      ${drawn}
    </svg>
    <figcaption>
      ${STACK.filter((series) => series !== "person" || sumOf(turns, series) > 0).map((series) => key(series, turns))}
      ${each > 1 ? html`<span class="quiet">Each column sums ${each} turns</span>` : []}
    </figcaption>
  </figure>`;
}

function key(series: Series, turns: readonly TurnTimes[]): Markup {
  return html`<span>
    <svg width="12" height="12"><rect class="${series}" x="1" y="1" width="10" height="10" /></svg>
    ${SERIES[series]} <b>${formatDuration(sumOf(turns, series))}</b>
  </span>`;
}

function columnsOf(turns: readonly TurnTimes[], hits: readonly Hit[]): Column[] {
  const each = Math.ceil(turns.length / MAX_COLUMNS);
  const columns: Column[] = [];
  for (let start = 0; start < turns.length; start += each)
    columns.push({ first: start + 1, turns: turns.slice(start, start + each), hits: [] });
  for (const hit of hits) {
    const column =
      columns.findLast(({ turns: [first] }) => first && Math.floor(first.at) <= hit.at) ?? columns[0];
    column?.hits.push(hit);
  }
  return columns;
}

/** `left` and `slot` are percentages of the chart's width, and `top` is the time at its full height. */
function drawColumn(column: Column, left: number, slot: number, top: number, labelled: boolean): Markup {
  let y = TOP + HEIGHT;
  const bars = STACK.flatMap((series) => {
    const ms = sumOf(column.turns, series);
    if (ms <= 0) return [];
    const height = Math.max(THINNEST, (ms / top) * HEIGHT);
    y -= height;
    return html`<rect
      class="${series}"
      x="${left + slot * 0.15}%"
      width="${slot * 0.7}%"
      y="${y}"
      height="${height}"
    />`;
  });
  const middle = left + slot / 2;
  const level = strictest(column.hits.map((hit) => hit.level));
  return html`<g>
    <title>${describe(column)}</title>
    ${bars}
    ${column.hits.length > 0 ? html`<text class="mark ${level}" x="${middle}%" y="${y - 6}">${MARKS[level]}</text>` : []}
    ${labelled ? html`<text x="${middle}%" y="${TOP + HEIGHT + 16}">${column.first}</text>` : []}
  </g>`;
}

function describe({ first, turns, hits }: Column): string {
  const rules = [...new Set(hits.map((hit) => hit.rule))].join(", ");
  return [
    turns.length === 1 ? `Turn ${first}` : `Turns ${first} to ${first + turns.length - 1}`,
    ...STACK.map((series) => `${SERIES[series]}: ${formatDuration(sumOf(turns, series))}`),
    ...(hits.length > 0 ? [`${plural(hits.length, "hit")}: ${oneLine(rules, 200)}`] : []),
  ].join("\n");
}

function sumOf(turns: readonly TurnTimes[], series: Series): number {
  return turns.reduce((sum, turn) => sum + turn[series], 0);
}

function totalOf(turns: readonly TurnTimes[]): number {
  return STACK.reduce((sum, series) => sum + sumOf(turns, series), 0);
}

/** The next round time, in the unit that it will be shown in. */
function roundUp(ms: number): number {
  const unit = [3_600_000, 60_000, 1000].find((each) => ms > each) ?? 1;
  const decade = unit * 10 ** Math.floor(Math.log10(Math.max(1, ms / unit)));
  return decade * ([1, 2, 3, 4, 6, 8].find((step) => step * decade >= ms) ?? 10);
}
