import type { Project } from "../project/project.ts";
import { visit } from "../project/visit.ts";
import type { Visit } from "../sessions/pairing.ts";

/** Tells the project which of its sessions are running. The links come back closed, with what they brought. */
export async function meetSessions(project: Project, { brief }: { brief: boolean }): Promise<Visit> {
  const met = await visit(project.layout, "project", brief);
  for (const link of met.links) link.close();
  if (met.links.length > 0) project.refresh(met.links.map(({ state }) => state));
  return met;
}
