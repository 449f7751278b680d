import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export default function parserGuard(pi: ExtensionAPI) {
  pi.on("tool_call", async (event, ctx) => {
    if (event.toolName !== "edit" && event.toolName !== "write") return;
    if (!String(event.input.path).includes("src/parser/")) return;

    ctx.ui.notify("The parser is fragile: ask before you change it.", "warning");
  });
}
