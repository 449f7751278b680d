import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { afterEach, describe, it } from "mocha";
import { bash, Pi, runPi, startPi, stopAllPi, textOf, write } from "../../support/pi.ts";
import { eventually } from "../../support/project.ts";
import { pair } from "./client.ts";
import { guarded, MESSAGE, PARSER, parserRule, projectWith, timesSaid } from "./fixtures.ts";

describe("the ladder", () => {
  afterEach(stopAllPi);

  for (const mode of ["print", "json", "rpc"]) {
    it(`does what each rung says in ${mode} mode`, async () => {
      const levels = ["off", "notify", "append-context", "soft-block", "hard-block"];
      const rules = levels.map((level) => [
        level,
        { when: { writes: level }, level, message: `Said by ${level}.` },
      ]);
      const project = projectWith({ rules: Object.fromEntries(rules) });
      const steps = levels.map((level) => write(level));
      const pi = mode === "rpc" ? await startPi(project) : await runPi(project, steps, { mode });
      if (mode === "rpc") {
        pi.onDialog = () => "Deny";
        await pi.prompt(steps);
      }

      const toHuman = [pi.stderr, pi.notices, pi.dialogs.map(({ title }) => title)];
      const seen = levels.map((level) => ({
        ran: project.has(level),
        human: timesSaid(toHuman, `Said by ${level}.`),
        model: timesSaid(pi.requests.at(-1), `Said by ${level}.`),
        hit: pi.hits.find((hit) => hit.rule === level)?.outcome,
      }));
      assert.deepEqual(seen, [
        { ran: true, human: 0, model: 0, hit: undefined },
        { ran: true, human: 1, model: 0, hit: "ran" },
        { ran: true, human: 1, model: 1, hit: "ran" },
        { ran: false, human: 1, model: 1, hit: "blocked" },
        { ran: false, human: 1, model: 1, hit: "blocked" },
      ]);
    });
  }

  it("appends context once, at the end of the very next request", async () => {
    const pi = await runPi(guarded("append-context"), [[write(PARSER), write("src/parser/b.ts")]]);
    assert.equal(pi.requests.length, 2);
    assert.equal(textOf(pi.requests[1].at(-1).content), MESSAGE);
    assert.equal(timesSaid(pi.requests[1], MESSAGE), 1);
    assert.equal(pi.hits.length, 2);
  });

  it("records a hit for every rule that matches, and lets the strictest decide", async () => {
    const rules = {
      a: parserRule("notify"),
      b: parserRule("hard-block", { message: "No." }),
      c: parserRule("soft-block"),
    };
    const pi = await startPi(projectWith({ rules }));
    assert.deepEqual(await pi.prompt([write(PARSER)]), [{ isError: true, text: "No." }]);
    assert.deepEqual(
      pi.hits.map(({ rule, outcome }) => `${rule} ${outcome}`),
      ["a blocked", "b blocked", "c blocked"],
    );
    assert.deepEqual(pi.dialogs, []);
  });

  it("ends the run on a hard block with abort", async () => {
    const project = guarded("hard-block", { abort: true });
    const pi = await startPi(project);
    await pi.prompt([write(PARSER), write("after.txt")]);
    assert.equal(project.has(PARSER) || project.has("after.txt"), false);
    assert.equal(pi.hits[0].outcome, "blocked");
  });

  it("applies only includeUser rules to the user's own command", async () => {
    const rule = (file, includeUser) => ({
      when: { writes: file },
      level: "hard-block",
      message: "Not that.",
      includeUser,
    });
    const project = projectWith({ rules: { all: rule("a", true), agent: rule("b", false) } });
    const pi = await startPi(project);
    assert.equal((await pi.send({ type: "bash", command: "touch a" })).output, "Not that.");
    await pi.send({ type: "bash", command: "touch b" });
    assert.deepEqual([project.has("a"), project.has("b")], [false, true]);
  });

  it("keeps escape sequences in a command off the terminal", async () => {
    const pi = await startPi(guarded("soft-block"));
    pi.onDialog = () => "Deny";
    await pi.prompt([bash(`echo \u001b[2J > ${PARSER}`)]);
    assert.match(pi.dialogs[0].title, /echo \[2J > src/);
  });
});

describe("a soft block", () => {
  afterEach(stopAllPi);

  it("asks again after 'once', not after 'this session', and records who answered", async () => {
    const pi = await startPi(guarded("soft-block"));
    const answers = ["Allow once", "Deny", "Allow for this session"];
    pi.onDialog = () => answers.shift();
    const results = await pi.prompt([write(PARSER), write(PARSER), write(PARSER), write("src/parser/b.ts")]);
    assert.deepEqual(
      results.map(({ isError }) => isError),
      [false, true, false, false],
    );
    assert.match(results[1].text, /comes with a test[^]*denied/);
    assert.equal(pi.dialogs.length, 3);
    const by = { by: "terminal", user: userInfo().username };
    assert.deepEqual(
      pi.hits.map(({ answer }) => answer),
      ["once", "denied", "session", "session"].map((choice) => ({ choice, ...by })),
    );
  });

  it("takes anything but a named Allow for a no", async () => {
    const pi = await startPi(guarded("soft-block"));
    pi.onDialog = () => "yes";
    assert.equal((await pi.prompt([write(PARSER)]))[0].isError, true);
  });

  it("blocks when time runs out, and says so", async () => {
    const pi = await startPi(guarded("soft-block", {}, { askSeconds: 0.2 }));
    assert.match((await pi.prompt([write(PARSER)]))[0].text, /time ran out/);
  });

  it("ends with an abort", async () => {
    const project = guarded("soft-block");
    const pi = await startPi(project);
    const run = pi.prompt([write(PARSER)]);
    await pi.until(() => pi.dialogs[0]);
    await pi.send({ type: "abort" });
    await run;
    assert.equal(project.has(PARSER), false);
    assert.deepEqual(pi.hits[0].answer, { choice: "aborted" });
  });

  it("asks in the terminal and the editor at once, and the first answer closes the other", async () => {
    const project = guarded("soft-block");
    const pi = await startPi(project);
    const editor = await pair(project);
    const run = pi.prompt([write(PARSER), write(PARSER)]);

    (await eventually(() => pi.dialogs[0] && editor.questions[0])).answer("Allow once");
    const second = await eventually(() => pi.dialogs[1] && editor.questions[1]);
    pi.answer(pi.dialogs[1], "Deny");
    await eventually(() => second.signal.aborted);

    assert.deepEqual(
      (await run).map(({ isError }) => isError),
      [false, true],
    );
    assert.deepEqual(
      pi.hits.map(({ answer }) => answer.by),
      ["editor", "terminal"],
    );
    assert.equal(editor.hits[0].outcome, "waiting");
  });

  it("can be answered from the editor in a headless Pi, and blocks at once when the editor goes", async () => {
    const project = guarded("soft-block");
    const pi = new Pi(project, [{ gate: "paired" }, write(PARSER), write(PARSER)]);
    const editor = await pair(project);
    pi.script.open("paired");
    (await eventually(() => editor.questions[0])).answer("Allow once");
    await eventually(() => editor.questions[1]);
    editor.channel.close();
    assert.equal(await pi.exited, 0);
    assert.equal(pi.results[0].isError, false);
    assert.match(pi.results[1].text, /nobody could be asked/);
  });

  it("does not wait for a client that only watches", async () => {
    const project = guarded("soft-block");
    const pi = new Pi(project, [{ gate: "paired" }, write(PARSER)]);
    const watcher = await pair(project, "watcher");
    pi.script.open("paired");
    await pi.exited;
    assert.match(pi.results[0].text, /nobody could be asked/);
    assert.deepEqual(watcher.questions, []);
  });

  it("lets the agent override by repeating the call once it has read the refusal", async () => {
    const call = write(PARSER);
    const pi = await runPi(guarded("soft-block", { override: "agent" }), [
      [call, call],
      write(PARSER, "other"),
      call,
      call,
    ]);
    assert.deepEqual(
      pi.results.map(({ isError }) => isError),
      [true, true, true, false, true],
    );
    assert.match(pi.results[0].text, /repeat exactly the same call/);
    assert.deepEqual(pi.hits[3].answer, { choice: "once", by: "agent" });
  });

  it("queues the prompts of parallel nested calls, and drops those that an answer settles", async () => {
    const project = guarded("soft-block").write(
      ".pi/extensions/batch.ts",
      `export default (pi) => pi.registerTool({
        name: "batch", label: "", description: "", parameters: { type: "object" },
        async execute(_id, _input, _signal, _update, ctx) {
          await Promise.all(["a", "b", "c"].map((name) => ctx.executeTool("write", { path: "src/parser/" + name, content: "" })));
          return { content: [], details: {} };
        },
      });`,
    );
    const pi = await startPi(project);
    const editor = await pair(project, "watcher");
    const run = pi.prompt([{ tool: "batch", input: {} }]);
    await eventually(() => editor.hits.length === 3 && pi.dialogs[0]);
    assert.equal(pi.dialogs.length, 1);
    pi.onDialog = () => "Allow for this session";
    pi.answer(pi.dialogs[0], "Deny");
    await run;
    assert.equal(pi.dialogs.length, 2);
    assert.deepEqual(
      ["a", "b", "c"].map((name) => project.has(`src/parser/${name}`)),
      [false, true, true],
    );
  });
});
