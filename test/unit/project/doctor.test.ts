import assert from "node:assert/strict";
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, it } from "mocha";
import { fingerprint } from "../../../pi-bridge/hit.ts";
import type { SessionState } from "../../../pi-bridge/protocol.ts";
import { TestProject } from "../../support/project.ts";
import { BRIDGE, GUARD, HOOK, open, RULES, wall } from "./samples.ts";

const sound = () => new TestProject({ [HOOK]: GUARD }).withBridge().withRules({ rules: { wall } });

const distrusted = (files: TestProject) =>
  files.write(join(files.agentDir, "trust.json"), JSON.stringify({ [files.root]: false }));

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

  it("is a .pi that links to nothing, or a package that hides the rules above it", () => {
    const linked = new TestProject();
    symlinkSync("gone", linked.path(".pi"));
    assert.ok(findings(linked).includes("error broken-link .pi/extensions:1"));

    const repository = sound().write(".git/HEAD", "").write(`app/${HOOK}`, GUARD);
    const codes = open(Object.assign(repository, { root: repository.path("app") }))
      .findings()
      .map(({ code }) => code);
    assert.ok(codes.includes("rules-above"));
  });

  it("is nothing where the bridge's folder is a link to one of another name", () => {
    const files = sound();
    renameSync(join(files.extensions(), "hooklens"), files.path("vendored"));
    symlinkSync(files.path("vendored"), join(files.extensions(), "hooklens"), "junction");
    assert.deepEqual(findings(files), []);
  });

  it("is still told where the bridge's entry is not even text", () => {
    const files = sound().write(BRIDGE, Buffer.from([0xff, 0xfe, 0x41]));
    assert.deepEqual(findings(files), [`error bridge-missing ${RULES}:1`]);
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

  it("is distrust also where the project's only hook comes from a package", () => {
    const files = new TestProject({ "pkg/extensions/guard.ts": GUARD }).withBridge("personal");
    files.write(".pi/settings.json", '{ "packages": ["../pkg"] }');
    assert.deepEqual(findings(distrusted(files)), ["error untrusted ../agent/trust.json:1"]);
  });

  it("is nothing that an untrusted project holds, for a personal rule", () => {
    const files = distrusted(new TestProject({ [HOOK]: "export default (" }).withBridge());
    files.withRules({ rules: { wall } }, "personal");
    assert.equal(stateOf(files, "wall"), "not running: the bridge is not installed");
    assert.equal(stateOf(files.withBridge("personal"), "wall"), "no Pi session is running");
  });

  it("is said with a change that puts a rule in an untrusted project", () => {
    const project = open(distrusted(new TestProject().withRules({ rules: { wall } }, "personal")));
    assert.match(project.planMove(project.find("wall"), "project").notes.join(), /does not trust/);
    assert.doesNotMatch(project.planLevel(project.find("wall"), "notify").notes.join(), /does not trust/);
  });

  it("is a fault in the rule itself, which is listed and cannot be changed", () => {
    const rules = { typo: { ...wall, level: "loud" }, wall, empty: {} };
    const files = sound().write(HOOK, "export default (").withRules(JSON.stringify({ rules }));
    const project = open(files);
    const invalid = project.rules.filter(({ kind }) => kind === "invalid");
    assert.deepEqual(
      invalid.map((rule) => `${rule.name}, ${project.stateOf(rule).text}`),
      [
        "parser-guard, not running: it has an error at parser-guard.ts:1",
        "typo, not running: it has an error at hooklens.jsonc:1",
        "empty, not running: it has an error at hooklens.jsonc:1",
      ],
    );
    assert.throws(() => project.planLevel(invalid[1], "off"), /"typo" is not valid/);
    assert.throws(() => project.planMove(invalid[2], "personal"), /"empty" is not valid/);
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

describe("the self guard", () => {
  it("is not raised unannounced by the first personal rule", () => {
    const notesOf = (selfGuard: string) => {
      const project = open(sound().withRules({ selfGuard, rules: { wall } }));
      return project.planMove(project.find("wall"), "personal").notes.join();
    };
    assert.match(notesOf("off"), /self-guard .* from off to soft-block/);
    assert.doesNotMatch(notesOf("hard-block"), /self-guard/);
  });
});

describe("a rule's state", () => {
  function stateIn(files: TestProject, name: string, ...differences: Partial<SessionState>[]) {
    const { root } = files;
    const project = open(files);
    const sound = {
      cwd: root,
      root,
      mode: "tui",
      trusted: true,
      tracing: true,
      reloadQueued: false,
      problems: [],
    };
    const hooks = [loaded(files)];
    project.refresh(
      differences.map((own, id) => ({ ...sound, id: `s${id}`, loadedAt: Date.now() + 1000, hooks, ...own })),
    );
    return { ...project.stateOf(project.find(name)), codes: project.findings().map(({ code }) => code) };
  }

  function loaded(files: TestProject, pending: string[] = []) {
    const print = fingerprint(files.read(HOOK));
    return { file: files.path(HOOK), scope: "project" as const, events: ["tool_call"], print, pending };
  }

  it("names the sessions that need a reload, and counts only this project's", () => {
    const files = sound();
    const waiting = { hooks: [loaded(files, ["parser-guard"])] };
    const { text, reload } = stateIn(files, "parser-guard", {}, waiting, { hooks: [] }, { root: files.home });
    assert.deepEqual([text, reload], ["pending a reload; live in 1 session", ["s1", "s2"]]);
  });

  it("is pending once a file that the hook imports has changed", () => {
    const source = GUARD.replace('"A parser change needs a test."', "MESSAGE");
    const files = sound().write(HOOK, `import { MESSAGE } from "../words.ts";\n${source}`);
    files.write(".pi/words.ts", 'export const MESSAGE = "Careful.";');
    assert.equal(stateIn(files, "parser-guard", {}).status, "live");
    assert.equal(stateIn(files, "parser-guard", { loadedAt: 0 }).status, "pending");
  });

  it("tells declared rules from hooks in a Pi whose internals have changed", () => {
    const changed = { tracing: false, hooks: [] };
    assert.equal(stateIn(sound(), "wall", changed).status, "live");
    const { status, codes } = stateIn(sound(), "parser-guard", changed);
    assert.deepEqual([status, codes], ["idle", ["pi-internals"]]);
  });

  it("is not running while any hook keeps Pi from starting", () => {
    const files = sound().write(".pi/extensions/broken.ts", "\nexport default (");
    assert.equal(stateOf(files, "wall"), "not running: Pi cannot start, for an error at broken.ts:2");
  });
});
