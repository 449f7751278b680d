/**
 * A Pi extension that plays the model. Each request takes the next line of $SCRIPT_DIR/steps.jsonl, or says "done"
 * when there is none, and is logged to $SCRIPT_DIR/requests.jsonl. The position is kept in a file, so it survives a reload.
 */
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fauxAssistantMessage, fauxProvider, fauxToolCall, Type } from "@earendil-works/pi-ai";

const file = (name) => join(process.env.SCRIPT_DIR ?? "", name);

function nextStep() {
  const position = Number(readFileSync(file("position"), "utf8"));
  const line = readFileSync(file("steps.jsonl"), "utf8").split("\n")[position];
  if (!line) return "done";
  writeFileSync(file("position"), String(position + 1));
  return JSON.parse(line);
}

export default function (pi) {
  const faux = fauxProvider({ provider: "script", models: [{ id: "m", contextWindow: 10_000_000 }] });

  async function respond(context, options) {
    faux.appendResponses([respond]);
    appendFileSync(file("requests.jsonl"), `${JSON.stringify(context.messages)}\n`);
    let step = nextStep();
    for (; step.gate; step = nextStep()) {
      while (!existsSync(file(`gate-${step.gate}`)) && !options?.signal?.aborted) {
        await new Promise((resume) => setTimeout(resume, 5));
      }
    }
    if (typeof step === "string") return fauxAssistantMessage(step);
    const calls = [step].flat().map(({ tool, input }) => fauxToolCall(tool, input));
    return fauxAssistantMessage(calls, { stopReason: "toolUse" });
  }

  faux.setResponses([respond]);
  pi.registerProvider(faux.provider);

  for (const name of JSON.parse(process.env.SCRIPT_STUBS ?? "[]")) {
    pi.registerTool({
      name,
      label: name,
      description: `A stand-in for ${name} that does nothing.`,
      parameters: Type.Object({}, { additionalProperties: true }),
      execute: async () => ({ content: [{ type: "text", text: "stub ran" }], details: {} }),
    });
  }
}
