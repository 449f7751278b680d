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
  return projects.bridges.length > 0 || sessions.links.length > 0;
}
