/** What reads, changes and tries rules. Activation needs none of it, so the bundle compiles it at its first use. */
import type { Layout } from "../../pi-bridge/layout.ts";
import type { Draft } from "../authoring/drafts.ts";
import { PRESETS } from "../authoring/presets.ts";
import { Project } from "../project/project.ts";

export { draftsForCall, draftsForPath } from "../authoring/drafts.ts";
export { lintSource } from "../authoring/hooks/scan.ts";
export { backtest } from "../sessions/backtest.ts";
export { observedFindings } from "../sessions/observed.ts";

export function openProject(layout: Layout, shipped: string): Project {
  return new Project(layout, shipped);
}

export function presets(): readonly Draft[] {
  return PRESETS;
}
