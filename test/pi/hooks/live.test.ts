/** A level set with the CLI is in force on a running session's very next call. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import type { Level } from "../../../pi-bridge/levels.ts";
import { hooklens } from "../../support/cli.ts";
import { bash, startPi, stopAllPi, write, type Pi } from "../../support/pi.ts";
import { SHAPES } from "../../unit/hooks/shapes.ts";
import { FIXTURES, hookWith, Workbench } from "../../unit/hooks/workbench.ts";

async function start(bench: Workbench) {
  const pi = await startPi(bench.withBridge(), { stubs: ["bash", "write"] });
  pi.onDialog = ({ options }) => options?.at(-1) ?? false;
  return pi;
}

async function setLevel(bench: Workbench, rule: string, level: Level) {
  const printed = await hooklens(bench, ["level", rule, level]);
  assert.equal(printed.code, 0, printed.stderr);
  return printed.stdout + printed.stderr;
}

/** The level that Pi shows on a call, judged by what happens and not by what is recorded. */
async function levelOn(pi: Pi, call, says: string): Promise<Level> {
  const count = () => ({
    asked: pi.dialogs.length,
    told:
      pi.requests
        .at(-1)
        ?.filter((message) => message.role === "user" && JSON.stringify(message).includes(says)).length ?? 0,
    warned: pi.notices.filter((text) => text.includes(says)).length,
  });
  const before = count();
  const [{ isError }] = await pi.prompt([call, "done"]);
  const after = count();
  if (isError) return after.asked > before.asked ? "soft-block" : "hard-block";
  return after.told > before.told ? "append-context" : after.warned > before.warned ? "notify" : "off";
}

const TOUR: Level[] = ["hard-block", "off", "soft-block", "append-context", "notify"];

describe("a hook's level, changed while Pi runs", function () {
  this.timeout(120_000);
  afterEach(stopAllPi);

  for (const name of [
    "early-returns",
    "named-handler",
    "thrown-error",
    "warning-beside-block",
    "inline-confirm",
  ])
    it(`holds at once at every level, for the shape ${name}`, async () => {
      const bench = new Workbench().withHook(name, SHAPES[name].files);
      const [rule] = bench.rules;
      const pi = await start(bench);
      for (const level of TOUR) {
        await setLevel(bench, rule.name, level);
        assert.equal(await levelOn(pi, bash("echo alpha"), "Alpha"), level);
      }
    });

  it("turns on a rule that was off when Pi started", async () => {
    const bench = new Workbench().withHook("guard", SHAPES["early-returns"].files);
    bench.move(0, "off");
    const pi = await start(bench);
    await setLevel(bench, "guard", "hard-block");
    assert.equal(await levelOn(pi, bash("echo alpha"), "Alpha"), "hard-block");
  });

  it("blocks every time where the warning had already been given its once", async () => {
    const bench = new Workbench().withCopy(join(FIXTURES, "14-notify-once-helper.ts"));
    const pi = await start(bench);
    assert.equal(await levelOn(pi, write("styles/tokens.css"), "Design tokens"), "notify");
    await setLevel(bench, "14-notify-once-helper", "hard-block");
    for (const content of ["a", "b"])
      assert.equal(await levelOn(pi, write("styles/tokens.css", content), "Design tokens"), "hard-block");
  });

  it("leaves a later block in force when an earlier one is lowered", async () => {
    const bench = new Workbench().withCopy(join(FIXTURES, "17-mixed-levels-one-handler.ts"));
    const pi = await start(bench);
    await setLevel(bench, bench.rules[1].name, "notify");
    assert.equal(await levelOn(pi, write("legal/terms.md"), "Legal"), "notify");
    assert.equal(await levelOn(pi, write("legal/terms.pdf"), "PDFs"), "hard-block");
  });

  it("holds at once for a hook that speaks through a context which it kept", async () => {
    const source = `let ui;
export default function (pi) {
  pi.on("session_start", (event, ctx) => void (ui = ctx.ui));
  pi.on("tool_call", () => void ui.notify("Alpha is risky.", "warning"));
}`;
    const bench = new Workbench().withHook("guard.ts", source);
    const pi = await start(bench);
    await setLevel(bench, "guard", "hard-block");
    assert.equal(await levelOn(pi, bash("echo"), "Alpha"), "hard-block");
  });

  it("puts what is said through a kept context down to the run that said it, and a timer's to none", async () => {
    const source = `const wait = (ms) => new Promise((done) => setTimeout(done, ms));
export default function (pi) {
  let ui;
  pi.on("session_start", (event, ctx) => void (ui = ctx.ui));
  pi.on("tool_result", async ({ input }) => {
    setTimeout(() => ui.notify("Tick.", "warning"));
    await wait(input.path === "bad" ? 50 : 150);
    if (input.path === "bad") ui.notify("Bad file.", "warning");
  });
}`;
    const pi = await start(new Workbench().withHook("guard.ts", source));
    await pi.prompt([[write("bad"), write("good")], "done"]);
    assert.deepEqual(
      pi.hits.map(({ message, call }) => [message, call.summary]),
      [["Bad file.", "bad"]],
    );
  });

  it("keeps a typed confirmation shut at any other level", async () => {
    const body = 'if ((await ctx.ui.input("Alpha?")) !== "yes") return { block: true, reason: "No." };';
    const bench = new Workbench().withHook("guard.ts", hookWith(body));
    const pi = await start(bench);
    for (const level of ["hard-block", "notify"] as const) {
      await setLevel(bench, "guard", level);
      assert.equal(await levelOn(pi, bash("echo"), "Alpha"), level);
    }
  });

  it("lets a prompt through while an input hook's block is lowered, and only then", async () => {
    const body =
      'if (event.text === "go") {\n  ctx.ui.notify("Alpha.", "error");\n  return { action: "handled" };\n}';
    const bench = new Workbench().withHook("guard.ts", hookWith(body).replace("tool_call", "input"));
    bench.move(0, "notify");
    const pi = await start(bench);
    assert.equal(await levelOn(pi, bash("echo"), "Alpha"), "notify");
    await setLevel(bench, "guard", "hard-block");
    assert.deepEqual(await pi.send({ type: "prompt", message: "go" }), { disposition: "handled" });
    await setLevel(bench, "guard", "off");
    assert.equal(await levelOn(pi, bash("echo"), "Alpha"), "off");
  });

  it("waits for a reload, and says so, where that takes a handler's state away", async () => {
    const body =
      'calls++;\nif (event.toolName) return { block: true, reason: "First." };\nif (calls > 9) return { block: true, reason: "Second." };';
    const bench = new Workbench().withHook("guard.ts", hookWith(body, "let calls = 0;"));
    const pi = await start(bench);
    assert.match(await setLevel(bench, "guard/first", "off"), /pending a reload/);
    assert.equal(await levelOn(pi, bash("echo"), "First"), "hard-block");
  });
});
