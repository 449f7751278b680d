import assert from "node:assert/strict";
import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, it } from "mocha";
import { VERSION } from "../../../pi-bridge/version.ts";
import { hooklens } from "../../support/cli.ts";
import { TestProject } from "../../support/project.ts";
import { hookWith } from "../hooks/workbench.ts";
import { BRIDGE, fixture, GUARD, HOOK, RULES, wall } from "../project/samples.ts";

const withWall = () => new TestProject({ "src/app.ts": "" }).withBridge().withRules({ rules: { wall } });

describe("the command line", () => {
  it("gives its version and usage, and exits 2 on a mistake", async () => {
    const project = withWall();
    assert.equal((await hooklens(project, "--version")).stdout, `${VERSION}\n`);
    assert.match((await hooklens(project, "level --help")).stdout, /level <rule> <level>/);
    for (const [args, message] of [
      ["lsit", /no command lsit/],
      ["list --jsno", /no option --jsno/],
      ["level wall", /Usage: hooklens level <rule> <level>/],
      ["level wall loud", /The levels are off, notify/],
      ["level wal off", /The rules are wall, self-guard/],
      ["new nothing", /The presets are generated-folder/],
      ["check bash ls", /must be JSON/],
      ["check bash []", /must be a JSON object/],
    ] as const) {
      const { code, stdout, stderr } = await hooklens(project, args);
      assert.deepEqual([code, stdout], [2, ""], args);
      assert.match(stderr, message);
    }
  });

  it("takes a hook's file for its rule, and names the fault of a hook whose rules it cannot read", async () => {
    const project = new TestProject({ [HOOK]: GUARD, ".pi/extensions/guards.ts": "export default (" });
    assert.equal((await hooklens(project, `level ${HOOK} off --json`)).json.name, "parser-guard");
    assert.match((await hooklens(project, "level guards/no-edits off")).stderr, /guards.ts:1: Syntax error/);
  });

  it("takes a hook's name for the rows of its one table", async () => {
    const project = new TestProject({ ".pi/extensions/table.ts": fixture("09-table-shared-return.ts") });
    assert.notDeepEqual((await hooklens(project, "level table off --json")).json.alsoMoves, []);
  });

  it("points out a tool that Pi does not have", async () => {
    assert.match((await hooklens(withWall(), "check Write {}")).stdout, /Write is none of Pi's own tools/);
  });

  it("lists the same from what it kept, and sees each change to a hook or to what it imports", async () => {
    const source = GUARD.replace(/"A parser.*?"/, "TEXT");
    const project = new TestProject({ [HOOK]: `import { TEXT } from "../text.ts";\n${source}` });
    const settledList = () => setTimeout(60).then(async () => (await hooklens(project, "list --json")).json);
    await settledList();
    for (const text of ["One.", "Two."]) {
      project.write(".pi/text.ts", `export const TEXT = "${text}";`);
      const rules = await settledList();
      assert.equal(rules[0].message, text);
      assert.deepEqual(await settledList(), rules);
    }
  });

  it("installs and removes the bridge in either scope, and leaves the rules alone", async () => {
    const project = new TestProject({ [HOOK]: GUARD }).withRules("not even JSON");
    assert.equal((await hooklens(project, "init")).code, 0);
    assert.equal((await hooklens(project, "init --global")).code, 0);
    assert.deepEqual((await hooklens(project, "init --json")).json.files, []);
    assert.ok(project.has(BRIDGE) && project.has(join(project.extensions("personal"), "hooklens/index.ts")));
    await hooklens(project, "remove");
    await hooklens(project, "remove --global");
    assert.deepEqual(readdirSync(project.extensions()), ["hooklens.jsonc", "parser-guard.ts"]);
    assert.deepEqual(readdirSync(project.extensions("personal")), []);
    assert.equal(project.read(RULES), "not even JSON");
  });

  it("lists rules of every kind from a subfolder", async () => {
    const project = withWall()
      .write(HOOK, GUARD)
      .withRules({ automations: { trim: { truncate: 9 } } }, "personal");
    const { json } = await hooklens(project, "list --json", "src");
    assert.deepEqual(
      json.map(({ name, level, scope, kind }) => `${name} ${level} ${scope} ${kind}`),
      [
        "wall hard-block project declared",
        "parser-guard notify project hook",
        "trim notify personal automation",
        "self-guard soft-block personal built-in",
      ],
    );
    assert.deepEqual([json[1].file, json[1].message], [project.path(HOOK), "A parser change needs a test."]);
  });

  it("says what the list lacks", async () => {
    const project = new TestProject().withRules({ rules: { wall, bad: { when: { wirtes: "x" } } } });
    const partial = await hooklens(project, "list --json");
    assert.deepEqual([partial.code, partial.json[0].name], [0, "wall"]);
    assert.match(partial.stderr, /hooklens\.jsonc:\d+: Rule "bad"/);
    const unreadable = await hooklens(project.withRules('{ "version": 2 }'), "list");
    assert.equal(unreadable.code, 2);
    assert.match(unreadable.stderr, /format version 2/);
  });

  it("says that it edited the source, and going back restores the bytes", async () => {
    const source = `\uFEFF${GUARD.replaceAll("\n", "\r\n")}`;
    const project = new TestProject({ [HOOK]: source });
    assert.match(
      (await hooklens(project, ["level", "parser-guard", "Hard Block"])).stdout,
      /edited the source in \.pi/,
    );
    assert.match(project.read(HOOK), /block: true/);
    await hooklens(project, "level parser-guard notify");
    assert.equal(project.read(HOOK), source);
    assert.deepEqual(readdirSync(project.extensions()), ["parser-guard.ts"]);
  });

  it("names the rules that move along, and goes on where nobody can be asked", async () => {
    const project = new TestProject({ ".pi/extensions/table.ts": fixture("09-table-shared-return.ts") });
    const [first, second] = (await hooklens(project, "list --json")).json;
    const { code, stderr } = await hooklens(project, `level ${first.name} notify`);
    assert.equal(code, 0);
    assert.ok(stderr.startsWith("This also moves") && stderr.includes(second.name), stderr);
  });

  it("needs a scope for a name that both have", async () => {
    const project = withWall().withRules({ rules: { wall } }, "personal");
    assert.match((await hooklens(project, "level wall off")).stderr, /--scope project or --scope personal/);
    await hooklens(project, "level wall off --scope personal");
    const { json } = await hooklens(project, "list --json");
    assert.deepEqual(
      json.slice(0, 2).map(({ level }) => level),
      ["hard-block", "off"],
    );
  });

  it("leaves a read-only or broken file, and names the cause", async () => {
    const project = withWall().write(HOOK, `${GUARD}}`);
    chmodSync(project.path(RULES), 0o444);
    assert.match((await hooklens(project, "level wall off")).stderr, /hooklens\.jsonc is read-only/);
    assert.match((await hooklens(project, "level parser-guard off")).stderr, /parser-guard\.ts:\d+: /);
    assert.equal(project.read(HOOK), `${GUARD}}`);
  });

  it("moves several rules of one hook at once", async () => {
    const words = ["one", "two", "three", "four", "five", "six"];
    const rules = words.map((word) => `if (event.input.${word}) ctx.ui.notify("${word}", "warning");`);
    const project = new TestProject({ [HOOK]: hookWith(rules.join("\n")) });
    await Promise.all(words.map((word) => hooklens(project, `level parser-guard/${word} hard-block`)));
    assert.equal(project.read(HOOK).match(/block: true/g).length, words.length);
  });

  it("finds a name whose accent the file system spells another way", async () => {
    const project = new TestProject({ [".pi/extensions/façade.ts".normalize("NFD")]: GUARD });
    assert.equal((await hooklens(project, "level façade off")).code, 0);
  });

  it("loses no change when many commands write one file at once", async () => {
    const names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    const project = new TestProject().withRules({
      rules: Object.fromEntries(names.map((name) => [name, wall])),
    });
    const runs = await Promise.all(names.map((name) => hooklens(project, `level ${name} notify`)));
    assert.deepEqual(
      runs.map(({ code, stderr }) => stderr || code),
      names.map(() => 0),
    );
    assert.equal(project.read(RULES).match(/"notify"/g).length, names.length);
    assert.deepEqual(readdirSync(project.extensions()), ["hooklens", "hooklens.jsonc"]);
  });

  it("checks a call from the working directory", async () => {
    const project = withWall();
    const hit = await hooklens(project, ["check", "write", '{"path":"../dist/a.js"}', "--json"], "src");
    assert.deepEqual([hit.code, hit.json.level, hit.json.hits[0].rule], [1, "hard-block", "wall"]);
    assert.match(hit.json.hits[0].why, /dist\/a\.js/);
    assert.equal((await hooklens(project, ["check", "write", '{"path":"dist/a.js"}'], "src")).code, 0);
  });

  it("says when a call's input lacks what the tool takes", async () => {
    const { stdout } = await hooklens(withWall(), ["check", "bash", '{"cmd":"touch dist/a"}']);
    assert.match(stdout, /takes "command"/);
  });

  it("lists open conditions and runs none", async () => {
    const gate = { ...wall, unless: { passes: "echo ran > ran.txt" } };
    const project = new TestProject().withRules({ rules: { gate } });
    const { code, stdout } = await hooklens(project, ["check", "write", '{"path":"dist/a.js"}']);
    assert.equal(code, 1);
    assert.match(stdout, /did not run: unless `echo ran > ran\.txt` passes/);
    assert.ok(!project.has("ran.txt"));
  });

  it("holds every call while the rules file is unreadable", async () => {
    const project = new TestProject().withRules('{\n"rules": {]');
    const { code, json } = await hooklens(project, ["check", "read", '{"path":"a"}', "--json"]);
    assert.deepEqual([code, json.level, json.hits[0].line], [1, "soft-block", 2]);
  });

  it("exits 0 from doctor for a sound project that Pi has yet to ask about, and 1 for a fault", async () => {
    const project = withWall().write(HOOK, GUARD);
    const sound = await hooklens(project, "doctor --json");
    assert.deepEqual(
      [sound.code, sound.json.map(({ severity, code }) => `${severity} ${code}`)],
      [0, ["note trust-undecided"]],
    );
    assert.match((await hooklens(project, "doctor")).stdout, /^Found nothing wrong.*\n.*--approve/);
    project.write(join(project.agentDir, "trust.json"), JSON.stringify({ [project.root]: true }));
    assert.deepEqual((await hooklens(project, "doctor --json")).json, []);
    const faulty = await hooklens(
      project.write(HOOK, GUARD.replace("tool_call", "execution_start")),
      "doctor",
    );
    assert.equal(faulty.code, 1);
    assert.match(faulty.stdout, /^\.pi.extensions.parser-guard\.ts:2: error: .*execution_start/);
  });

  it("keeps control characters from the terminal, and in JSON escapes them", async () => {
    const message = "a\u001b[2J\u009b0m\u0007\rb";
    const project = new TestProject().withRules({ rules: { [`w${message}`]: { ...wall, message } } });
    for (const args of ["list", "list --json", "level other off", 'check write {"path":"dist/a"}']) {
      const { stdout, stderr } = await hooklens(project, args);
      assert.doesNotMatch(stdout + stderr, /[^\P{Cc}\n]/u);
    }
    assert.equal((await hooklens(project, "list --json")).json[0].message, message);
  });
});
