// A Pi extension that plays the model's part, so that the story needs no API key. The tools and hooks are real.
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fauxAssistantMessage, fauxProvider, fauxText, fauxToolCall } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionUIContext } from "@earendil-works/pi-coding-agent";

const PARSER = "src/parser/receipt.js";

function edit(saying: string, path: string, oldText: string, newText: string) {
  const call = fauxToolCall("edit", { path, edits: [{ oldText, newText }] });
  return fauxAssistantMessage([fauxText(saying), call], { stopReason: "toolUse" });
}

export default function story(pi: ExtensionAPI): void {
  let ui: ExtensionUIContext | undefined;
  pi.on("agent_start", (_, ctx) => void (ui = ctx.ui));

  async function pauseForTheClick(signal: AbortSignal | undefined): Promise<void> {
    ui?.setWorkingMessage(`Your turn: click "Hard block" above the marked line in ${PARSER}.`);
    while (!existsSync(process.env.STORY_CUE ?? "") && !signal?.aborted) await sleep(100);
    ui?.setWorkingMessage();
  }

  const faux = fauxProvider({ provider: "story", models: [{ id: "scripted" }] });
  faux.setResponses([
    edit("First the pattern has to accept a comma.", PARSER, String.raw`\d+\.\d\d`, String.raw`\d+[.,]\d\d`),
    async (_, options) => {
      await pauseForTheClick(options?.signal);
      return edit("Now the price.", PARSER, "toCents(price)", 'toCents(price.replace(",", "."))');
    },
    ({ messages }) => {
      const refused = messages.findLast((message) => message.role === "toolResult")?.isError;
      return fauxAssistantMessage(
        refused ? "That edit was refused, so I am leaving the parser alone." : "Done.",
      );
    },
    // The rule parser-needs-test sends the agent back here.
    edit(
      "The parser changed, so a test should too.",
      "test/parser.test.js",
      "await test(",
      'await test.todo("a price can have a comma");\n\nawait test(',
    ),
    fauxAssistantMessage(
      "That is the story. Look at the hook's file, the Hits and the Lifecycle, and try the other levels.",
    ),
  ]);
  pi.registerProvider(faux.provider);
}
