import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { extname, join } from "node:path";
import { describe, it } from "mocha";
import { isEmpty, reverse } from "../../../src/authoring/change.ts";
import { draftsForCall, draftsForPath } from "../../../src/authoring/drafts.ts";
import { PRESETS } from "../../../src/authoring/presets.ts";
import { TestProject } from "../../support/project.ts";
import { SHAPES } from "../hooks/shapes.ts";
import { BRIDGE, GUARD, HOOK, open, RULES, wall } from "./samples.ts";

async function setLevel(files: TestProject, name: string, level) {
  const project = open(files);
  const change = project.planLevel(project.find(name), level);
  await project.apply(change);
  return change;
}

async function move(files: TestProject, name: string, to) {
  const project = open(files);
  const change = project.planMove(project.find(name), to);
  await project.apply(change);
  return change;
}

/** A hook in a package, whose level can only be stored. */
const packaged = () =>
  new TestProject({
    ".pi/settings.json": '{ "packages": ["npm:parser-guard"] }',
    ".pi/npm/node_modules/parser-guard/package.json": '{ "pi": { "extensions": ["index.ts"] } }',
    ".pi/npm/node_modules/parser-guard/index.ts": GUARD,
  });

const bash = (command: string) => ({ tool: "bash", input: { command } });

describe("changing a level in the rules file", () => {
  const text = `\uFEFF// ours\r\n{\r\n\t"rules": { "wall": { "when": {"writes":"dist"}, /* ! */ "Level": "notify", }, },\r\n\t"automations": { "trim": { "truncate": 9 } } // last\r\n}`;

  it("changes the level alone, and brings the project's bridge", async () => {
    const files = new TestProject().withRules(text).withBridge("personal");
    await setLevel(files, "wall", "soft-block");
    assert.equal(files.read(RULES), text.replace("notify", "soft-block"));
    assert.ok(files.has(BRIDGE));
  });

  it("switches an automation off and on again, back to the same bytes", async () => {
    const files = new TestProject().withRules(text);
    await setLevel(files, "trim", "off");
    assert.equal(open(files).find("trim").level, "off");
    await setLevel(files, "trim", "notify");
    assert.equal(files.read(RULES), text);
    await assert.rejects(setLevel(files, "trim", "hard-block"), /is an automation/);
  });

  it("lowers the self guard in both files where the project had raised it", async () => {
    const files = new TestProject().withRules({ selfGuard: "hard-block" }).withRules({}, "personal");
    await setLevel(files, "self-guard", "notify");
    assert.equal(open(files).find("self-guard").level, "notify");
  });

  it("refuses a newer format by name, an invalid rule by its fault, and a doubled name by its lines", async () => {
    const newer = new TestProject().withRules({ version: 2, rules: { wall } });
    await assert.rejects(setLevel(newer, "wall", "off"), /format version 2/);
    assert.throws(() => open(newer).planNewRule(PRESETS[0], "project"), /format version 2/);
    const invalid = new TestProject().withRules({ rules: { wall: { level: "off" } } });
    await assert.rejects(setLevel(invalid, "wall", "notify"), /"when" is missing/);
    const doubled = `{ "rules": {\n"wall": ${JSON.stringify(wall)},\n"wall": ${JSON.stringify(wall)} } }`;
    await assert.rejects(setLevel(new TestProject().withRules(doubled), "wall", "off"), /lines 2 and 3/);
  });

  it("stores a package's level under a relative path, and takes it out again", async () => {
    const files = packaged().withRules('{\n  "version": 1 // ours\n}\n');
    const { summary } = await setLevel(files, "parser-guard", "hard-block");
    assert.match(summary, /stored the level/);
    assert.match(files.read(RULES), /"hook": "\.\.\/npm\/node_modules\/parser-guard\/index\.ts"/);
    assert.equal(open(files).find("parser-guard").level, "hard-block");
    assert.deepEqual(open(files).findings(), []);
    await setLevel(files, "parser-guard", "notify");
    assert.equal(files.read(RULES), '{\n  "version": 1 // ours\n}\n');
  });

  it("writes a hook and its stored level in the order in which a kill between them lowers nothing", async () => {
    const project = open(new TestProject({ [HOOK]: SHAPES["once-by-count"].files["index.ts"] }).withBridge());
    const written = async (level) => {
      const change = project.planLevel(project.find("parser-guard"), level);
      await project.apply(change);
      return change.edits.map(({ file }) => extname(file));
    };
    await written("hard-block");
    assert.deepEqual(await written("append-context"), [".ts", ".jsonc"]);
    assert.deepEqual(await written("hard-block"), [".jsonc", ".ts"]);
  });

  it("finds a stored level's hook when the extensions folder is a link", async () => {
    const files = packaged();
    mkdirSync(files.path("kept/elsewhere/deep"), { recursive: true });
    symlinkSync(files.path("kept/elsewhere/deep"), files.extensions(), "junction");
    await setLevel(files, "parser-guard", "hard-block");
    assert.equal(open(files).find("parser-guard").level, "hard-block");
  });
});

describe("a new rule", () => {
  async function withDraft(files: TestProject, draft) {
    const project = open(files);
    await project.apply(project.planNewRule(draft, "project"));
    return (call) => project.check({ ...call, cwd: files.root }).hits.map(({ rule }) => rule);
  }

  it("is valid from every preset, and numbered when its name is taken", async () => {
    const files = new TestProject().withRules("// Only a comment so far");
    for (const preset of [...PRESETS, PRESETS[0]]) await withDraft(files, preset);
    const project = open(files);
    assert.deepEqual(project.findings(), []);
    assert.equal(project.rules.filter(({ level }) => level === "notify").length, PRESETS.length + 1);
    assert.equal(project.find("generated-folder-2").kind, "declared");
    assert.ok(files.read(RULES).startsWith("// Only a comment so far\n{\n"));
  });

  for (const [name, caught, spared] of [
    ["generated-folder", "echo x > dist/app.js", "cat dist/app.js"],
    ["secrets", "cat api/.env.local", "cat .env.example"],
    ["force-push", "git push -f origin main", "git push origin main"],
    ["recursive-delete", "rm -R old", "rm -f old.txt"],
    ["database-file", "sqlite3 data.db 'DROP  TABLE users'", "sqlite3 data.db 'select 1'"],
    ["parser-guard", "sed -i s/a/b/ src/parser/lexer.ts", "cat src/parser/lexer.ts"],
    ["tested-commit", "git commit -m x", "git status"],
  ]) {
    it(`from the ${name} preset catches what its name says`, async () => {
      const hits = await withDraft(
        new TestProject(),
        PRESETS.find((preset) => preset.name === name),
      );
      assert.deepEqual([hits(bash(caught)), hits(bash(spared))], [[name], []]);
    });
  }

  it("from a path takes the characters of its name as text", async () => {
    const write = (path: string) => ({ tool: "write", input: { path } });
    for (const [name, other] of [
      ["app/[id]/page.tsx", "app/i/page.tsx"],
      ["{a,b}.txt", "a.txt"],
      ["!important", "other"],
      ["~", "other"],
      ["(x) é.md", "x é.md"],
    ]) {
      const files = new TestProject({ [name]: "" });
      const [draft] = draftsForPath(files.root, files.path(name));
      const hits = await withDraft(files, draft);
      assert.deepEqual([hits(write(files.path(name))), hits(write(other))], [[draft.name], []], name);
    }
  });

  it("from a call catches that call, whichever draft is chosen", async () => {
    for (const [call, likeliest] of [
      [bash("cd src && git -C . push origin main --force"), "Catch git push --force"],
      [bash("rm -rf build"), "Catch rm -rf"],
      [bash("echo hi > notes.md"), "Catch changes to notes.md"],
      [{ tool: "read", input: { path: ".env" } }, "Catch reads of .env"],
      [{ tool: "deploy", input: {} }, "Catch every call to deploy"],
    ] as const) {
      const files = new TestProject();
      const drafts = draftsForCall(files, { ...call, cwd: files.root });
      assert.equal(drafts[0].title, likeliest);
      let hits;
      for (const draft of drafts) hits = await withDraft(files, draft);
      assert.equal(hits(call).length, drafts.length, likeliest);
    }
  });
});

describe("the bridge", () => {
  const install = (files: TestProject) => open(files).planInstall("project");
  const atVersion = (version: string) =>
    new TestProject().withBridge().write(BRIDGE, `// Hooklens bridge ${version}. Generated.\n`);

  it("is written bundle first", () => {
    assert.deepEqual(
      install(new TestProject()).edits.map(({ file }) => file.split(/[\\/]/).pop()),
      ["bridge.cjs", "index.ts"],
    );
  });

  it("is upgraded and never downgraded", () => {
    assert.match(install(atVersion("0.0.9")).summary, /^Upgraded .* from 0\.0\.9/);
    assert.ok(isEmpty(install(atVersion("10.0.0"))));
  });

  it("is finished after an interrupted installation", () => {
    const files = new TestProject().withBridge();
    rmSync(files.path(BRIDGE));
    assert.deepEqual(
      install(files).edits.map(({ file }) => file),
      [files.path(BRIDGE)],
    );
  });

  it("stays out of a folder that is someone else's", () => {
    for (const file of [BRIDGE, ".pi/extensions/hooklens/index.js", ".pi/extensions/hooklens"]) {
      const files = new TestProject({ [file]: GUARD });
      assert.throws(() => install(files), /is not the Hooklens bridge/);
      assert.throws(() => open(files).planRemoval("project"), /is not the Hooklens bridge/);
    }
  });
});

describe("moving a rule", () => {
  it("takes a declared rule's comments along, and undoes to the byte", async () => {
    const text =
      '{\n  "rules": {\n    // Since the outage.\n    "wall": { "when": { "writes": "dist" } }\n  }\n}\n';
    const files = new TestProject().withRules(text).withBridge();
    const change = await move(files, "wall", "personal");
    assert.equal(open(files).find("wall").scope, "personal");
    assert.match(
      files.read(join(files.extensions("personal"), "hooklens.jsonc")),
      /\n {4}\/\/ Since the outage\.\n {4}"wall"/,
    );
    assert.ok(open(files).bridge("personal"));
    await open(files).apply(reverse(change));
    assert.equal(files.read(RULES), text);
    assert.deepEqual(readdirSync(files.extensions("personal")), []);
  });

  it("takes a hook's whole folder and its stored level along", async () => {
    const says = { notify: ["A parser change needs a test."] };
    const files = new TestProject({
      ".pi/extensions/guard/index.ts": GUARD,
      ".pi/extensions/guard/notes.md": "x",
    });
    files.withRules({
      hooks: { guard: { hook: "guard/index.ts", event: "tool_call", handler: 0, says, level: "hard-block" } },
    });
    const change = await move(files, "guard", "personal");
    const { scope, level } = open(files).find("guard");
    assert.deepEqual([scope, level], ["personal", "hard-block"]);
    assert.ok(files.has(join(files.extensions("personal"), "guard/notes.md")));
    assert.doesNotMatch(files.read(RULES), /guard/);
    await open(files).apply(reverse(change));
    assert.equal(open(files).find("guard", "project").level, "hard-block");
  });

  it("overwrites neither a rule nor a file", async () => {
    const files = new TestProject({ [HOOK]: GUARD })
      .withRules({ rules: { wall } })
      .withRules({ rules: { wall } }, "personal");
    const theirs = join(files.extensions("personal"), "parser-guard.ts");
    const project = open(files.write(theirs, "export default () => {};"));
    assert.throws(
      () => project.planMove(project.find("wall", "project"), "personal"),
      /already a personal rule/,
    );
    await assert.rejects(move(files, "parser-guard", "personal"), /already exists/);
    assert.deepEqual([files.read(HOOK), files.read(theirs)], [GUARD, "export default () => {};"]);
  });

  it("refuses a hook that would no longer load, and so stop Pi", async () => {
    for (const [header, left] of [
      ['import { x } from "../../src/x.ts";', "../../src/x.ts"],
      ['const lodash = require("lodash");', "lodash"],
      ['export const later = () => import("zod/mini");', "zod/mini"],
    ]) {
      const files = new TestProject({ [HOOK]: `${header}\n${GUARD}`, "src/x.ts": "export const x = 1;" });
      await assert.rejects(move(files, "parser-guard", "personal"), new RegExp(`imports "${left}"`));
    }
    const imports = 'import fs from "fs";\nimport { Type } from "typebox";\nimport type { Z } from "zod";\n';
    const files = new TestProject({ [HOOK]: imports + GUARD });
    await move(files, "parser-guard", "personal");
    assert.ok(!files.has(HOOK));
  });
});

describe("adding a message to AGENTS.md", () => {
  async function remind(files: TestProject) {
    const project = open(files.withRules({ rules: { wall } }));
    await project.apply(project.planReminder(project.find("wall")));
  }

  it("adds it once, in the file's line ends", async () => {
    const files = new TestProject({ "AGENTS.md": "# Ours\r\n\r\nBe brief." });
    await remind(files);
    await remind(files);
    assert.equal(files.read("AGENTS.md"), "# Ours\r\n\r\nBe brief.\r\n\r\n- This is generated.\r\n");
  });

  it("uses CLAUDE.md where Pi reads that, since a new AGENTS.md would hide it", async () => {
    const files = new TestProject({ "CLAUDE.md": "- Be brief.\n" });
    await remind(files);
    assert.equal(files.read("CLAUDE.md"), "- Be brief.\n- This is generated.\n");
    assert.ok(!files.has("AGENTS.md"));
  });
});
