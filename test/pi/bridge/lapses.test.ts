import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { hooklens } from "../../support/cli.ts";
import { runPi, startPi, stopAllPi, write } from "../../support/pi.ts";
import { TestProject } from "../../support/project.ts";
import { GUARD, HOOK } from "../../unit/project/samples.ts";
import { guarded, hook, PARSER, parserRule, projectWith, RELOADER } from "./fixtures.ts";

const isBlocked = async (pi) => (await pi.prompt([write(PARSER)]))[0].isError;
const stateOf = async (project) => (await hooklens(project, "list --json")).json[0].state;

describe("the hook that Pi is running", () => {
  afterEach(stopAllPi);

  const reloading = (name, text, type = "module") =>
    new TestProject({
      "package.json": JSON.stringify({ type }),
      [`.pi/extensions/${name}`]: text,
      ".pi/extensions/r.ts": hook(RELOADER),
    }).withBridge();
  const importsPi = `import { Type } from "@earendil-works/pi-ai";\nexport const used = Type;\n${GUARD}`;

  for (const [kind, name, text, type, isKept] of [
    ["an ES module", "parser-guard.js", GUARD, "module", true],
    ["CommonJS", "parser-guard.js", GUARD.replace("export default", "module.exports ="), "commonjs", true],
    ["a module that imports from Pi", "parser-guard.js", importsPi, "module", false],
    ["a module that is not marked as one", "parser-guard.js", GUARD, "commonjs", false],
  ] as const) {
    it(`stays raised across /reload, and its true state is told, as ${kind}`, async () => {
      const project = reloading(name, text, type);
      const pi = await startPi(project);
      await hooklens(project, "level parser-guard hard-block");
      await pi.send({ type: "prompt", message: "/again" });
      assert.deepEqual([await isBlocked(pi), await stateOf(project)], [true, "live in 1 session"]);

      const file = `.pi/extensions/${name}`;
      project.write(file, project.read(file).replace("src/parser/", "src/money/"));
      await pi.send({ type: "prompt", message: "/again" });
      assert.equal(/restart Pi/.test(pi.notices.at(-1)), isKept);
      assert.equal(/restarted/.test(await stateOf(project)), isKept);
      assert.equal(await isBlocked(pi), isKept);
    });
  }

  it("is not taken for the one on disk by a bridge that arrives with /new", async () => {
    const project = new TestProject({ [HOOK]: GUARD });
    const pi = await startPi(project);
    await hooklens(project.withBridge(), "level parser-guard hard-block");
    await pi.send({ type: "new_session" });
    assert.match(pi.notices[0], /older "parser-guard" than the one on disk\. Run \/reload/);
    assert.equal(await stateOf(project), "pending a reload");
  });

  it("goes back to its level when git takes the edit back", async () => {
    const wall = GUARD.replace(/ctx\.ui.*/, 'return { block: true, reason: "No." };');
    const project = new TestProject({ [HOOK]: wall }).withBridge();
    const pi = await startPi(project);
    await hooklens(project, "level parser-guard off");
    assert.equal(await isBlocked(pi), false);
    project.write(HOOK, wall);
    assert.equal(await isBlocked(pi), true);
  });
});

describe("a rule that does not hold is announced", () => {
  afterEach(stopAllPi);
  const warnings = async (project, options?) => (await runPi(project, [], options)).stderr;

  it("where a stored raise has lost its hook or its words", async () => {
    const says = { notify: ["A parser change needs * test."] };
    const hooks = { g: { hook: "parser-guard.ts", event: "tool_call", says, level: "hard-block" } };
    const project = projectWith({ hooks }, { [HOOK]: GUARD });
    assert.equal(await warnings(project), "");
    project.write(HOOK, GUARD.replace("needs", "wants"));
    assert.match(await warnings(project), /"g" is no longer held at hard-block, because its message/);
    rmSync(project.path(HOOK));
    assert.match(await warnings(project), /parser-guard\.ts is gone/);
  });

  it("where a package of a monorepo has extensions of its own", async () => {
    const project = guarded("hard-block").withBridge("personal").write("app/.pi/extensions/a.ts", hook(""));
    execSync("git init -q", { cwd: project.root });
    assert.match(await warnings(project, { cwd: project.path("app") }), /hooklens\.jsonc are not in force/);
  });

  it("where Pi starts in a subfolder, only if the project has hooks", async () => {
    const project = guarded("hard-block").withBridge("personal").write("src/a", "");
    assert.equal(await warnings(project, { cwd: project.path("src") }), "");
    assert.match(await warnings(project.write(HOOK, GUARD), { cwd: project.path("src") }), /in a subfolder/);
  });

  it("where .pi is a link to nothing", async () => {
    const project = new TestProject().withBridge("personal");
    symlinkSync("../shared", project.path(".pi"));
    assert.match(await warnings(project), /\.pi is a link to nothing/);
  });

  it("where the bridge has gone by the next session", async () => {
    const project = guarded("hard-block");
    const pi = await startPi(project);
    rmSync(project.path(".pi"), { recursive: true });
    await pi.send({ type: "new_session" });
    assert.match(await pi.until(() => pi.notices[0]), /has been removed, and no longer holds any rules/);
  });

  it("where a subagent would be a Pi without the project's trust, or without its bridge", async () => {
    const project = guarded("hard-block");
    const delegate = async (input) =>
      (await runPi(project, [{ tool: "subagent", input }], { stubs: ["subagent"] })).stderr;
    assert.match(await delegate({}), /for this session only.*\/trust/);
    project.write(join(project.agentDir, "trust.json"), JSON.stringify({ [project.root]: true }));
    assert.equal(await delegate({ cwd: "." }), "");
    assert.match(await delegate({ tasks: [{ cwd: "src" }] }), /in a subfolder.*init --global/);
  });
});

describe("where the rules are", () => {
  afterEach(stopAllPi);

  it("is not a home folder kept in git, however HOME spells it", async () => {
    const project = new TestProject({ "../home/.git/HEAD": "", "../home/app/a": "" }).withBridge("personal");
    project.withRules({ rules: { rule: parserRule("hard-block") } }, "personal");
    symlinkSync("home", join(project.base, "link"));
    const options = { cwd: join(project.home, "app"), env: { HOME: join(project.base, "link") } };
    assert.equal((await runPi(project, [write(PARSER)], options)).results[0].isError, true);
  });

  it("may be one file for both scopes, whose rules then fire once", async () => {
    const project = guarded("notify");
    const { stderr } = await runPi(project, [write(PARSER)], {
      env: { PI_CODING_AGENT_DIR: project.path(".pi") },
    });
    assert.equal(stderr.match(/parser-guard/g).length, 1);
  });
});
