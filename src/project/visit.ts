import { type Layout, pairingDir, type Scope } from "../../pi-bridge/layout.ts";
import { namesIn } from "../authoring/files.ts";
import type { Visit } from "../sessions/pairing.ts";

/** Connects to the running sessions that a scope's rules are meant for. The caller closes the links. */
export async function visit({ root, agentDir }: Layout, scope: Scope, brief: boolean): Promise<Visit> {
  // The wire's code is slow to load, and a command often has no session to speak to.
  if (namesIn(pairingDir(agentDir)).length === 0) return { links: [], unreachable: [] };
  const { visitSessions } = await import("../sessions/pairing.ts");
  return visitSessions(agentDir, { folders: scope === "project" ? [root] : undefined, brief });
}
