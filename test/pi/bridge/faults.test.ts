import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { pairingDir } from "../../../pi-bridge/layout.ts";
import { PROTOCOL } from "../../../pi-bridge/protocol.ts";
import { installApart } from "../../support/install.ts";
import { bash, Pi, piIn, runPi, startPi, stopAllPi, write } from "../../support/pi.ts";
import { eventually, REPO } from "../../support/project.ts";
import { descriptors, pair } from "./client.ts";
import { guarded, hook, MESSAGE, PARSER, RELOADER } from "./fixtures.ts";

const WALL = [{ isError: true, text: MESSAGE }];
const WARNS = hook(`pi.on("tool_call", (_, ctx) => ctx.ui.notify("Careful.", "warning"));`);

function frame(message) {
  const body = typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", id: 1, ...message });
  return `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}
const hello = ({ token }, protocol = PROTOCOL) =>
  frame({ method: "hello", params: { token, protocol, role: "editor" } });

/** Sends `bytes` to the session, and gives what came back by the time the connection closed. */
async function exchange(descriptor, bytes) {
  const socket = connect(descriptor.socket).on("error", () => {});
  let reply = "";
  socket.on("data", (chunk) => (reply += chunk)).write(bytes);
  await new Promise((closed) => socket.on("close", closed));
  return reply;
}

describe("the socket", () => {
  afterEach(stopAllPi);

  it("is owner-only, and goes with its descriptor when Pi ends", async () => {
    const project = guarded("notify");
    const pi = await startPi(project);
    const folder = pairingDir(project.agentDir);
    const modes = [folder, ...readdirSync(folder).map((name) => join(folder, name))].map(
      (path) => statSync(path).mode & 0o777,
    );
    assert.deepEqual(modes, [0o700, 0o600, 0o600]);
    await pi.stop();
    assert.deepEqual(readdirSync(folder), []);
  });

  it("closes a connection that is malformed, oversized or without the token, and no other", async () => {
    const project = guarded("hard-block");
    const pi = await startPi(project);
    const editor = await pair(project);
    const { descriptor } = editor;
    const replies = await Promise.all(
      [
        hello({ token: "guess" }),
        hello(descriptor, PROTOCOL + 1),
        frame({ method: "hello" }),
        frame({ method: "readRules", params: {} }),
        frame("not json"),
        frame("null"),
        frame("[1]"),
        "no header\r\n\r\n",
        "Content-Length: -5\r\n\r\n{}",
        `Content-Length: 9999999999\r\n\r\n${"x".repeat(2 ** 21)}`,
        "",
      ].map((bytes) => exchange(descriptor, bytes)),
    );
    assert.equal(replies.join("").includes(project.root), false);
    assert.deepEqual(await pi.prompt([write(PARSER)]), WALL);
    await eventually(() => editor.hits[0]);
  });

  it("refuses a request with the wrong shape, and keeps the rules", async () => {
    const project = guarded("hard-block").write(".pi/extensions/a.ts", WARNS);
    const pi = await startPi(project);
    const { channel } = await pair(project);
    const edit = { hook: project.path(".pi/extensions/a.ts"), print: 1, refresh: [], pending: [] };
    for (const params of [{}, edit, { ...edit, adjustments: [null] }])
      await assert.rejects(channel.request("applyEdit", params));
    assert.deepEqual(await pi.prompt([write(PARSER)]), WALL);
  });

  it("lets pi -p exit while paired, after it has sent its last hit", async () => {
    const project = guarded("notify");
    const pi = new Pi(project, [{ gate: "paired" }, write(PARSER)]);
    const editor = await pair(project);
    pi.script.open("paired");
    assert.equal(await pi.exited, 0);
    await eventually(() => editor.hits[0] && editor.records.at(-1).event === "session_shutdown");
  });

  it("drops a client that never reads, and gives every hit to one that comes late", async () => {
    const project = guarded("notify");
    const pi = await startPi(project, { stubs: ["write"] });
    const frozen = connect(descriptors(project)[0].socket)
      .on("error", () => {})
      .pause();
    frozen.write(hello(descriptors(project)[0]));
    await pi.until(() => pi.footer.endsWith("paired"));

    await pi.prompt(Array.from({ length: 4 }, () => Array.from({ length: 500 }, () => write(PARSER))));
    await pi.until(() => pi.footer.endsWith("no editor"));
    const late = await pair(project);
    await eventually(() => late.hits.length >= 2000);
    assert.deepEqual(late.hits, (await pair(project, "visitor")).snapshot.hits);
    assert.deepEqual([late.snapshot.hits.length, late.hits.length], [500, 2000]);
    assert.ok(late.snapshot.dropped > 0 && late.snapshot.records.length > 5000);
    frozen.destroy();
  });

  it("holds a headless soft block only for the bounded wait when the editor is frozen", async () => {
    const project = guarded("soft-block", {}, { askSeconds: 0.3 });
    const pi = new Pi(project, [{ gate: "paired" }, write(PARSER)]);
    (await pair(project)).socket.pause();
    pi.script.open("paired");
    assert.equal(await pi.exited, 0);
    assert.match(pi.results[0].text, /time ran out/);
  });

  it("is short enough under a long agent directory with spaces and accents", async () => {
    const project = guarded("hard-block");
    project.agentDir = join(project.base, "Zoë's très longue maison ".repeat(6).trim());
    mkdirSync(project.agentDir);
    const pi = await startPi(project);
    const { descriptor } = await pair(project);
    assert.ok(Buffer.byteLength(descriptor.socket) < 104);
    assert.equal(statSync(dirname(descriptor.socket)).mode & 0o777, 0o700);
    await pi.stop();
    assert.equal(project.has(dirname(descriptor.socket)), false);
  });

  it("is announced again at the next prompt if the pairing folder is cleared", async () => {
    const project = guarded("hard-block");
    const pi = await startPi(project);
    rmSync(pairingDir(project.agentDir), { recursive: true });
    await pi.prompt([write(PARSER)]);
    assert.equal((await pair(project)).hits.length, 1);
  });

  it("is not needed: where it cannot be made, Pi says so and the rules hold", async () => {
    const project = guarded("hard-block");
    project.write(dirname(pairingDir(project.agentDir)), "a file, where a folder should be");
    const pi = await startPi(project);
    assert.deepEqual(await pi.prompt([write(PARSER)]), WALL);
    assert.match(pi.notices[0], /No editor can pair/);
  });
});

describe("a bridge under change", () => {
  afterEach(stopAllPi);

  it("leaks no handle and doubles no hit over 100 reloads", async function () {
    this.timeout(180_000);
    const counts = `pi.registerCommand("count", { handler: (_, ctx) => ctx.ui.notify(JSON.stringify(
      { files: require("node:fs").readdirSync("/dev/fd").length, exit: process.listenerCount("exit") })) });`;
    const project = guarded("notify")
      .write(".pi/extensions/a.ts", WARNS)
      .write(".pi/extensions/b.ts", hook(RELOADER + counts));
    const pi = await startPi(project);
    const count = async () => {
      await pi.send({ type: "prompt", message: "/again" });
      await pi.send({ type: "prompt", message: "/count" });
      return JSON.parse(pi.notices.at(-1));
    };
    const before = await count();
    for (let reload = 0; reload < 100; reload++) {
      const { channel, socket } = await pair(project);
      await Promise.all([channel.request("reload", {}), once(socket, "close")]);
    }
    await pair(project);
    const after = await count();
    assert.equal(after.exit, before.exit);
    assert.ok(after.files <= before.files + 2, `${before.files} open files became ${after.files}`);
    assert.equal(descriptors(project).length, 1);
    await pi.prompt([write(PARSER)]);
    assert.deepEqual(
      pi.hits.map(({ rule }) => rule),
      ["a", "parser-guard"],
    );
  });

  it("waits for the run to end before a reload that the editor asked for", async () => {
    const project = guarded("notify");
    const pi = await startPi(project);
    const { channel, descriptor } = await pair(project);
    const run = pi.prompt([{ gate: "asked" }, write(PARSER)]);
    await pi.until(() => pi.requests.length === 1);
    await channel.request("reload", {});
    assert.equal((await channel.request("readRules", {})).reloadQueued, true);
    pi.script.open("asked");
    assert.equal((await run)[0].isError, false);
    await eventually(() => descriptors(project).some(({ token }) => token !== descriptor.token));
  });

  it("is the newer of a project and a personal bridge, and picks up an upgrade at a reload", async () => {
    const project = guarded("notify").withBridge("personal").write(".pi/extensions/b.ts", hook(RELOADER));
    const release = (scope, version) => {
      const file = join(project.extensions(scope), "hooklens/bridge.cjs");
      project.write(file, project.read(file).replace(/version:"[\d.]+"/g, `version:"${version}"`));
    };
    release("personal", "9.0.0");
    const pi = await startPi(project);
    await pi.prompt([write(PARSER)]);
    assert.deepEqual([descriptors(project).map(({ version }) => version), pi.hits.length], [["9.0.0"], 1]);
    release("project", "10.0.0");
    await pi.send({ type: "prompt", message: "/again" });
    await pi.prompt([write(PARSER)]);
    assert.deepEqual([descriptors(project).map(({ version }) => version), pi.hits.length], [["10.0.0"], 2]);
  });

  it("holds the rules under an entry that loads the bundle whole, as one that an upgrade has yet to replace", async () => {
    const entry = `import * as host from "@earendil-works/pi-coding-agent";
      const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
      export default (pi) => require("./bridge.cjs").activate(host, pi, import.meta.url);`;
    const project = guarded("hard-block").write(".pi/extensions/hooklens/index.ts", entry);
    assert.deepEqual((await runPi(project, [bash(`touch ${PARSER}`)])).results, WALL);
  });

  it("keeps declared rules and the lifecycle in a Pi whose internals have changed, and says what is lost", async () => {
    const project = guarded("hard-block").write(".pi/extensions/a.ts", WARNS);
    const renames = `import { ExtensionRunner } from "@earendil-works/pi-coding-agent";
      export default () => { delete ExtensionRunner.prototype.createCommandContext; };`;
    project.write(join(project.base, "renames.ts"), renames);
    const pi = await startPi(project, { args: ["-e", join(project.base, "renames.ts")] });
    const editor = await pair(project);
    assert.deepEqual(await pi.prompt([write(PARSER)]), WALL);
    await editor.settled();
    assert.equal(editor.snapshot.state.tracing, false);
    assert.match(pi.notices[0], /internals .* stored levels do not apply/);
    assert.ok(pi.notices.includes("Careful."));
    assert.ok(editor.records.some(({ kind, event }) => kind === "event" && event === "tool_call"));
  });

  it("keeps the verdict when the session cannot be written to", async () => {
    const project = guarded("hard-block");
    const fullDisk = `pi.on("session_start", (_, ctx) => { ctx.sessionManager.appendCustomEntry = () => { throw new Error("ENOSPC"); }; });`;
    const pi = await runPi(project.write(".pi/extensions/a.ts", hook(fullDisk)), [write(PARSER)]);
    assert.deepEqual(pi.results, WALL);
    assert.match(pi.stderr, /could not be saved in the session: ENOSPC/);
  });

  it("holds the rules in a host that never starts the session", async () => {
    const project = guarded("hard-block");
    const skips = `import { ExtensionRunner } from "@earendil-works/pi-coding-agent";
      const { emit } = ExtensionRunner.prototype;
      ExtensionRunner.prototype.emit = async function (event) { if (event.type !== "session_start") return emit.call(this, event); };
      export default () => {};`;
    assert.deepEqual(
      (await runPi(project.write(".pi/extensions/a.ts", skips), [write(PARSER)])).results,
      WALL,
    );
  });

  it("pairs a session that a host embeds, and lets go of it when the host disposes of it", async () => {
    const project = guarded("notify").withBridge("personal");
    const embeds = `import { createAgentSession, SessionManager } from "@earendil-works/pi-coding-agent";
      export default (pi) => pi.registerCommand("sub", { async handler(_, ctx) {
        const { session } = await createAgentSession({ cwd: ctx.cwd, model: ctx.model, sessionManager: SessionManager.inMemory() });
        await session.prompt("go");
        await ctx.ui.confirm("Dispose?", "");
        session.dispose();
      } });`;
    const model = join(REPO, "test/support/scripted-model.ts");
    project.write(join(project.agentDir, "settings.json"), JSON.stringify({ extensions: [model] }));
    const pi = await startPi(project.write(".pi/extensions/embeds.ts", embeds));
    const command = pi.send({ type: "prompt", message: "/sub" });
    await pi.until(() => pi.dialogs[0] && descriptors(project).length === 2);
    pi.answer(pi.dialogs[0], true);
    await command;
    await eventually(() => descriptors(project).length === 1);
  });

  it("sees hooks in a project of ES modules that has its own copy of Pi", async () => {
    const project = guarded("notify")
      .write("package.json", '{ "type": "module" }')
      .write(".pi/extensions/a.ts", WARNS);
    symlinkSync(join(REPO, "node_modules"), project.path("node_modules"));
    assert.deepEqual(
      (await runPi(project, [write(PARSER)])).hits.map(({ rule }) => rule),
      ["a", "parser-guard"],
    );
  });

  it("works in Pi 1.0.3", async function () {
    this.timeout(300_000);
    const cli = piIn(installApart("@earendil-works/pi-coding-agent@1.0.3"));
    const project = guarded("soft-block").write(".pi/extensions/a.ts", WARNS);
    const pi = await startPi(project, { cli });
    const editor = await pair(project);
    pi.onDialog = () => "Deny";
    assert.equal((await pi.prompt([write(PARSER)], "Fix it."))[0].isError, true);
    await editor.settled();
    assert.deepEqual(
      pi.hits.map(({ rule, outcome }) => `${rule} ${outcome}`),
      ["a blocked", "parser-guard blocked"],
    );
    assert.equal(editor.records.find(({ event }) => event === "before_agent_start").detail, "Fix it.");
  });
});
