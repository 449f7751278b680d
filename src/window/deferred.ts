/** What reads, changes and tries rules. Activation needs none of it, so the bundle compiles it at its first use. */
import type { Layout } from "../../pi-bridge/layout.ts";
import { cachedParse } from "../../pi-bridge/rules/cached-parse.ts";
import { parseRulesFile } from "../../pi-bridge/rules/parse.ts";
import type { Loaded } from "../../pi-bridge/warm-load.ts";
import type { Draft } from "../authoring/drafts.ts";
import { lintSource, type Readings } from "../authoring/hooks/scan.ts";
import { parse } from "../authoring/hooks/source/parser.ts";
import { PRESETS } from "../authoring/presets.ts";
import { withKeptReadings } from "../project/readings.ts";
import { Project } from "../project/project.ts";
import { ownTurn } from "../sessions/turns.ts";

export { draftsForCall, draftsForPath } from "../authoring/drafts.ts";
export { lintSource } from "../authoring/hooks/scan.ts";
export { renderReport } from "../report/report.ts";
export { backtest } from "../sessions/backtest.ts";
export { observedFindings } from "../sessions/observed.ts";

const SAMPLE_HOOK = `export default (pi) => pi.on("tool_call", (event) => event.toolName && { block: true });`;

/** Each compiles much code at its first call. With no bytecode to go on, all in one turn would stall the editor. */
const FIRST_CALLS: (() => unknown)[] = [
  () => parseRulesFile('{ "rules": { "a": { "when": { "writes": "a" } } } }', "", "project"),
  () => parse(""),
  () => parse(SAMPLE_HOOK, { sourceType: "module", plugins: ["typescript"] }),
  () => lintSource("sample.ts", SAMPLE_HOOK),
];

/** Starts from what an earlier window or run read, so that a project that has not changed needs no parser. */
export async function openProject(
  layout: Layout,
  shipped: string,
  { cache, wasWarm }: Loaded,
): Promise<Project> {
  for (const call of wasWarm ? [] : FIRST_CALLS) await ownTurn().then(call);
  await ownTurn();
  const readings: Readings = new Map();
  const project = new Project(layout, shipped, { readings, parse: cachedParse(cache) });
  // One that cannot be read fails again when it is listed, and says so there.
  await withKeptReadings(cache, readings, project, () => project.read([])).catch(() => undefined);
  return project;
}

export function presets(): readonly Draft[] {
  return PRESETS;
}
