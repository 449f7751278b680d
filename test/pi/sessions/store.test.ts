import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, it } from "mocha";
import { pairingDir } from "../../../pi-bridge/layout.ts";
import { readRulebook } from "../../../pi-bridge/rules/rulebook.ts";
import { backtest } from "../../../src/sessions/backtest.ts";
import { Sessions } from "../../../src/sessions/sessions.ts";
import { Pi, read, runPi, startPi, stopAllPi, write } from "../../support/pi.ts";
import { eventually, TestProject } from "../../support/project.ts";
import { groups, hitsOf, outline } from "../../unit/sessions/support.ts";

const RULES = {
  warn: { when: { writes: "src/**" }, level: "notify", message: "Careful." },
  wall: { when: { writes: "dist/**" }, level: "hard-block", message: "Generated." },
  ask: { when: { writes: "data/**" }, level: "soft-block", message: "Sure?" },
};

const NESTING_TOOL = `export default function (pi) {
  pi.registerTool({
    name: "build", label: "Build", description: "Builds", parameters: { type: "object", properties: {} },
    async execute(_id, _params, _signal, _update, ctx) {
      await ctx.executeTool("write", { path: "dist/app.js", content: "" });
      return { content: [{ type: "text", text: "built" }], details: {} };
    },
  });
}`;

describe("the session store, with the real Pi", () => {
  let project: TestProject;
  const stores: Sessions[] = [];
  const open = (options = {}) => {
    stores.push(
      new Sessions({ agentDir: project.agentDir, folders: [project.root], role: "editor", ...options }),
    );
    return stores.at(-1);
  };
  const pairedPi = async (sessions: Sessions, options = {}) => {
    const pi = await startPi(project, options);
    await eventually(() => sessions.live.length);
    return pi;
  };

  beforeEach(
    () => void (project = new TestProject({ "a.txt": "a" }).withBridge().withRules({ rules: RULES })),
  );
  afterEach(async () => {
    for (const sessions of stores.splice(0)) sessions.dispose();
    await stopAllPi();
  });

  it("gives the same calls, hits and totals live as from the file afterwards", async () => {
    project.write(".pi/extensions/build.ts", NESTING_TOOL);
    const sessions = open();
    const pi = await pairedPi(sessions);
    await pi.prompt(
      [[write("src/a.ts"), read("missing"), read("a.txt")], { tool: "build", input: {} }, "done"],
      "fix it",
    );
    const { tokens } = await pi.send({ type: "get_session_stats" });
    await pi.stop();
    await eventually(() => sessions.live.length === 0);
    const later = open();
    await later.ready;

    for (const store of [sessions, later]) {
      const [session] = store.all;
      await session.load();
      assert.equal(session.title, "fix it");
      assert.deepEqual(groups(session.lifecycle.children), [
        'prompt "fix it"',

        "  turn 1",
        "    write src/a.ts: completed",
        "    read missing: failed",
        "    read a.txt: completed",
        "  turn 2",
        "    build : completed",
        "      write dist/app.js: blocked",
        "  turn 3",
      ]);
      assert.deepEqual(session.tally, { tokens: tokens.total, cost: 0, calls: 5, blocked: 1, failed: 1 });
      assert.deepEqual(
        hitsOf(store).map(({ rule }) => rule),
        ["wall", "warn"],
      );
      assert.ok((await session.loadout()).tools.build > 0);
    }
    assert.ok(outline(sessions.all[0].lifecycle.children).some((line) => line.includes("message_update")));
  });

  it("follows a reload, a fork, a new session and a resume, and doubles nothing", async () => {
    project.write(
      ".pi/extensions/again.ts",
      'export default (pi) => pi.registerCommand("again", { handler: (_args, ctx) => ctx.reload() });',
    );
    const sessions = open();
    const pi = await pairedPi(sessions);
    const [first] = sessions.live;
    const after = async (command: object, path: string) => {
      const { link } = sessions.live[0];
      await pi.send(command);
      await eventually(() => sessions.links.length === 1 && sessions.links[0] !== link);
      await pi.prompt([write(path), "done"]);
      await eventually(() => hitsOf(sessions)[0]?.call.summary === path);
    };
    await pi.prompt([write("src/1"), "done"]);
    await after({ type: "prompt", message: "/again" }, "src/2");
    assert.deepEqual(sessions.all, [first]);

    const { messages } = await pi.send({ type: "get_fork_messages" });
    await after({ type: "fork", entryId: messages.at(-1).entryId }, "src/3");
    await after({ type: "new_session" }, "src/4");
    await after({ type: "switch_session", sessionPath: first.file }, "src/5");
    await pi.stop();
    await eventually(() => sessions.live.length === 0);
    await Promise.all(sessions.all.map((session) => session.load()));

    assert.deepEqual(
      hitsOf(sessions).map(({ call }) => call.summary),
      ["src/5", "src/4", "src/3", "src/2", "src/1"],
    );
    assert.deepEqual(
      sessions.all.map(({ tally }) => tally.calls),
      [3, 1, 2],
    );
    const rule = readRulebook(project).rules.find(({ name }) => name === "warn");
    const { calls, hits } = await backtest(project, rule);
    assert.deepEqual([calls, hits.length], [5, 5]);
  });

  it("answers a headless Pi's soft block from a window", async () => {
    const sessions = open({ ask: async ({ options }) => options.find((option) => /once/i.test(option)) });
    const pi = new Pi(project, [{ gate: "paired" }, write("data/db"), "done"]);
    await eventually(() => sessions.live.length);
    pi.script.open("paired");
    assert.equal(await pi.exited, 0);
    assert.ok(project.has("data/db"));
    await eventually(() => hitsOf(sessions)[0]?.answer?.by === "editor");
  });

  it("picks up a short run in a subfolder from its file", async () => {
    project = new TestProject({ "sub/a": "" }).withBridge("personal");
    project.withRules({ rules: { any: { when: { tool: "write" } } } }, "personal");
    const sessions = open();
    await sessions.ready;
    await runPi(project, [write("b"), "done"], { cwd: project.path("sub") });
    await eventually(() => hitsOf(sessions).length === 1 && sessions.live.length === 0);
    await sessions.all[0].load();
    assert.equal(sessions.all[0].tally.calls, 1);
  });

  it("follows a session into a folder that only its command line names", async () => {
    const sessions = open();
    const args = ["--session-dir", join(project.base, "elsewhere")];
    await (await pairedPi(sessions, { args })).stop();
    await runPi(project, [write("src/a"), "done"], { args: [...args, "--name", "Second"] });
    await eventually(() => hitsOf(sessions).length === 1 && sessions.all[0].title === "Second");
  });

  it("waits for a stopped Pi, and clears up after a killed one", async function () {
    if (process.platform === "win32") this.skip();
    const pi = await startPi(project);
    await eventually(() => readdirSync(pairingDir(project.agentDir)).some((name) => name.endsWith(".json")));
    pi.child.kill("SIGSTOP");
    const sessions = open();
    await eventually(() => sessions.unreachable.length === 1);
    pi.child.kill("SIGCONT");
    await eventually(() => sessions.live.length === 1 && sessions.unreachable.length === 0);
    pi.child.kill("SIGKILL");
    await eventually(
      () => sessions.live.length === 0 && readdirSync(pairingDir(project.agentDir)).length === 0,
    );
  });
});
