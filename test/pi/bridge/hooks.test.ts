import assert from "node:assert/strict";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { EVENTS } from "../../../pi-bridge/events.ts";
import { linePrint } from "../../../pi-bridge/hit.ts";
import { DECLARED_RULES } from "../../../pi-bridge/protocol.ts";
import { bash, edit, Pi, runPi, startPi, stopAllPi, write } from "../../support/pi.ts";
import { eventually } from "../../support/project.ts";
import { pair } from "./client.ts";
import { hook, projectWith, projectWithHooks, RELOADER, timesSaid } from "./fixtures.ts";

const onCall = (body) => `pi.on("tool_call", async (event, ctx) => { ${body} });`;
const WARNS = onCall(`ctx.ui.notify("Careful.", "warning");`);
const ASKS = onCall(
  `if (!(await ctx.ui.confirm("Sure?", "It is risky."))) return { block: true, reason: "Refused." };`,
);

async function trace(project, steps) {
  const pi = await startPi(project);
  const editor = await pair(project);
  const results = await pi.prompt(steps);
  await editor.settled();
  const ran = (event) =>
    editor.records.filter((record) => record.kind === "handler" && record.event === event);
  return { pi, editor, results, ran };
}

describe("watching hooks", () => {
  afterEach(stopAllPi);

  it("records which handlers ran, in order, and what each did and where", async () => {
    const project = projectWithHooks({
      a: WARNS,
      b: onCall(`event.input.path = "moved.txt";`),
      c: onCall(`pi.sendMessage({ customType: "c", content: "Mind the docs." }, { triggerTurn: false });`),
      d: onCall(`if (event.input.content === "bad") throw new Error("Broken.");`),
      e: onCall(`return { block: true, reason: "Never." };`),
      f: WARNS,
    });
    const { ran, results, pi } = await trace(project, [write("x.txt"), write("x.txt", "bad")]);
    assert.deepEqual(
      results.map(({ text }) => text),
      ["Never.", "Broken."],
    );

    const file = (name) => project.path(`.pi/extensions/${name}.ts`);
    const [a, b, c, d, e, , , , threw, ...rest] = ran("tool_call").filter((record) =>
      record.hook.endsWith(".ts"),
    );
    assert.deepEqual(
      [a, b, c, d, e].map((record) => record.hook),
      ["a", "b", "c", "d", "e"].map(file),
    );
    assert.deepEqual(a.said, [{ voice: "notify", text: "Careful.", file: file("a"), line: 2 }]);
    assert.match(b.rewrote.before + b.rewrote.after, /"x\.txt"[^]*"moved\.txt"/);
    assert.deepEqual(c.said, [{ voice: "tell", text: "Mind the docs.", file: file("c"), line: 2 }]);
    assert.deepEqual([e.said, e.blocked], [[{ voice: "block", text: "Never." }], true]);
    assert.deepEqual(threw.threw, { message: "Broken.", file: file("d"), line: 2 });
    assert.deepEqual(rest, []);
    assert.deepEqual(
      pi.hits.slice(0, 3).map(({ rule, level, outcome }) => `${rule} ${level} ${outcome}`),
      ["a notify blocked", "c append-context blocked", "e hard-block blocked"],
    );
  });

  it("leaves hooks free to add and remove handlers, and to spread their context", async () => {
    const project = projectWithHooks({
      once: `const stop = ${onCall(`stop(); ({ ...ctx }).ui.notify("first"); ${onCall(`ctx.ui.notify("later");`)}`)}`,
    });
    const { pi } = await trace(project, [write("a"), write("b")]);
    assert.deepEqual(pi.notices, ["first", "later"]);
    assert.deepEqual(
      pi.hits.map(({ message }) => message),
      ["first", "later"],
    );
  });

  it("lets a hook put its own wrappers around the UI", async () => {
    const wraps = `pi.on("session_start", (_, { ui }) => {
      const { notify, confirm } = ui;
      ui.notify = (text, type) => notify("[wrapped] " + text, type);
      ui.confirm = async (...args) => confirm(...args);
    });`;
    const pi = await startPi(projectWithHooks({ a: wraps, b: WARNS + ASKS }));
    pi.onDialog = () => true;
    assert.equal((await pi.prompt([write("a")]))[0].isError, false);
    assert.deepEqual([pi.notices, pi.dialogs.length, pi.hits.length], [["[wrapped] Careful."], 1, 2]);
  });

  it("does not take another extension's message for the running handler's", async () => {
    const project = projectWithHooks({
      a: onCall(`await new Promise((done) => pi.events.emit("ping", done));`),
    }).write(
      ".pi/extensions/b/index.ts",
      hook(`pi.events.on("ping", (done) => setTimeout(() => {
        pi.sendMessage({ customType: "b", content: "From b." }, { triggerTurn: false });
        done();
      }));`),
    );
    const pi = await runPi(project, [write("a")]);
    assert.deepEqual([pi.hits, timesSaid(pi.requests.at(-1), "From b.")], [[], 1]);
  });

  it("takes a hook's abort of the run for a block", async () => {
    const pi = await startPi(projectWithHooks({ a: onCall(`ctx.ui.notify("Stop."); ctx.abort();`) }));
    await pi.prompt([write("a")]);
    assert.deepEqual(
      pi.hits.map(({ level, outcome, message }) => [level, outcome, message]),
      [["hard-block", "blocked", "Stop."]],
    );
  });

  it("sees every event that a handler would, without making Pi emit any", async () => {
    const listener = `for (const name of ${JSON.stringify(Object.keys(EVENTS))}) pi.on(name, () => {});`;
    const eventsOf = ({ editor }, kind) =>
      editor.records
        .filter(
          (record) =>
            record.kind === kind && record.hook !== DECLARED_RULES && !record.hook?.startsWith("builtin"),
        )
        .map(({ event }) => event);
    const heard = eventsOf(await trace(projectWithHooks({ listener }), [write("a")]), "handler");
    assert.deepEqual(eventsOf(await trace(projectWithHooks({}), [write("a")]), "event"), heard);
    assert.ok(heard.includes("turn_end") && heard.includes("context_with_system"));
  });

  it("folds a stream into a count", async () => {
    const project = projectWithHooks({});
    await (await startPi(project)).prompt(["word ".repeat(500)]);
    const updates = (await pair(project)).records.filter(({ event }) => event === "message_update");
    assert.equal(updates.length, 1);
    assert.ok(updates[0].count > 50);
  });

  it("takes a result's added text for a reminder, and any other change for a rewrite", async () => {
    const project = projectWithHooks({
      a: `pi.on("tool_result", (e) => ({ content: [...e.content, { type: "text", text: "Update the list." }] }));`,
      b: `pi.on("tool_result", () => ({ content: [{ type: "text", text: "Hushed." }] }));`,
      c: `pi.on("session_start", (_, ctx) => ctx.ui.notify("Loaded.", "info"));`,
    });
    const { pi, ran } = await trace(project, [write("a")]);
    assert.deepEqual(
      pi.hits.map(({ level, message }) => [level, message]),
      [["append-context", "Update the list."]],
    );
    assert.equal(ran("tool_result")[1].rewrote.after, "Hushed.");
  });

  it("anchors a hit to the lines of an edit, a write and a shell command, and stores none of their text", async () => {
    const project = projectWithHooks({ a: WARNS }).write("f.txt", "\uFEFFone\r\ntwo\r\nthree\r\nfour\r\n");
    const steps = [
      edit("f.txt", "thr", "THR"),
      write("f.txt", "ONE\ntwo\nTHRee\nfour\nfive\n"),
      bash("sed s/two/TWO/ f.txt > g; mv g f.txt"),
    ];
    const { hits } = await runPi(project, steps, { stubs: [] });
    const changed = hits.map(({ places }) =>
      places.find(({ file }) => file.endsWith("f.txt")).spans.map(({ after }) => after),
    );
    const at = (line, text) => ({ line, count: 1, print: linePrint(text) });
    assert.deepEqual(changed, [[at(2, "THRee")], [at(0, "ONE"), at(4, "five")], [at(1, "TWO")]]);
    assert.equal(timesSaid(hits, "five"), 0);
  });

  it("lets the editor answer a hook's dialog, also in a headless Pi", async () => {
    const project = projectWithHooks({ asks: ASKS });
    const pi = new Pi(project, [{ gate: "paired" }, write("a"), write("b")]);
    const editor = await pair(project);
    pi.script.open("paired");
    (await eventually(() => editor.questions[0])).answer("Yes");
    (await eventually(() => editor.questions[1])).answer("No");
    await pi.exited;
    assert.deepEqual([project.has("a"), project.has("b")], [true, false]);
    assert.deepEqual(
      pi.hits.map(({ level, message, answer }) => [level, message, answer.choice, answer.by]),
      [
        ["soft-block", "Sure? It is risky.", "once", "editor"],
        ["soft-block", "Sure? It is risky.", "denied", "editor"],
      ],
    );
  });
});

describe("a level held around a handler", () => {
  afterEach(stopAllPi);

  const stored = (level, extra = {}) => ({
    hooks: { a: { hook: "a.ts", event: "tool_call", level, ...extra } },
  });
  const withHook = (body, content) => projectWith(content, { ".pi/extensions/a.ts": hook(body) });

  it("blocks with no UI and on a retry, where the warning needs a UI and speaks once", async () => {
    const body = `let said; ${onCall(`if (event.input.path === "a" && ctx.hasUI && !said) { said = true; ctx.ui.notify("Shared file."); }`)}`;
    const project = withHook(
      body,
      stored("hard-block", { says: { notify: ["Shared *"] }, needsUI: true, speaksOnce: true }),
    );
    const pi = await runPi(project, [write("a"), write("a", "again"), write("b")]);
    assert.deepEqual(
      pi.results.map(({ isError }) => isError),
      [true, true, false],
    );
  });

  it("still blocks after /new, where the hook's module remembers having spoken", async () => {
    const source = `let said;\n${hook(onCall(`if (!said) ctx.ui.notify("Shared file."); said = true;`))}`;
    const content = stored("hard-block", { says: { notify: ["Shared *"] }, speaksOnce: true });
    const pi = await startPi(projectWith(content, { ".pi/extensions/a.ts": source }));
    await pi.prompt([write("a")]);
    await pi.send({ type: "new_session" });
    assert.equal((await pi.prompt([write("a")]))[0].isError, true);
  });

  it("does not hold a call against a rule that has stopped firing", async () => {
    const body = `let tested; ${onCall(`if (event.input.path === "test") tested = true; else if (!tested) ctx.ui.notify("Test first.");`)}`;
    const pi = await runPi(withHook(body, stored("hard-block", { says: { notify: ["Test first."] } })), [
      write("a"),
      write("test"),
      write("a"),
    ]);
    assert.deepEqual(
      pi.results.map(({ isError }) => isError),
      [true, false, false],
    );
  });

  it("lowers a whole handler under a ceiling, without its false notice or its dialog", async () => {
    const blocks = onCall(`ctx.ui.notify("Blocked it."); return { block: true, reason: "Protected." };`);
    const pi = await startPi(withHook(blocks + ASKS, stored("notify")));
    assert.equal((await pi.prompt([write("a")]))[0].isError, false);
    assert.deepEqual(pi.notices, ["Protected. [a]", "Sure? It is risky. [a]"]);
    assert.deepEqual(pi.dialogs, []);
  });

  it("is not taken from a project for a personal hook", async () => {
    const project = projectWith({});
    const file = join(project.extensions("personal"), "a.ts");
    project.write(file, hook(ASKS)).withRules(stored("off", { hook: file }));
    assert.equal((await runPi(project, [write("a")])).results[0].isError, true);
  });

  it("stands in for a source edit across /new, and ends at a reload", async () => {
    const project = projectWithHooks({ a: WARNS, reloader: RELOADER });
    const pi = await startPi(project);
    const adjustments = [
      { rule: "a", event: "tool_call", says: { notify: ["Careful."] }, level: "hard-block" },
    ];
    const change = {
      hook: project.path(".pi/extensions/a.ts"),
      print: 1,
      adjustments,
      refresh: [],
      pending: [],
    };
    project.write(change.hook, `${project.read(change.hook)}// edited\n`);
    await (await pair(project)).channel.request("applyEdit", change);
    assert.deepEqual(await pi.prompt([write("a")]), [{ isError: true, text: "Careful." }]);
    await pi.send({ type: "new_session" });
    assert.equal((await pi.prompt([write("a")]))[0].isError, true);
    await pi.send({ type: "prompt", message: "/again" });
    assert.equal((await pi.prompt([write("a")]))[0].isError, false);
  });

  it("can be a handler from the edited file, which speaks to the session that is current", async () => {
    const project = projectWithHooks({ a: onCall("") });
    const pi = await startPi(project);
    project.write(
      ".pi/extensions/a.ts",
      hook(onCall(`pi.sendMessage({ customType: "a", content: "Fresh." }, { triggerTurn: false });`)),
    );
    const refresh = [{ event: "tool_call", handler: 0 }];
    await (
      await pair(project)
    ).channel.request("applyEdit", {
      hook: project.path(".pi/extensions/a.ts"),
      print: 1,
      adjustments: [],
      refresh,
      pending: [],
    });
    await pi.send({ type: "new_session" });
    await pi.prompt([write("a")]);
    assert.equal(timesSaid(pi.requests.at(-1), "Fresh."), 1);
    assert.equal(pi.hits[0].level, "append-context");
  });
});
