import type { Call } from "../../pi-bridge/rules/call.ts";

/**
 * The call that a user means by one typed line: `write src/a.ts`, `read .env`, any tool with its input as JSON, or
 * else a shell command.
 */
export function typedCall(line: string, cwd: string): Call {
  const [, tool = "", rest = ""] = /^\s*([\w.-]+)\s+(\S.*?)\s*$/s.exec(line) ?? [];
  const input = jsonObject(rest);
  if (input) return { tool, input, cwd };
  const path = rest.replace(/^(["'])(.*)\1$/, "$2");
  if (tool === "read") return { tool, input: { path }, cwd };
  if (tool === "write") return { tool, input: { path, content: "" }, cwd };
  if (tool === "edit") return { tool, input: { path, edits: [] }, cwd };
  return { tool: "bash", input: { command: line }, cwd };
}

function jsonObject(text: string): Record<string, unknown> | undefined {
  try {
    return text.startsWith("{") ? (JSON.parse(text) as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}
