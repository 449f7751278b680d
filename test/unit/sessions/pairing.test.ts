import assert from "node:assert/strict";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, it } from "mocha";
import { pairingDir } from "../../../pi-bridge/layout.ts";
import { visitSessions } from "../../../src/sessions/pairing.ts";
import { Sessions } from "../../../src/sessions/sessions.ts";
import { eventually, TestProject } from "../../support/project.ts";
import { event, groups, hit, hitsOf, outline, prompt, SessionFile, StandInBridge, turn } from "./support.ts";

describe("pairing", () => {
  let project: TestProject;
  const stores: Sessions[] = [];
  const open = (options = {}) => {
    stores.push(
      new Sessions({ agentDir: project.agentDir, folders: [project.root], role: "editor", ...options }),
    );
    return stores.at(-1);
  };
  const paired = (sessions: Sessions, count = 1) =>
    eventually(() => sessions.links.length === count, `${count} links`);
  const bridge = (state = {}) => new StandInBridge(project, state);

  beforeEach(() => void (project = new TestProject()));
  afterEach(() => {
    for (const sessions of stores.splice(0)) sessions.dispose();
    for (const each of StandInBridge.all) each.close();
  });

  it("pairs whichever side starts first, even if the agent directory comes and goes", async () => {
    rmSync(project.agentDir, { recursive: true });
    const early = open();
    await early.ready;
    const first = await bridge().listen();
    await paired(early);
    await paired(open());
    first.close();
    rmSync(project.agentDir, { recursive: true });
    await paired(early, 0);
    await bridge().listen();
    await paired(early);
  });

  it("follows twenty sessions, and only those of its folders as they change", async () => {
    const ours = await Promise.all(Array.from({ length: 20 }, () => bridge().listen()));
    const other = await bridge({ cwd: `${project.root}-two` }).listen();
    const sessions = open();
    await paired(sessions, 20);
    assert.equal(other.connections, 0);
    sessions.setFolders([other.state.cwd]);
    await eventually(() => sessions.live.length === 1 && ours.every(({ clients }) => clients.size === 0));
    assert.deepEqual(
      sessions.all.map(({ id }) => id),
      [other.state.id],
    );
  });

  it("reconnects when it is dropped, and doubles nothing", async () => {
    const pi = await bridge().listen();
    await pi.send([...prompt("p"), ...turn("a")], [hit()]);
    const sessions = open();
    await paired(sessions);
    await pi.send(turn("b"), [hit()]);
    await eventually(() => hitsOf(sessions).length === 2);
    pi.dropClients();
    await pi.send(turn("c"), [hit()]);
    await eventually(() => sessions.all[0].tally.calls >= 3);
    const [session] = sessions.all;
    assert.deepEqual([session.tally.calls, hitsOf(sessions).length, session.dropped], [3, 3, 0]);
  });

  it("finds its place again in a stream whose count has grown since", async () => {
    const stream = event("message_update", { count: 5 });
    const pi = await bridge().listen();
    await pi.send([...prompt("p"), ...turn("a"), event("turn_start"), stream]);
    const sessions = open();
    await paired(sessions);
    stream.count = 9;
    pi.dropClients();
    await pi.send([event("turn_end")], [hit()]);
    await eventually(() => hitsOf(sessions).length);
    const [session] = sessions.all;
    await session.load();
    assert.deepEqual([session.tally.calls, session.timeline.turns.length, session.dropped], [1, 2, 0]);
  });

  it("says how many records it missed, and fills in the gap from the session file", async () => {
    const file = new SessionFile(project).prompt("early").call("read", { path: "old.ts" });
    const pi = bridge({ id: file.id, file: file.file });
    Object.assign(pi, { dropped: 40, records: turn("a") });
    file.call("read", { path: "src/a.ts" });
    await pi.listen();
    const sessions = open();
    await paired(sessions);
    const [session] = sessions.all;
    await session.load();
    assert.equal(session.dropped, 40);
    assert.deepEqual(groups(session.lifecycle.children), [
      'prompt "early"',
      "  turn 1",
      "    read old.ts: completed",
      "  turn 2",
      "    read src/a.ts: completed",
    ]);
  });

  it("prefers the bridge's account to the file's, when the file was read first", async () => {
    const records = [...prompt("p"), ...turn("a")];
    const file = new SessionFile(project).prompt("p").call("read", { path: "src/a.ts" });
    const sessions = open();
    await sessions.ready;
    const [session] = sessions.all;
    await session.load();
    await Object.assign(bridge({ id: file.id, file: file.file }), { records }).listen();
    await paired(sessions);
    await session.load();
    assert.equal(session.tally.calls, 1);
    assert.ok(outline(session.lifecycle.children).some((line) => line.includes("guard.ts")));
  });

  it("replaces a waiting hit with its answer, and gives up for good on one whose Pi ends", async () => {
    const pi = await bridge().listen();
    const sessions = open();
    await paired(sessions);
    const [answered, forgotten] = [hit({ outcome: "waiting" }), hit({ outcome: "waiting" })];
    await pi.send([], [answered, forgotten]);
    await pi.send([], [{ ...answered, outcome: "ran" }]);
    const outcomes = () =>
      hitsOf(sessions)
        .map(({ outcome }) => outcome)
        .join();
    await eventually(() => outcomes() === "waiting,ran");
    pi.close();
    await eventually(() => outcomes() === "blocked,ran");
    await bridge({ id: pi.state.id }).listen();
    await paired(sessions);
    assert.equal(outcomes(), "blocked,ran");
  });

  it("never takes a revision back, when an earlier account of the hit comes late", async () => {
    const pi = await bridge().listen();
    const sessions = open();
    await paired(sessions);
    const anchor = { line: 3, count: 1, print: 0 };
    const [warned, unplaced] = [hit(), hit({ places: [{ file: "/a", spans: [] }] })];
    const placed = { ...unplaced, places: [{ file: "/a", spans: [{ before: anchor, after: anchor }] }] };
    const blocked = { ...warned, outcome: "blocked" as const };
    for (const hits of [
      [warned, unplaced],
      [blocked, placed],
      [warned, unplaced, hit()],
    ])
      await pi.send([], hits);
    await eventually(() => hitsOf(sessions).length === 3);
    assert.deepEqual(hitsOf(sessions).slice(1), [placed, blocked]);
  });

  it("passes a question on with its session, and withdraws it when Pi goes", async () => {
    const asked = [];
    const ask = (question, session, signal) =>
      new Promise((answer) => (question.title === "now" ? answer("Deny") : asked.push({ session, signal })));
    const pi = await bridge().listen();
    await paired(open({ ask }));
    const [channel] = pi.clients.values();
    assert.equal(await channel.request("ask", { title: "now", options: [] }), "Deny");
    channel.request("ask", { title: "later", options: [] }).catch(() => {});
    await eventually(() => asked.length);
    assert.equal(asked[0].session.id, pi.state.id);
    pi.close();
    await eventually(() => asked[0].signal.aborted);
  });

  it("greets again when its role changes", async () => {
    const pi = await bridge().listen();
    const sessions = open({ role: "watcher" });
    await paired(sessions);
    sessions.setRole("editor");
    await eventually(() => pi.greetings.map(({ role }) => role).join() === "watcher,editor");
  });

  it("removes a descriptor that nobody listens behind, and no other file", async () => {
    const stale = bridge().announce();
    const notASocket = bridge().announce({ socket: project.write("keep.txt", "mine").path("keep.txt") });
    const junk = join(pairingDir(project.agentDir), "junk.json");
    writeFileSync(junk, '{"socket": ');
    await bridge().listen();
    await paired(open());
    await eventually(() => !existsSync(stale.descriptorFile) && !existsSync(notASocket.descriptorFile));
    assert.ok(existsSync(junk) && project.has("keep.txt"));
  });

  it("lists a session that does not answer, keeps its descriptor, and pairs when it wakes", async () => {
    const awake = Promise.withResolvers<void>();
    const frozen = await Object.assign(bridge(), { awake: awake.promise }).listen();
    await bridge().listen();
    const sessions = open();
    const visit = await visitSessions(project.agentDir, {});
    for (const link of visit.links) link.close();
    assert.deepEqual([visit.links.length, visit.unreachable.map(({ token }) => token)], [1, [frozen.token]]);
    await eventually(() => sessions.unreachable.length === 1);
    assert.ok(existsSync(frozen.descriptorFile));
    awake.resolve();
    await paired(sessions, 2);
    assert.deepEqual([sessions.unreachable, frozen.connections], [[], 2]);
  });

  it("lists a bridge of another protocol without greeting it, until it goes", async () => {
    const newer = await bridge().listen({ protocol: 99, version: "9.0.0" });
    const sessions = open();
    await eventually(() => sessions.mismatches[0]?.version === "9.0.0");
    assert.deepEqual(newer.greetings, []);
    newer.close();
    await eventually(() => sessions.mismatches.length === 0);
  });

  const framed = (body: string) => `Content-Length: ${body.length}\r\n\r\n${body}`;
  const update = (params) => framed(JSON.stringify({ jsonrpc: "2.0", method: "update", params }));
  for (const [fault, bytes] of Object.entries({
    "is not JSON": () => framed("{oops"),
    "has no records": () => update({ hits: [] }),
    "holds a broken hit": () => update({ records: [], hits: [{ id: 1 }] }),
    "is oversized": () => `Content-Length: 99999999\r\n\r\n${" ".repeat(65 * 1024 * 1024)}`,
  })) {
    it(`closes only the link whose message ${fault}, and comes back`, async () => {
      const [faulty, sound] = [await bridge().listen(), await bridge().listen()];
      const sessions = open();
      await paired(sessions, 2);
      [...faulty.clients.keys()][0].write(bytes());
      await eventually(() => faulty.greetings.length === 2);
      await faulty.send([event("agent_start")], [hit()]);
      await eventually(() => hitsOf(sessions).length === 1);
      assert.equal(sound.connections, 1);
    });
  }

  it("keeps all the trees within one budget, and loses no hit and no total", async () => {
    const bridges = await Promise.all(Array.from({ length: 8 }, () => bridge().listen()));
    const sessions = open();
    await paired(sessions, 8);
    for (const pi of bridges) {
      for (let batch = 0; batch < 16; batch++)
        await pi.send(Array.from({ length: 100 }, (_, index) => turn(`c${index}`)).flat(), [hit()]);
    }
    await eventually(() => hitsOf(sessions).length === 8 * 16);
    assert.ok(sessions.all.reduce((sum, { size }) => sum + size, 0) <= 100_000);
    assert.ok(sessions.all.every(({ dropped, tally }) => dropped > 0 && tally.calls === 1600));
  });
});
