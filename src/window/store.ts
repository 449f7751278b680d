import { SCOPES } from "../../pi-bridge/layout.ts";
import type { Sessions } from "../sessions/sessions.ts";
import type { HitLog, Memory } from "./hit-log.ts";
import type { Projects } from "./projects.ts";

/** All that a window knows. The views read it, and redraw on its events. */
export interface Store {
  sessions: Sessions;
  projects: Projects;
  hits: HitLog;
  memory: Memory;
}

export function hasBridge({ sessions, projects }: Store): boolean {
  const installed = projects.all.some((project) => SCOPES.some((scope) => project.bridge(scope)));
  return installed || sessions.links.length > 0;
}
