import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../../../src/project/project.ts";
import { REPO, type TestProject } from "../../support/project.ts";

export const HOOK = ".pi/extensions/parser-guard.ts";
export const RULES = ".pi/extensions/hooklens.jsonc";
export const BRIDGE = ".pi/extensions/hooklens/index.ts";

export const GUARD = `export default function (pi) {
  pi.on("tool_call", async (event, ctx) => {
    if (event.toolName !== "write" || !String(event.input.path).startsWith("src/parser/")) return;
    ctx.ui.notify("A parser change needs a test.", "warning");
  });
}
`;

export const wall = { when: { writes: "dist/**" }, level: "hard-block", message: "This is generated." };

export const fixture = (name: string) => readFileSync(join(REPO, "test/fixtures/hook-shapes", name), "utf8");

export const open = ({ root, agentDir }: TestProject) =>
  new Project({ root, agentDir }, join(REPO, "dist/bridge"));
