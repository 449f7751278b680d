import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { read, startPi, stopAllPi, write } from "../../support/pi.ts";
import { TestProject } from "../../support/project.ts";
import { hook, PARSER, parserRule, projectWith, RELOADER, timesSaid } from "./fixtures.ts";

const WALL = hook(`pi.on("tool_call", (e) => (e.toolName === "none" ? { block: true } : undefined));`);

async function denying(project) {
  const pi = await startPi(project);
  pi.onDialog = () => "Deny";
  return pi;
}

describe("a session under way", () => {
  afterEach(stopAllPi);

  it("announces a rule removed just before /reload or /new, and keeps its count of hits", async () => {
    const rule = parserRule("notify");
    const project = projectWith({ rules: { a: rule, b: rule } }, { ".pi/extensions/r.ts": hook(RELOADER) });
    const pi = await startPi(project);
    await pi.prompt([write(PARSER)]);
    project.withRules({ rules: { b: rule } });
    await pi.send({ type: "prompt", message: "/again" });
    assert.match(pi.footer, /1 rule · 2 hits/);
    project.withRules({});
    await pi.send({ type: "new_session" });
    assert.deepEqual(pi.notices.slice(2), [
      'Hooklens: The rules changed: "a" was removed.',
      'Hooklens: The rules changed: "b" was removed.',
    ]);
  });

  it("holds calls while the rules file is a link to nothing", async () => {
    const project = new TestProject().withBridge();
    const file = project.path(".pi/extensions/hooklens.jsonc");
    symlinkSync("shared.jsonc", file);
    const pi = await denying(project);
    assert.match((await pi.prompt([write("a")]))[0].text, /link to shared\.jsonc, which does not exist/);
    rmSync(file);
    assert.equal((await pi.prompt([write("a")]))[0].isError, false);
  });

  it("guards a personal hook, also one linked in later, though the project's self guard is off", async () => {
    const project = projectWith({ selfGuard: "off" }, { ".pi/extensions/own.ts": WALL, "linked.ts": WALL });
    const personal = join(project.extensions("personal"), "wall.ts");
    const pi = await denying(project.write(personal, WALL));
    const refused = async (...files) =>
      (await pi.prompt(files.map((file) => write(file)))).map(({ isError }) => isError);
    assert.deepEqual(await refused(".pi/extensions/own.ts", personal), [false, true]);
    symlinkSync(project.path("linked.ts"), join(project.extensions("personal"), "linked.ts"));
    assert.deepEqual(await refused("linked.ts"), [true]);
  });

  it("asks the user about a !command that the agent could pass by repeating", async () => {
    const rule = { when: { runs: "echo" }, level: "soft-block", override: "agent", includeUser: true };
    const pi = await startPi(projectWith({ rules: { rule } }));
    pi.onDialog = () => "Allow once";
    assert.equal((await pi.send({ type: "bash", command: "echo ran" })).output, "ran\n");
    assert.equal(pi.dialogs.length, 1);
  });

  it("takes no call for a repeat of one that was refused on another branch", async () => {
    const back = `pi.registerCommand("back", { handler: (_, ctx) => ctx.navigateTree(
      ctx.sessionManager.getEntries().find((e) => e.message?.role === "user").id) });`;
    const rules = { rule: parserRule("soft-block", { override: "agent" }) };
    const pi = await startPi(projectWith({ rules }, { ".pi/extensions/back.ts": hook(back) }));
    await pi.prompt([write(PARSER)]);
    await pi.send({ type: "prompt", message: "/back" });
    const results = await pi.prompt([write(PARSER), write(PARSER)]);
    assert.deepEqual([results[0].isError, results[1].isError], [true, false]);
  });

  it("takes up automations that are added in the middle of a run", async () => {
    const project = projectWith({}, { a: "x".repeat(210) });
    const pi = await startPi(project);
    const run = pi.prompt([{ gate: "added" }, read("a"), "ok"]);
    await pi.until(() => pi.requests.length === 1);
    project.withRules({ automations: { tabs: { tell: "Use tabs." }, trim: { truncate: 200 } } });
    pi.script.open("added");
    assert.equal((await run)[0].text.length, 210, "a cut that would add more than it saves is not made");
    assert.equal(timesSaid(pi.requests[1], "Use tabs."), 1);
  });

  it("redacts the instructions for a summary, by the personal patterns first", async () => {
    const back = `pi.registerCommand("back", { handler: (text, ctx) => ctx.navigateTree(
      ctx.sessionManager.getEntries().find((e) => e.message?.role === "user").id, { summarize: true, customInstructions: text }) });`;
    const project = projectWith(
      { automations: { prefix: { redact: "sk-" } } },
      {
        ".pi/settings.json": '{ "compaction": { "keepRecentTokens": 1 } }',
        ".pi/extensions/back.ts": hook(back),
      },
    ).withRules({ automations: { keys: { redact: "sk-\\w+" } } }, "personal");
    const pi = await startPi(project);
    await pi.prompt([write("a"), "ok"]);
    await pi.prompt(["ok"]);
    await pi.send({ type: "compact", customInstructions: "Keep sk-hunter2" });
    await pi.send({ type: "prompt", message: "/back Mind sk-hunter2" });
    assert.equal(timesSaid([pi.requests, pi.entries], "hunter2"), 0);
    assert.ok(timesSaid(pi.requests, "Keep [redacted]") && timesSaid(pi.requests, "Mind [redacted]"));
  });
});
