import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, it } from "mocha";
import { TestProject } from "../../support/project.ts";
import { BRIDGE, GUARD, HOOK, open, RULES, wall } from "./samples.ts";

const sound = () => new TestProject({ [HOOK]: GUARD }).withBridge().withRules({ rules: { wall } });

function findings(files: TestProject, cwd?: string) {
  return open(files)
    .findings([], cwd)
    .map(({ severity, code, file, line }) =>
      `${severity} ${code} ${relative(files.root, file)}:${line}`.replaceAll("\\", "/"),
    );
}

function stateOf(files: TestProject, name: string) {
  const project = open(files);
  return project.stateOf(project.find(name)).text;
}

describe("why a rule is not running", () => {
  it("is nothing in a sound project", () => {
    assert.deepEqual(findings(sound()), []);
    assert.equal(stateOf(sound(), "wall"), "no Pi session is running");
  });

  it("is Pi's distrust, by the nearest decision or else the default", () => {
    const files = sound();
    const decide = (decisions: object) =>
      files.write(join(files.agentDir, "trust.json"), JSON.stringify(decisions, null, 2));
    assert.deepEqual(findings(decide({ [files.home]: true, [files.base]: false })), [
      "error untrusted ../agent/trust.json:3",
    ]);
    assert.equal(stateOf(files, "parser-guard"), "not running: Pi does not trust this project");
    files.write(join(files.agentDir, "settings.json"), '{\n"defaultProjectTrust": "never" }');
    assert.deepEqual(findings(decide({ [files.base]: false, [files.root]: true })), []);
    assert.deepEqual(findings(decide({ [files.root]: null })), ["error untrusted ../agent/settings.json:2"]);
  });

  it("is a start in a subfolder", () => {
    const files = sound();
    assert.deepEqual(findings(files, files.path("src")), [`warning subfolder ${RULES}:1`]);
  });

  it("is a bridge that is missing, damaged, outdated or skipped", () => {
    const bare = new TestProject({ [HOOK]: GUARD });
    assert.deepEqual(findings(bare), ["warning bridge-missing .pi/extensions/hooklens:1"]);
    assert.deepEqual(findings(bare.withRules({ rules: { wall } })), [`error bridge-missing ${RULES}:1`]);
    assert.equal(stateOf(bare, "wall"), "not running: the bridge is not installed");
    assert.deepEqual(findings(bare.withBridge("personal")), [`warning bridge-missing ${RULES}:1`]);

    const damaged = sound();
    rmSync(damaged.path(".pi/extensions/hooklens/bridge.cjs"));
    assert.deepEqual(findings(damaged), [`error bridge-missing ${BRIDGE}:1`]);
    assert.deepEqual(findings(sound().write(BRIDGE, "// Hooklens bridge 0.0.1. Generated.")), [
      `warning bridge-outdated ${BRIDGE}:1`,
    ]);
    assert.deepEqual(findings(sound().write(".pi/extensions/.gitignore", "hooklens/\n")), [
      `error bridge-skipped ${BRIDGE}:1`,
    ]);
  });

  it("is a rules file with the wrong name or in the wrong folder", () => {
    for (const file of [
      ".pi/extensions/hooklens.json",
      ".pi/extensions/HookLens.jsonc",
      ".pi/extensions/hooklens.jsonc.txt",
      ".pi/extensions/hooklens/hooklens.jsonc",
      ".pi/hooklens.jsonc",
      ".hooklens.json",
      "../agent/hooklens.jsonc",
    ]) {
      assert.deepEqual(findings(new TestProject({ [file]: "{}" }).withBridge()), [
        `error rules-file-misnamed ${file}:1`,
      ]);
    }
  });

  it("is a stored level whose hook or rule has gone", () => {
    const stored = { hook: "parser-guard.ts", event: "tool_call", level: "hard-block" };
    for (const entry of [
      { ...stored, hook: "gone.ts" },
      { ...stored, says: { notify: ["Its old words."] } },
    ])
      assert.deepEqual(findings(sound().withRules({ hooks: { old: entry } })), [
        `warning stale-level ${RULES}:4`,
      ]);
  });
});
