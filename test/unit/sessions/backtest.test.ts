import assert from "node:assert/strict";
import { beforeEach, describe, it } from "mocha";
import { backtest } from "../../../src/sessions/backtest.ts";
import { TestProject } from "../../support/project.ts";
import { hit, SessionFile, tick } from "./support.ts";

describe("a backtest", () => {
  let project: TestProject;
  const session = (place = {}) => new SessionFile(project, place).prompt("go");
  const run = (spec, options = {}) =>
    backtest(
      project,
      { name: "r", scope: "project", file: "", line: 1, level: "off", message: "m", ...spec },
      options,
    );
  const caught = async (spec) => (await run(spec)).hits.map(({ summary }) => summary);
  const needsTest = { when: { finishes: true, wrote: "src/**" }, unless: { wrote: "test/**" } };

  beforeEach(() => void (project = new TestProject()));

  it("lists what a rule that is off would have caught, from each session's own folder", async () => {
    const file = session().call("write", { path: "dist/a.js" }).call("bash", { command: "echo dist/a.js" });
    session({ cwd: project.path("dist") }).call("bash", { command: "echo x > b.js" });
    session({ cwd: `${project.root}-two` }).call("write", { path: project.path("dist/c.js") });
    const { calls, sessions, hits, notReplayed } = await run({ when: { writes: "dist/**" } });
    assert.deepEqual([calls, sessions, notReplayed], [3, 2, []]);
    assert.deepEqual(
      hits.map(({ summary }) => summary),
      ["echo x > b.js", "dist/a.js"],
    );
    assert.deepEqual([hits[1].session, hits[1].files], [file.id, [project.path("dist/a.js")]]);
  });

  it("counts a call once however often it was forked, also when the original is gone", async () => {
    const parent = session().call("read", { path: ".env" });
    parent.fork(project).call("read", { path: "./.env" }).fork(project);
    parent.fork(project);
    assert.deepEqual(await caught({ when: { reads: ".env" } }), ["./.env", ".env"]);
    project.write(parent.file, "");
    assert.equal((await run({ when: { reads: ".env" } })).calls, 2);
  });

  it("judges a repeated call anew where its text or what came before it matters", async () => {
    const commit = { command: "git commit" };
    session()
      .call("bash", commit)
      .call("write", { path: "src/a.ts", content: "one" })
      .call("write", { path: "src/a.ts", content: "debugger" })
      .call("bash", commit);
    assert.deepEqual(await caught({ when: { writes: "src", contains: "debugger" } }), ["src/a.ts"]);
    assert.deepEqual(await caught({ when: { runs: "git commit", wrote: "src" } }), ["git commit"]);
  });

  it("covers nested calls, and says when their input was not recorded", async () => {
    const calls = [
      { id: "call-1/1", name: "read", arguments: { path: ".env" }, status: "ok" },
      { id: "call-1/2", name: "write", argumentsBytes: 99_999, status: "ok" },
    ];
    session().call("codemode", { code: "" }, { nestedCalls: { calls, complete: false } });
    const { calls: count, hits, notReplayed } = await run({ when: { reads: ".env" } });
    assert.deepEqual([count, hits.length, notReplayed], [3, 1, ["1 call had no recorded input."]]);
  });

  it("replays finishes once a prompt, and not for a run that complied or was aborted", async () => {
    const file = session().call("write", { path: "src/a.ts" }).reply().reply();
    file.prompt("complies").call("write", { path: "src/a.ts" }).call("write", { path: "test/a.ts" }).reply();
    file.prompt("aborted").call("write", { path: "src/a.ts" }).reply([], { stopReason: "aborted" });
    file.prompt("fails").call("edit", { path: "src/a.ts" }, { isError: true }).reply();
    file.prompt("blocked").reply([{ id: "x", name: "bash", arguments: { command: "touch src/a.ts" } }]);
    file.hit(hit({ outcome: "blocked", call: { id: "x", tool: "bash", summary: "", print: 0 } }));
    file.result("x", "bash", { isError: true }).reply();
    assert.equal((await caught(needsTest)).length, 1);
  });

  it("follows each branch by itself, through a compaction", async () => {
    const file = session().call("write", { path: "src/a.ts" }).add({ type: "compaction" });
    const branchPoint = file.leaf;
    file.call("run_checks", {}).call("bash", { command: "git commit -m checked" });
    file.leaf = branchPoint;
    file.call("bash", { command: "git commit -m unchecked" });
    file.prompt("next").call("bash", { command: "git commit -m docs" });
    const rule = { when: { runs: "git commit", wrote: "src/**" }, unless: { used: "run_checks" } };
    assert.deepEqual(await caught(rule), ["git commit -m unchecked"]);
  });

  it("does not take a steering message for a new prompt", async () => {
    const file = session();
    const typedAt = tick();
    file
      .call("write", { path: "src/a.ts" })
      .message({ role: "user", content: "also", timestamp: typedAt })
      .reply();
    assert.equal((await caught(needsTest)).length, 1);
  });

  it("takes a follow-up for a prompt, and judges each prompt's finish only when the run ends", async () => {
    const followedUp = (path: string) => {
      const file = session();
      const timestamp = tick();
      file.call("write", { path: "src/a.ts" }).reply().message({ role: "user", content: "then", timestamp });
      file
        .call("write", { path })
        .call("bash", { command: `git commit ${path}` })
        .reply();
      return file.id;
    };
    followedUp("test/a.ts");
    const untested = followedUp("README.md");
    assert.deepEqual(
      (await run(needsTest)).hits.map((each) => each.session),
      [untested],
    );
    assert.deepEqual(await caught({ when: { runs: "git commit", wrote: "src/**" } }), []);
  });

  it("counts a call that ran and failed, and not one that never ran", async () => {
    const failure = (text: string) => ({ isError: true, content: [{ type: "text", text }] });
    for (const [name, result] of Object.entries({
      blocked: failure("A hook said no."),
      timed: { ...failure("It broke."), durationMs: 3 },
      older: failure("output\n\nCommand exited with code 1"),
    }))
      session().call("bash", { command: "touch src/a.ts" }, result).call("read", { path: name });
    assert.deepEqual(await caught({ when: { tool: "read", wrote: "src/**" } }), ["older", "timed"]);
    assert.deepEqual(await caught({ when: { tool: "read" }, unless: { used: "bash" } }), ["blocked"]);
  });

  it("finds the sessions in a folder named by settings with a byte order mark", async () => {
    project.write(".pi/settings.json", '\uFEFF{ "sessionDir": "runs" }');
    session({ folder: project.path("runs") }).call("read", { path: ".env" });
    assert.deepEqual(await caught({ when: { reads: ".env" } }), [".env"]);
  });

  it("runs no command, and names the conditions that it left open", async () => {
    session().call("bash", { command: "git commit" });
    const rule = {
      when: { runs: "git commit", uncommitted: "src/**" },
      unless: { passes: `touch ${project.path("ran")}` },
    };
    const { hits, notReplayed } = await run(rule);
    assert.equal(hits[0].open.length, 2);
    assert.match(notReplayed.join("\n"), /"uncommitted".*\n"passes"/);
    assert.ok(!project.has("ran"));
  });

  it("uses the project's wrappers, and the user's own commands only with includeUser", async () => {
    project.withRules({ wrappers: ["myenv"] });
    session()
      .call("bash", { command: "myenv git push" })
      .message({ role: "bashExecution", command: "git push" });
    assert.deepEqual(await caught({ when: { runs: "git push" } }), ["myenv git push"]);
    assert.equal((await caught({ when: { runs: "git push" }, includeUser: true })).length, 2);
  });

  it("reads the first format version, which has no ids", async () => {
    const file = session();
    const call = { type: "toolCall", id: "a", name: "write", arguments: { path: "src/a.ts" } };
    for (const message of [
      { role: "assistant", content: [call] },
      { role: "toolResult", toolCallId: "a", toolName: "write" },
      { role: "assistant", content: [] },
    ])
      file.add({ type: "message", id: undefined, parentId: undefined, message });
    assert.equal((await caught(needsTest)).length, 1);
  });

  it("reports progress, and can be cancelled part of the way", async () => {
    const file = session();
    for (let index = 0; index < 2000; index++) file.call("read", { path: `f${index}` });
    const progress = [];
    await run({ when: { tool: "read" } }, { onProgress: (step) => progress.push(step) });
    assert.deepEqual(progress.at(-1), { done: 1, calls: 2000, hits: 2000 });

    const cancel = new AbortController();
    const running = run({ when: { tool: "read" } }, { signal: cancel.signal });
    setImmediate(() => cancel.abort());
    await assert.rejects(running, { name: "AbortError" });
  });
});
