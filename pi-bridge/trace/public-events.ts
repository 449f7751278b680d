/** What can still be seen of a Pi whose internals have changed. */
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { EVENTS } from "../events.ts";

/**
 * A handler on the first would be taken for a connector of MCP servers, and a late one on the second is not reached
 * after a block.
 */
const NOT_FOLLOWED: ReadonlySet<string> = new Set(["mcp_servers_change", "tool_call"]);

export function followPublicEvents(pi: ExtensionAPI, onEvent: (name: string, event: unknown) => void): void {
  const on = pi.on.bind(pi) as (name: string, handler: (event: unknown) => void) => void;
  for (const name of Object.keys(EVENTS))
    if (!NOT_FOLLOWED.has(name)) on(name, (event) => onEvent(name, event));
}

export function untracedWarning(): string {
  return (
    "This Pi's internals are not the ones that Hooklens knows. Declared rules hold, and hand-written hooks run as " +
    "written, but their hits are not seen, stored levels do not apply, and `redact` misses the instructions for a " +
    "summary. Upgrade Hooklens."
  );
}
