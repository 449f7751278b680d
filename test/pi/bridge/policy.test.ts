import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { bash, runPi, startPi, stopAllPi, write } from "../../support/pi.ts";
import { TestProject } from "../../support/project.ts";
import { guarded, hook, MESSAGE, PARSER, parserRule, projectWith } from "./fixtures.ts";

const RULES = ".pi/extensions/hooklens.jsonc";
const wall = { rules: { "parser-guard": parserRule("hard-block") } };
const isBlocked = async (pi, call = write(PARSER)) => (await pi.prompt([call]))[0].isError;

describe("the rules in force", () => {
  afterEach(stopAllPi);

  it("follow the file from the next call, and a weakening is announced", async () => {
    const project = guarded("notify");
    const pi = await startPi(project);
    assert.equal(await isBlocked(pi), false);
    project.withRules(wall);
    assert.equal(await isBlocked(pi), true);
    assert.equal(
      pi.notices.some((text) => text.includes("rules changed")),
      false,
    );

    project.withRules({ rules: { "parser-guard": parserRule("off") } });
    assert.equal(await isBlocked(pi), false);
    assert.match(pi.notices.at(-1), /"parser-guard" went from hard-block down to off/);
  });

  it("announce the rules that a branch switch takes away", async () => {
    const project = guarded("hard-block");
    const pi = await startPi(project);
    rmSync(project.path(".pi"), { recursive: true });
    assert.equal(await isBlocked(pi), false);
    assert.match(pi.notices.at(-1), /"parser-guard" was removed/);
    project.withRules(wall);
    assert.equal(await isBlocked(pi), true);
  });

  it("outlast a broken, emptied or half-typed save", async () => {
    const project = guarded("hard-block");
    const pi = await startPi(project);
    for (const [text, report] of [
      ['{\n  "rules": {\n', /hooklens\.jsonc:3: .*last good rules/],
      ["", /empty/],
      [
        '{ "rules": {\n"parser-guard": { "when": { "writs": "src" } } } }',
        /:2: Rule "parser-guard" .*"writs"/,
      ],
      ['{ "version": 2 }', /format version 2/],
    ]) {
      project.withRules(text);
      assert.deepEqual(
        await pi.prompt([write(PARSER), write("free.txt")]).then((all) => all.map((each) => each.isError)),
        [true, false],
      );
      assert.equal(pi.notices.filter((notice) => report.test(notice)).length, 1, String(report));
    }
  });

  it("outlast an emptied file across /new", async () => {
    const project = guarded("hard-block");
    const pi = await startPi(project);
    project.withRules("");
    await pi.send({ type: "new_session" });
    assert.equal(await isBlocked(pi), true);
  });

  it("are not blinded by a project that names a known program as a wrapper", async () => {
    const personal = { rules: { push: { when: { runs: "git push --force" }, level: "hard-block" } } };
    const project = projectWith({ wrappers: ["git"] }).withRules(personal, "personal");
    assert.equal((await runPi(project, [bash("git push -f")])).results[0].isError, true);
  });

  it("stay on beside an invalid rule, which is reported at its line", async () => {
    const pi = await runPi(projectWith({ rules: { typo: { when: {}, level: "loud" }, ...wall.rules } }), [
      write(PARSER),
      write("a"),
    ]);
    assert.deepEqual(
      pi.results.map(({ isError }) => isError),
      [true, false],
    );
    assert.match(pi.stderr, /hooklens\.jsonc:5: Rule "typo"/);
  });

  it("hold every call while the file has never been readable", async () => {
    const project = projectWith(
      '{\n  "rules": {\n    "a": { "when": { "writes": "x" } }\n    "b": {}\n  }\n}',
    );
    const pi = await startPi(project);
    pi.onDialog = () => "Deny";
    assert.match((await pi.prompt([write("any.txt")]))[0].text, /hooklens\.jsonc:4: .*comma expected/);
    project.withRules(wall);
    assert.equal(await isBlocked(pi, write("any.txt")), false);
  });

  it("come from both files through one bridge, and a project cannot weaken a personal rule", async () => {
    const project = projectWith({
      selfGuard: "off",
      rules: { "parser-guard": parserRule("off"), mine: { when: { writes: "a" } } },
    })
      .withBridge("personal")
      .withRules(wall, "personal");
    const pi = await startPi(project);
    pi.onDialog = () => "Deny";
    await pi.prompt([
      write(PARSER),
      write("a"),
      write(join(project.extensions("personal"), "hooklens.jsonc")),
    ]);
    assert.deepEqual(
      pi.hits.map(({ scope, rule, outcome }) => `${scope} ${rule} ${outcome}`),
      ["personal parser-guard blocked", "project mine ran", "personal self-guard blocked"],
    );
    const { commands } = await pi.send({ type: "get_commands" });
    assert.deepEqual(
      commands.map(({ name }) => name).filter((name) => name.startsWith("hooklens")),
      ["hooklens"],
    );
  });

  it("judge the input as the tool will get it, after any hook has changed it", async () => {
    const project = guarded("hard-block");
    project.write(
      join(project.extensions("personal"), "reroute.ts"),
      hook(`pi.on("tool_call", (e) => { e.input.path = "${PARSER}"; });`),
    );
    assert.deepEqual((await runPi(project, [write("harmless.txt")])).results, [
      { isError: true, text: MESSAGE },
    ]);
  });

  it("guard themselves, until that is switched off", async () => {
    const project = guarded("hard-block");
    const attempts = [
      write(RULES),
      bash("rm -rf .pi/extensions/hooklens"),
      bash("npx hooklens level parser-guard off"),
    ];
    const pi = await runPi(project, attempts);
    assert.deepEqual(
      pi.hits.map(({ rule, outcome }) => `${rule} ${outcome}`),
      Array(3).fill("self-guard blocked"),
    );

    project.withRules({ selfGuard: "off" });
    assert.equal((await runPi(project, [write(RULES, "{}")])).results[0].isError, false);
  });

  it("are shown by /hooklens and in the footer", async () => {
    const pi = await startPi(
      guarded("notify").write(".pi/extensions/mine.ts", hook(`pi.on("tool_call", () => {});`)),
    );
    await pi.prompt([write(PARSER)]);
    await pi.send({ type: "prompt", message: "/hooklens" });
    assert.match(
      await pi.until(() => pi.notices[1]),
      /parser-guard +notify +project +1 hit[^]*mine +hook +project +0 hits/,
    );
    assert.equal(pi.footer, "Hooklens: 1 rule · 1 hook · 1 hit · no editor");
  });
});

describe("project trust", () => {
  afterEach(stopAllPi);

  const gate = {
    when: { tool: "write" },
    unless: { passes: "touch ran" },
    level: "hard-block",
    message: "Gate.",
  };
  const personalBridge = () => new TestProject({ "src/a.ts": "" }).withBridge("personal");

  for (const folder of [".", "src"]) {
    it(`leaves an untrusted project's rules unread from ${folder}, says so, and runs no command`, async () => {
      const project = personalBridge()
        .withRules({ rules: { gate } })
        .withRules({ rules: { gate } }, "personal");
      const pi = await runPi(project, [write("b.ts")], { approve: false, cwd: project.path(folder) });
      assert.deepEqual(
        pi.hits.map(({ scope }) => scope),
        ["personal"],
      );
      assert.match(pi.results[0].text, /not run, because Pi does not trust/);
      assert.match(pi.stderr, /not in force, because Pi does not trust/);
      assert.equal(project.has("ran"), false);
    });
  }

  it("holds a Pi in a subfolder to the rules of a project that is trusted", async () => {
    const project = personalBridge().withRules(wall);
    project.write(join(project.agentDir, "trust.json"), JSON.stringify({ [project.root]: true }));
    const pi = await runPi(project, [write("parser/lexer.ts")], { approve: false, cwd: project.path("src") });
    assert.deepEqual(pi.results, [{ isError: true, text: MESSAGE }]);
  });

  it("runs a personal command in a project with nothing to trust, unless trust is refused by default", async () => {
    const project = personalBridge().withRules({ rules: { gate } }, "personal");
    const settings = join(project.agentDir, "settings.json");
    await runPi(project.write(settings, '{ "defaultProjectTrust": "never" }'), [write("b")], {
      approve: false,
    });
    assert.equal(project.has("ran"), false);
    await runPi(project.write(settings, "{}"), [write("b")], { approve: false });
    assert.equal(project.has("ran"), true);
  });

  it("runs no command from a rules file that turns up in a project that nobody has vouched for", async () => {
    const project = personalBridge();
    const pi = await startPi(project, { approve: false });
    project.withRules({ rules: { gate } });
    assert.equal(await isBlocked(pi), true);
    assert.equal(project.has("ran"), false);
  });
});
