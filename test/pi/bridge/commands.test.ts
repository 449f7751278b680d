import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, it } from "mocha";
import { bash, read, runPi, startPi, stopAllPi, write } from "../../support/pi.ts";
import { projectWith } from "./fixtures.ts";

const COMMIT = bash("git commit -am x");
const INIT = "git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm x";
const sh = (project, script) => execSync(script, { cwd: project.root, env: project.env, stdio: "pipe" });
const gate = (uncommitted) => ({ when: { runs: "git commit", uncommitted }, level: "hard-block" });
const fired = (pi) => pi.hits.map(({ rule, why }) => `${rule}: ${/uncommitted (\S+)/.exec(why)?.[1]}`);

describe("asking git", () => {
  afterEach(stopAllPi);

  it("is not misled by what the shell or git prints first", async () => {
    const project = projectWith(
      { rules: { a: gate("a"), b: gate("b") } },
      { a: "", b: "", rc: "echo hello" },
    );
    sh(project, `${INIT} && echo x > a`);
    const env = { BASH_ENV: project.path("rc"), LC_ALL: "xx_YY.UTF-8", GIT_TRACE: "1" };
    assert.deepEqual(fired(await runPi(project, [COMMIT], { env })), ["a: a"]);
  });

  it("refuses to commit a staged version that the check would not run on", async () => {
    const project = projectWith(
      { rules: { a: { ...gate("src"), unless: { passes: "true" } } } },
      { "src/a": "" },
    );
    sh(project, `${INIT} && echo bad > src/a && git add -A && echo good > src/a`);
    const refused = ["git commit -m x", "git add README.md && git commit -m x"];
    const allowed = [
      "git commit -am x",
      "git add -A && git commit -m x",
      "cd src && git add a && git commit",
    ];
    const pi = await runPi(
      project,
      [...refused, ...allowed].map((command) => bash(command)),
    );
    assert.deepEqual(
      pi.results.map((result) => /staged version/.test(JSON.stringify(result))),
      [true, true, false, false, false],
    );
  });

  it("reaches submodules and clones, whether or not the root is a repository", async () => {
    const rules = { sub: gate("lib/a"), any: gate("**/b"), deep: gate("repos/it's/c"), clean: gate("**/d") };
    const files = { "lib/a": "", "lib/d": "", "app/b": "", "repos/it's/c": "", ".gitignore": "app\nrepos" };
    const project = projectWith({ rules }, files);
    sh(project, `for f in lib/a app/b repos/*/c; do (cd "$(dirname "$f")" && ${INIT}); echo x > "$f"; done`);
    const expected = ["sub: lib/a", "any: app/b", "deep: repos/it's/c"];
    assert.deepEqual(fired(await runPi(project, [COMMIT])), expected);
    sh(project, `git init -q && git submodule add ./lib lib && ${INIT}`);
    assert.deepEqual(fired(await runPi(project, [COMMIT])).slice(expected.length), expected);
  });
});

describe("another work tree of the repository", () => {
  afterEach(stopAllPi);
  const rules = {
    wall: { when: { writes: "dist/**" }, level: "hard-block" },
    gate: { ...gate("money"), unless: { passes: "grep -q good money" } },
  };
  const refused = async (project, calls, options?) =>
    (await runPi(project, calls, options)).results.map(({ isError }) => isError);

  it("is held to the project's globs, from either side, and can be removed", async () => {
    const project = projectWith({ rules }, { "dist/a": "", ".gitignore": ".trees" });
    sh(project, `${INIT} && git worktree add -q ../beside`);
    const add = bash("git worktree add -q .trees/inside");
    const calls = [write("../beside/dist/a"), add, write(".trees/inside/dist/a"), write(".trees/inside/a")];
    assert.deepEqual(await refused(project, calls, { stubs: [] }), [true, false, true, false]);
    const back = [write("../../dist/a"), write("dist/a"), write("a"), write("../dist/a")];
    assert.deepEqual(await refused(project, back, { cwd: project.path(".trees/inside") }), [
      true,
      true,
      false,
      false,
    ]);
    const removals = [
      bash("rm -rf .trees/inside/"),
      bash("rm -rf .trees"),
      bash("git worktree remove ../beside"),
    ];
    assert.deepEqual(await refused(project, removals), [false, false, false]);
  });

  it("is followed when it moves, searched from above, and no excuse for leaving one's own", async () => {
    const project = projectWith({}, { "dist/a": "" });
    const stay = { when: { writes: `${project.base}/b/**` }, unless: { writes: "**" }, level: "hard-block" };
    const secret = { when: { reads: "dist" }, unless: { reads: "dist/open" }, level: "hard-block" };
    sh(project.withRules({ rules: { stay, secret } }), `${INIT} && git worktree add -q ../a`);
    const calls = [
      read("../a/dist/a"),
      bash("git worktree move ../a ../b"),
      write("../b/x"),
      write("../b/dist/open"),
    ];
    assert.deepEqual(await refused(project, calls, { stubs: [] }), [true, false, true, true]);
    sh(project, "git worktree add -q .trees/c && touch .trees/c/dist/open");
    assert.deepEqual(await refused(project, [bash("grep -r x .trees"), read(".trees/c/dist/open")]), [
      true,
      false,
    ]);
  });

  it("is where git is asked and a command is run, for a commit that is made there", async () => {
    const project = projectWith({ rules }, { money: "good" });
    sh(project, `${INIT} && git worktree add -q ../a && git worktree add -q ../b && echo bad > ../a/money`);
    const commits = [
      bash("cd ../a && git commit -am x"),
      bash("git -C ../a commit -am x"),
      bash("cd ../b; git commit -am x"),
      COMMIT,
      bash("git -C ../b commit -am x; git -C ../a commit -am x"),
      bash("mkdir ../new && cd ../new && git init && git commit"),
    ];
    assert.deepEqual(await refused(project, commits), [true, true, false, false, true, false]);
    sh(project, "echo bad > money && echo good too > ../a/money");
    assert.deepEqual(await refused(project, commits), [false, false, false, true, false, false]);
  });
});

describe("a rule's command", () => {
  afterEach(stopAllPi);

  it("runs after Pi's prefix, and in the time that its own file gives it", async () => {
    const rule = { when: { runs: "git commit", passes: "mine" }, level: "hard-block" };
    const project = projectWith({ commandSeconds: 0.001 }).withRules({ rules: { rule } }, "personal");
    const settings = { shellCommandPrefix: "mine() { sleep 0.05; }" };
    project.write(join(project.agentDir, "settings.json"), JSON.stringify(settings));
    assert.match((await runPi(project, [COMMIT])).hits[0].why, /`mine` passed/);
  });

  it("has Pi's shell and Pi's own programs, and no child that it did not start", async () => {
    const passes = `test "$BY" = mine && tool && exec perl -e '1 while wait != -1'`;
    const project = projectWith({ commandSeconds: 10, rules: { rule: { when: { runs: "git", passes } } } });
    const program = (path, text) => (
      chmodSync(project.write(path, `#!/bin/sh\n${text}`).path(path), 0o755),
      path
    );
    const shellPath = program(project.path("shell"), 'BY=mine exec bash "$@"');
    program(join(project.agentDir, "bin/tool"), "true");
    project.write(join(project.agentDir, "settings.json"), JSON.stringify({ shellPath }));
    assert.match((await runPi(project, [COMMIT])).hits[0].why, /passed$/);
  });

  it("makes no hit when it is stopped, and the call does not run", async () => {
    const rule = { when: { tool: "write" }, unless: { passes: "sleep 20" } };
    const project = projectWith({ rules: { rule } });
    const pi = await startPi(project);
    const run = pi.prompt([write("a")]);
    await pi.until(() => pi.stdout.includes("running sleep"));
    await pi.send({ type: "abort" });
    await run;
    assert.deepEqual([pi.hits, pi.notices, project.has("a")], [[], [], false]);
  });
});

describe("a command after a write", () => {
  afterEach(stopAllPi);

  it("runs only on the matching files whose content changed", async () => {
    const automations = {
      format: { after: { writes: "src/*.ts" }, run: ["true"] },
      copied: { after: { writes: "out", reads: "src" }, run: ["test", "-f"] },
    };
    const project = projectWith({ selfGuard: "off", automations }, { "src/a.ts": "a", "src/b.ts": "b" });
    sh(project, `${INIT} && echo x > src/b.ts`);
    const steps = [
      "git reset --hard",
      "chmod -R u+w .",
      "sed -i s/a/c/ src/*",
      "cp src/a.ts out; echo >> src/a.ts",
    ];
    const pi = await runPi(
      project,
      steps.map((step) => bash(step)),
      { stubs: [] },
    );
    assert.deepEqual(
      pi.hits.map(({ message }) => /`(.*)`/.exec(message)[1]),
      ["true src/a.ts", "true src/a.ts", "test -f out"],
    );
  });

  it("leaves what git puts back, and runs at the root of the file's own checkout", async () => {
    const automations = { format: { after: { writes: "a" }, run: ["sh", "-c", 'pwd >> "$0"'] } };
    const project = projectWith({ selfGuard: "off", automations }, { a: "old\n" });
    sh(project, `${INIT} && git worktree add -q ../other`);
    await runPi(project, [write("a"), bash("git restore a"), write("../other/a")], { stubs: [] });
    assert.deepEqual(
      [project.read("a"), project.read("../other/a")],
      ["old\n", `x\n${project.path("../other")}\n`],
    );
  });

  it("says so when a call reaches more files than it follows", async () => {
    const files = Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [`src/${n}.ts`, ""]));
    const project = projectWith(
      { automations: { format: { after: { writes: "src" }, run: ["true"] } } },
      files,
    );
    assert.match((await runPi(project, [bash("sed -i s/a/b/ src/*")])).stderr, /reaches 1000 matching files/);
  });

  it("leaves a save that drops the last line while it fails, and keeps the agent's version", async () => {
    const run = ["sh", "-c", `printf 'a\\nb\\n' > "$0"; exit 1`];
    const project = projectWith({ automations: { format: { after: { writes: "a.ts" }, run } } });
    const pi = await runPi(project, [write("a.ts", "a\nb\nc\n")], { env: { TMPDIR: project.base } });
    assert.equal(project.read("a.ts"), "a\nb\n");
    assert.equal(project.read(/is in (.*)\.$/.exec(pi.hits[0].message)[1]), "a\nb\nc\n");
  });
});

describe("the committed bridge", () => {
  it("stays out of the agent's searches", () => {
    const project = projectWith({});
    const found = sh(project, `${INIT} && git grep -n function; grep -rn function . 2>&1`).toString();
    assert.ok(found.includes("index.ts:") && found.length < 10_000);
  });
});
