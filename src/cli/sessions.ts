import type { Project } from "../project/project.ts";
import { type Visit, visitSessions } from "../sessions/pairing.ts";

/** Tells the project which of its sessions are running. The links come back closed, with what they brought. */
export async function meetSessions(project: Project, { brief }: { brief: boolean }): Promise<Visit> {
  const { agentDir, root } = project.layout;
  const visit = await visitSessions(agentDir, { folders: [root], brief });
  for (const link of visit.links) link.close();
  if (visit.links.length > 0) project.refresh(visit.links.map(({ state }) => state));
  return visit;
}
