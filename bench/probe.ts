/** A Pi extension that plays $BENCH_DIR/calls.json with tools that do nothing, and times Pi from the outside of every hook. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fauxAssistantMessage, fauxProvider, fauxToolCall, Type } from "@earendil-works/pi-ai";
import { AgentSession } from "@earendil-works/pi-coding-agent";

const CALLS_PER_TURN = Number(process.env.BENCH_PER_TURN);
const file = (name) => join(process.env.BENCH_DIR ?? "", name);

export default function (pi) {
  // Pi loads this extension first, so no contender has cost anything yet.
  const loaded = performance.now();
  const calls = JSON.parse(readFileSync(file("calls.json"), "utf8"));
  const figures = { perCall: {}, blocked: 0, firstVerdict: 0, started: 0, run: 0, heap: 0 };

  for (const method of ["_beforeToolCall", "_afterToolCall"]) {
    const original = AgentSession.prototype[method];
    AgentSession.prototype[method] = async function (context, ...rest) {
      const start = performance.now();
      const result = await original.call(this, context, ...rest);
      const end = performance.now();
      figures.perCall[context.toolCall.id] = (figures.perCall[context.toolCall.id] ?? 0) + end - start;
      figures.firstVerdict ||= end - loaded;
      if (result?.block) figures.blocked++;
      return result;
    };
  }

  for (const name of ["bash", "read", "edit", "write"]) {
    const parameters = Type.Object({}, { additionalProperties: true });
    const execute = async () => ({ content: [{ type: "text", text: "ok" }], details: {} });
    pi.registerTool({ name, label: name, description: name, parameters, execute });
  }

  let next = 0;
  // Whole replies, so that the time goes to the calls and not to streaming their text.
  const tokenSize = { min: 100_000, max: 100_000 };
  const faux = fauxProvider({ provider: "script", models: [{ id: "m", contextWindow: 1e9 }], tokenSize });
  async function respond() {
    while (!figures.started && process.env.BENCH_WAIT && !existsSync(file("attached"))) {
      await new Promise((resume) => setTimeout(resume, 2));
    }
    figures.started ||= performance.now();
    // A real reply comes over the network, which gives timers and sockets their turn.
    await new Promise(setImmediate);
    const turn = calls
      .slice(next, (next += CALLS_PER_TURN))
      .map(({ tool, input }) => fauxToolCall(tool, input));
    if (turn.length > 0) {
      faux.appendResponses([respond]);
      return fauxAssistantMessage(turn, { stopReason: "toolUse" });
    }
    figures.run = performance.now() - figures.started;
    globalThis.gc?.();
    const { heapUsed, external } = process.memoryUsage();
    figures.heap = heapUsed + external;
    writeFileSync(
      file("figures.json"),
      JSON.stringify({ ...figures, perCall: Object.values(figures.perCall) }),
    );
    return fauxAssistantMessage("done");
  }
  faux.setResponses([respond]);
  pi.registerProvider(faux.provider);
}
