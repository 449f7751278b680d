import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, it } from "mocha";
import { HIT_ENTRY } from "../../../pi-bridge/hit.ts";
import { Sessions } from "../../../src/sessions/sessions.ts";
import { eventually, TestProject } from "../../support/project.ts";
import { groups, hit, hitsOf, outline, SessionFile } from "./support.ts";

describe("history", () => {
  let project: TestProject;
  let sessions: Sessions;
  const open = async () => {
    sessions = new Sessions({ agentDir: project.agentDir, folders: [project.root], role: "watcher" });
    await sessions.ready;
  };
  const loaded = async () => {
    await open();
    await sessions.all[0].load();
    return sessions.all[0];
  };
  const messages = () => hitsOf(sessions).map(({ message }) => message);

  beforeEach(() => void (project = new TestProject()));
  afterEach(() => {
    sessions.dispose();
    delete process.env.PI_CODING_AGENT_SESSION_DIR;
  });

  it("finds the workspace's sessions wherever Pi keeps them, and no others", async () => {
    const shared = (process.env.PI_CODING_AGENT_SESSION_DIR = join(project.base, "shared"));
    project.write(".pi/settings.json", '\uFEFF{ "sessionDir": ".pi/runs" }');
    project.write(
      join(project.agentDir, "settings.json"),
      JSON.stringify({ sessionDir: join(project.base, "mine") }),
    );
    const places = {
      default: {},
      subfolder: { cwd: project.path("packages/a") },
      variable: { folder: shared },
      project: { folder: project.path(".pi/runs") },
      personal: { folder: join(project.base, "mine") },
      "similar name": { cwd: `${project.root}-two` },
      "same folder": { cwd: project.home, folder: shared },
    };
    for (const [name, place] of Object.entries(places)) new SessionFile(project, place).prompt(name);
    await open();
    assert.deepEqual(sessions.all.map(({ title }) => title).sort(), [
      "default",
      "personal",
      "project",
      "subfolder",
      "variable",
    ]);
  });

  it("lists hits newest first, once across forks, each under the session that had it", async () => {
    const asked = hit({ message: "first", outcome: "waiting" });
    const parent = new SessionFile(project)
      .prompt("p")
      .hit(asked)
      .hit({ ...asked, outcome: "ran" });
    const fork = parent
      .fork(project)
      .hit(hit({ message: "second" }))
      .add({ type: "session_info", name: "Named" });
    await open();
    assert.deepEqual(
      hitsOf(sessions).map(({ id, message, outcome }) => [message, outcome, sessions.sessionOf(id).id]),
      [
        ["second", "ran", fork.id],
        ["first", "ran", parent.id],
      ],
    );
    assert.equal(sessions.get(fork.id).title, "Named");
    rmSync(parent.file);
    await eventually(() => sessions.sessionOf(asked.id).id === fork.id);
  });

  it("picks up a new file, a grown one, and a line once it is whole", async () => {
    await open();
    const file = new SessionFile(project).prompt("p").hit(hit({ message: "one" }));
    await eventually(() => messages().join() === "one");
    const entry = { type: "custom", customType: HIT_ENTRY, data: hit({ message: "thrée" }) };
    const line = Buffer.from(`${JSON.stringify(entry)}\n`);
    const cut = line.indexOf("é") + 1;
    file.hit(hit({ message: "two", at: entry.data.at - 1 })).raw(line.subarray(0, cut));
    await eventually(() => messages().join() === "two,one");
    file.raw(line.subarray(cut));
    await eventually(() => messages().join() === "thrée,two,one");
  });

  it("loses nothing else to a torn line, an unknown entry, a broken hit, a BOM or CRLF", async () => {
    const file = new SessionFile(project).prompt("p").raw('{"type":"mess\n\nnull\n[1]\n');
    file.add({ type: "hologram" }).message({ role: "oracle" }).message({ role: "assistant", content: null });
    file
      .hit({ format: 1, places: [] })
      .hit(hit({ format: 2 }))
      .hit(hit({ message: "kept" }));
    file.call("read", { path: "a.ts", padding: "x".repeat(300_000) }).raw('{"type":"message","mess');
    writeFileSync(file.file, `\uFEFF${readFileSync(file.file, "utf8").replaceAll("\n", "\r\n")}`);
    writeFileSync(join(file.file, "../empty.jsonl"), "");
    const session = await loaded();
    assert.deepEqual(messages(), ["kept"]);
    assert.equal(groups(session.lifecycle.children).at(-1), "    read a.ts: completed");
  });

  it("rebuilds the tree, with nested calls and the handlers that left a hit", async () => {
    const blocked = hit({
      level: "hard-block",
      outcome: "blocked",
      call: { id: "a/1/1", tool: "write", summary: "", print: 1 },
    });
    const calls = [
      { id: "a/1", name: "helper", arguments: {}, status: "ok" },
      { id: "a/1/1", name: "write", arguments: { path: "dist/x" }, status: "error" },
    ];
    new SessionFile(project)
      .prompt("one")
      .reply([
        { id: "a", name: "script", arguments: { code: "go()" } },
        { id: "b", name: "bash", arguments: { command: "false" } },
      ])
      .hit(blocked)
      .result("a", "script", { nestedCalls: { calls, complete: true } })
      .result("b", "bash", { isError: true })
      .reply()
      .add({ type: "compaction", usage: { input: 100, cost: { total: 1 } } })
      .prompt("two")
      .reply([{ id: "c", name: "bash", arguments: { command: "sleep 9" } }]);
    const session = await loaded();
    assert.deepEqual(groups(session.lifecycle.children), [
      'prompt "one"',
      "  turn 1",
      "    script go(): completed",
      "      helper : completed",
      "        write dist/x: blocked",
      "    bash false: failed",
      "  turn 2",
      'prompt "two"',
      "  turn 3",
      "    bash sleep 9: unfinished",
    ]);
    assert.ok(outline(session.lifecycle.children).includes("  session_compact"));
    assert.deepEqual(session.tally, { tokens: 130, cost: 2.5, calls: 4, blocked: 1, failed: 1 });
  });

  it("reads a tree only when asked, and then only what is new", async () => {
    const file = new SessionFile(project).prompt("p").call("read", { path: "a" });
    await open();
    const [session] = sessions.all;
    assert.equal(session.size, 0);
    await Promise.all([session.load(), session.load()]);
    file.call("read", { path: "b" });
    await session.load();
    assert.deepEqual([session.tally.calls, session.lifecycle.children.length], [2, 1]);
  });

  it("replays the loadout", async () => {
    new SessionFile(project)
      .message({
        role: "system",
        sections: { a: "1234", b: "12" },
        toolsAdded: [{ name: "read" }, { name: "write" }],
      })
      .message({ role: "system", sections: { b: null }, toolsRemoved: [{ name: "write" }] });
    assert.deepEqual(await (await loaded()).loadout(), { sections: { a: 4 }, tools: { read: 15 } });
  });
});
