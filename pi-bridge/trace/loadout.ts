import type { Loadout } from "../protocol.ts";
import { textOf } from "../text.ts";

/** A system message as Pi's sessions hold it: a patch on the prompt and the tools before it. */
export interface SystemMessage {
  content?: unknown;
  sections?: Record<string, string | null>;
  toolsAdded?: { name: string }[];
  toolsRemoved?: { name: string }[];
}

/** The sizes of the sections and tools that stand once `messages` have been replayed in order. */
export function loadoutOf(messages: Iterable<SystemMessage>): Loadout {
  const sections = new Map<string, number>();
  const tools = new Map<string, number>();
  for (const { content, sections: patch = {}, toolsAdded = [], toolsRemoved = [] } of messages) {
    if (textOf(content)) sections.set("prompt", textOf(content).length);
    for (const [name, text] of Object.entries(patch)) {
      if (text === null) sections.delete(name);
      else sections.set(name, text.length);
    }
    for (const { name } of toolsRemoved) tools.delete(name);
    for (const tool of toolsAdded) tools.set(tool.name, JSON.stringify(tool).length);
  }
  return { sections: Object.fromEntries(sections), tools: Object.fromEntries(tools) };
}
