import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { bash, read, runPi, startPi, stopAllPi, textOf, write } from "../../support/pi.ts";
import { eventually, TestProject } from "../../support/project.ts";
import { pair } from "./client.ts";
import { hook, isAlive, PARSER, parserRule, projectWith, timesSaid } from "./fixtures.ts";

const NUDGE = "The parser changed and no test did.";
const needsTest = (level = "append-context") => ({
  when: { finishes: true, wrote: "src/parser/**" },
  unless: { wrote: "test/**" },
  level,
  message: NUDGE,
});
const withFinishRule = (rules = {}) => projectWith({ rules: { "needs-test": needsTest(), ...rules } });

describe("a rule on finishing", () => {
  afterEach(stopAllPi);

  it("costs one more request when it is ignored, and none when it is met", async () => {
    const pi = await startPi(withFinishRule());
    await pi.prompt([write(PARSER), "finished", write(PARSER), "really finished"]);
    assert.equal(pi.requests.length, 4);
    assert.equal(textOf(pi.requests[2].at(-1).content), NUDGE);
    assert.equal(timesSaid(pi.requests[3], NUDGE), 1);

    await pi.prompt([write(PARSER), write("test/a.ts"), "finished"]);
    await pi.prompt(["nothing to do"]);
    assert.equal(pi.requests.length, 8);

    await pi.prompt([bash(`echo x >> ${PARSER}`), "finished", "really finished"]);
    assert.equal(pi.requests.length, 11);
    assert.equal(pi.hits.length, 2);
  });

  it("does not let an earlier prompt's test excuse a follow-up's change", async () => {
    const pi = await startPi(withFinishRule());
    const run = pi.prompt([
      { gate: "queued" },
      write("test/a.ts"),
      "finished",
      write(PARSER),
      "finished too",
    ]);
    await pi.until(() => pi.requests.length === 1);
    await pi.send({ type: "follow_up", message: "Now the parser." });
    pi.script.open("queued");
    await run;
    assert.equal(timesSaid(pi.requests.at(-1), NUDGE), 1);
  });

  it("does not take a call that never ran for a use", async () => {
    const checks = {
      when: { finishes: true },
      unless: { used: "run_checks" },
      level: "append-context",
      message: NUDGE,
    };
    const pi = await runPi(projectWith({ rules: { checks } }), [{ tool: "run_checks", input: {} }]);
    assert.equal(timesSaid(pi.requests.at(-1), NUDGE), 1);
  });

  it("stops its command at an abort, and does not fire", async () => {
    const project = projectWith({
      rules: { checks: { when: { finishes: true }, unless: { passes: "touch started; sleep 100" } } },
    });
    const pi = await startPi(project);
    const run = pi.prompt([]);
    await eventually(() => project.has("started"));
    await Promise.all([pi.send({ type: "abort" }), run]);
    assert.deepEqual(pi.hits, []);
  });

  it("only warns at notify", async () => {
    const pi = await runPi(withFinishRule({ "needs-test": needsTest("notify") }), [write(PARSER)]);
    assert.equal(pi.requests.length, 2);
    assert.equal(timesSaid(pi.stderr, NUDGE), 1);
  });

  it("does not count a call that was blocked", async () => {
    const pi = await runPi(withFinishRule({ wall: parserRule("hard-block") }), [
      write(PARSER),
      bash(`rm ${PARSER}`),
    ]);
    assert.equal(timesSaid(pi.requests, NUDGE), 0);
  });

  it("knows which tools have run", async () => {
    const checks = {
      when: { finishes: true },
      unless: { used: "run_checks" },
      level: "hard-block",
      message: "Check.",
    };
    const pi = await startPi(projectWith({ rules: { checks } }), { stubs: ["run_checks"] });
    await pi.prompt([{ tool: "run_checks", input: {} }, "finished"]);
    assert.equal(pi.requests.length, 2);
    await pi.prompt(["finished", "really finished"]);
    assert.equal(pi.requests.length, 4);
  });

  it("remembers a write past a steering message and a compaction", async () => {
    const compacts = `pi.on("turn_end", (e) => e.turnIndex === 1
      ? { entries: [{ type: "compaction", summary: "Work so far.", firstKeptEntryId: null }], continue: true } : undefined);`;
    const pi = await startPi(withFinishRule().write(".pi/extensions/compacts.ts", hook(compacts)));
    const run = pi.prompt([{ gate: "steered" }, write(PARSER), write("other.txt"), "finished"]);
    await pi.until(() => pi.requests.length === 1);
    await pi.send({ type: "steer", message: "Also tidy up." });
    pi.script.open("steered");
    await run;
    assert.equal(timesSaid(pi.requests.at(-1), PARSER), 0);
    assert.equal(timesSaid(pi.requests.at(-1), NUDGE), 1);
  });

  it("follows the branch into a resumed and a forked session", async () => {
    const goOn = `pi.registerCommand("on", { handler: () => pi.sendMessage({ customType: "on", content: "Go on." }, { triggerTurn: true }) });`;
    const project = withFinishRule({ "needs-test": needsTest("off") }).write(
      ".pi/extensions/on.ts",
      hook(goOn),
    );
    await runPi(project, [write(PARSER)]);
    project.withRules({ rules: { "needs-test": needsTest() } });

    const pi = await startPi(project, { args: ["--continue"] });
    await pi.send({ type: "clone" });
    await pi.prompt([], "/on");
    assert.equal(timesSaid(pi.requests.at(-1), NUDGE), 1);

    const { messages } = await pi.send({ type: "get_fork_messages" });
    await pi.send({ type: "fork", entryId: messages[0].entryId });
    await pi.prompt([], "/on");
    assert.equal(timesSaid(pi.requests.at(-1), NUDGE), 0);
  });
});

describe("a rule that runs a command", () => {
  afterEach(stopAllPi);

  const COMMIT = bash("git add -A && git commit -m x");
  function gated(passes, settings = {}) {
    const rule = {
      when: { runs: "git commit", uncommitted: "src/money/**" },
      unless: { passes },
      level: "hard-block",
      message: "Test.",
    };
    const project = projectWith({ ...settings, rules: { rule } });
    execFileSync("git", ["init", "-q"], { cwd: project.root });
    return project;
  }
  const SLEEPS = "sleep 60 & echo $! > pid; wait";
  const sleeper = (project) => eventually(() => project.has("pid") && Number(project.read("pid")));

  it("runs it only when all else holds, and gives the model the end of a failure", async () => {
    const project = gated("echo run >> runs; seq 5000; test -f fixed");
    const pi = await runPi(project, [
      COMMIT,
      write("src/money/é x.ts"),
      bash("git status"),
      COMMIT,
      write("fixed"),
      COMMIT,
    ]);
    assert.deepEqual(
      pi.results.map(({ isError }) => isError),
      [false, false, false, true, false, false],
    );
    assert.match(pi.results[3].text, /^Test\.[^]*exited with 1[^]*\n5000$/);
    assert.ok(pi.results[3].text.length < 4500);
    assert.equal(project.read("runs"), "run\nrun\n");
  });

  it("refuses a commit that comes with the change, which no test can have run on", async () => {
    const change = write("src/money/a.ts");
    const steps = [
      [write("README.md"), COMMIT],
      [COMMIT, change],
      bash("echo >> src/money/a.ts; git commit -am x"),
      COMMIT,
    ];
    const pi = await runPi(gated("true"), steps);
    assert.deepEqual(
      pi.results.map(({ isError }) => isError),
      [false, false, true, false, true, false],
    );
    assert.match(pi.results[2].text, /in a later reply/);
  });

  it("stops it at the time limit, and leaves no child", async () => {
    const project = gated(`echo started; ${SLEEPS}`, { commandSeconds: 1 }).write("src/money/a.ts", "");
    assert.match((await runPi(project, [COMMIT])).results[0].text, /timed out after 1 s[^]*started/);
    const pid = await sleeper(project);
    await eventually(() => !isAlive(pid));
  });

  it("leaves no child of a command that passes", async () => {
    const project = gated("sleep 60 & echo $! > pid").write("src/money/a.ts", "");
    assert.equal((await (await startPi(project)).prompt([COMMIT]))[0].isError, false);
    const pid = await sleeper(project);
    await eventually(() => !isAlive(pid));
  });

  for (const [ending, end] of Object.entries({
    "an abort": (pi) => pi.send({ type: "abort" }),
    "a kill": (pi) => pi.child.kill("SIGKILL"),
  })) {
    it(`shows progress, and leaves no child after ${ending}`, async () => {
      const project = gated(SLEEPS).write("src/money/a.ts", "");
      const pi = await startPi(project);
      pi.script.add([COMMIT]);
      await pi.send({ type: "prompt", message: "go" });
      const pid = await sleeper(project);
      await pi.until(() =>
        pi.events.some(({ statusText }) => statusText?.startsWith("Hooklens: running sleep 60")),
      );
      await end(pi);
      await eventually(() => !isAlive(pid));
    });
  }
});

describe("automations", () => {
  afterEach(stopAllPi);

  const formatter = (script) => ({ format: { after: { writes: "**/*.ts" }, run: ["node", "-e", script] } });

  it("run a command on each file that the agent wrote, with its name as plain text", async () => {
    const project = projectWith({ automations: formatter("fs.appendFileSync(process.argv[1], '// tidy')") });
    const odd = "a $(touch pwned); b.ts";
    const pi = await runPi(project, [write(odd), bash("touch c.ts d.ts e.md gone.ts && rm gone.ts")], {
      stubs: [],
    });
    assert.deepEqual(
      [odd, "c.ts", "d.ts", "e.md"].map((file) => project.read(file)),
      ["x\n// tidy", "// tidy", "// tidy", ""],
    );
    assert.equal(project.has("pwned"), false);
    assert.deepEqual(
      pi.hits.map(({ rule }) => rule),
      ["format", "format", "format"],
    );
  });

  it("report a command that fails, and lose nothing to it", async () => {
    const project = projectWith({
      automations: formatter(
        "fs.writeFileSync(process.argv[1], ''); console.error('Bad syntax'); process.exit(2)",
      ),
    });
    const pi = await runPi(project, [write("a.ts", "work\n")]);
    assert.equal(project.read("a.ts"), "work\n");
    assert.equal(pi.results[0].isError, false);
    assert.match(pi.results[0].text, /Successfully wrote[^]*exited with 2[^]*Bad syntax/);
    assert.match(pi.stderr, /exited with 2/);
  });

  it("keep a save made while a failing command ran, and a copy of whatever they put back over", async () => {
    const script = `const [, file] = process.argv; file.endsWith("a.ts") ? fs.appendFileSync(file, "saved\\n") : fs.writeFileSync(file, "junk"); process.exit(1)`;
    const project = projectWith({ automations: formatter(script) });
    const pi = await runPi(project, [write("a.ts", "work\n"), write("b.ts", "work\n")], {
      env: { TMPDIR: project.base },
    });
    assert.deepEqual([project.read("a.ts"), project.read("b.ts")], ["work\nsaved\n", "work\n"]);
    assert.equal(project.read(/is in (.*)\.$/.exec(pi.hits[1].message)[1]), "junk");
  });

  it("still redact when the rest of the file is broken", async () => {
    const pi = await startPi(
      projectWith(`{ "rules": { "a": {} "automations": { "scrub": { "redact": "sk-\\\\w+" } } }`),
    );
    await pi.prompt([], "Use sk-123.");
    assert.equal(timesSaid(pi.requests, "Use [redacted]."), 1);
  });

  it("tell the model a convention where a hook replaces the whole prompt", async () => {
    const replaces = hook(`pi.on("before_agent_start", () => ({ systemPrompt: "Be brief." }));`);
    const project = projectWith(
      { automations: { cents: { tell: "Use cents." } } },
      { ".pi/extensions/a.ts": replaces },
    );
    assert.equal(timesSaid((await runPi(project, [])).requests, "Use cents."), 1);
  });

  it("keep the head and tail of a long result, with its images and its error flag", async () => {
    const png =
      "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    const noisy = `pi.on("tool_result", (e) => e.toolName === "write" ? { isError: true, content: [
      { type: "text", text: "head" + "😀".repeat(500) }, { type: "image", data: "${png}", mimeType: "image/png" }, { type: "text", text: "tail" }] } : undefined);`;
    const project = projectWith(
      { automations: { trim: { truncate: 22 } } },
      { ".pi/extensions/noisy.ts": hook(noisy) },
    );
    const pi = await runPi(project, [write("a", "short"), read("a")]);
    assert.deepEqual(pi.results, [
      { isError: true, text: "head😀😀😀\n[… 988 of 1009 characters left out …]\n😀😀😀\ntail" },
      { isError: false, text: "short" },
    ]);
    assert.equal(timesSaid(pi.requests.at(-1), '"image/png"'), 1);
  });

  it("keep a secret in the input from hooks, the model, the session file and the editor", async () => {
    const secret = `sk-${"a1".repeat(15)}`;
    const project = projectWith({ automations: { scrub: { redact: "sk-[A-Za-z0-9]{20,}" } } });
    project.write(
      join(project.base, "echo.ts"),
      hook(`pi.on("input", (e, ctx) => ctx.ui.notify(e.text, "warning"));`),
    );
    const pi = await startPi(project, { args: ["-e", join(project.base, "echo.ts")] });
    const editor = await pair(project);
    const run = pi.prompt([{ gate: "steered" }, "ok"], `Use ${secret} and ${secret}.`);
    await pi.until(() => pi.requests.length === 1);
    await pi.send({ type: "steer", message: `Or ${secret}.` });
    pi.script.open("steered");
    await run;
    await editor.settled();
    assert.equal(timesSaid([pi.requests, pi.entries, pi.stdout, editor.records, editor.hits], secret), 0);
    assert.equal(timesSaid(pi.requests[0], "Use [redacted] and [redacted]."), 1);
    assert.equal(pi.hits[0].message, "Removed 2 matches from the input.");
  });

  it("hold back input that a pattern cannot finish checking", async () => {
    const pi = await startPi(projectWith({ automations: { scrub: { redact: "(a+)+$" } } }));
    await pi.send({ type: "prompt", message: `${"a".repeat(60)}!` });
    assert.match(await pi.until(() => pi.notices[0]), /not sent/);
    assert.deepEqual(pi.requests, []);
  });

  it("tell the model a convention only while its tool is active", async () => {
    const toggles = `pi.on("tool_result", (e) => pi.setActiveTools(e.input.path === "on" ? ["write", "run_checks"] : ["write"]));`;
    const automations = {
      "use-checks": { tell: "Call run_checks.", whileActive: "run_checks" },
      Rules: { tell: "Use cents." },
      no: { tell: "Unsaid.", enabled: false },
    };
    const pi = await startPi(projectWith({ automations }, { ".pi/extensions/toggles.ts": hook(toggles) }), {
      stubs: ["run_checks"],
    });
    await pi.prompt([write("off"), "ok"]);
    await pi.prompt([write("on"), "ok"]);
    await pi.prompt(["ok"]);
    const sections = pi.requests.map((messages) =>
      Object.assign({}, ...messages.map((message) => message.sections)),
    );
    assert.deepEqual(
      sections.map((each) => Boolean(each["use-checks"])),
      [true, false, false, true, true],
    );
    assert.deepEqual(
      sections.map((each) => [timesSaid(each, "Use cents."), timesSaid(each, "Unsaid.")].join()),
      Array(5).fill("1,0"),
    );
    assert.deepEqual(
      pi.hits.map(({ rule }) => rule),
      ["use-checks", "Rules", "use-checks"],
    );
  });

  it("add nothing to a request while no rule speaks", async () => {
    const requestOf = async (project) =>
      JSON.stringify((await runPi(project, [])).requests)
        .replaceAll(project.base, "")
        .replace(/"timestamp":\d+/g, "");
    assert.equal(await requestOf(withFinishRule()), await requestOf(new TestProject()));
  });
});
