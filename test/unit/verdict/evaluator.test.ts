import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "mocha";
import { Evaluator, type Probes, type Progress } from "../../../pi-bridge/rules/evaluator.ts";
import { literalGlob } from "../../../pi-bridge/rules/globs.ts";
import type { RuleSpec } from "../../../pi-bridge/rules/schema.ts";
import { Ledger, noProgress, rule, RULES } from "./ledger.ts";

describe("the evaluator", () => {
  let ledger: Ledger;
  before(() => void (ledger = new Ledger()));
  const why = (spec: RuleSpec, call: string) => ledger.judge(spec, call).candidates[0]?.why;

  describe("explaining a hit", () => {
    it("names the real file and the glob", () => {
      const [hit] = ledger.judge({ when: RULES["secrets-wall"] }, "cat keys/api.key").candidates;
      assert.equal(hit.why, "reads secrets/api.key (matches secrets/**)");
      assert.deepEqual(hit.files, [ledger.path("secrets/api.key")]);
    });

    it("lists every guarded file in a folder", () => {
      const [hit] = ledger.judge(
        { when: { writes: "**/parser/*.ts" } },
        "mv src /tmp/missing-place",
      ).candidates;
      assert.equal(hit.why, "writes src/parser/grammar.ts (matches **/parser/*.ts) and 1 more");
      assert.deepEqual(hit.files, [ledger.path("src/parser/grammar.ts"), ledger.path("src/parser/lexer.ts")]);
    });

    it("gives the matching words of a command, and none of the others", () => {
      const call = "git push -uf https://token@example.com/a.git";
      assert.equal(
        why({ when: RULES["no-force-push"] }, call),
        "runs git push -uf (matches git push --force)",
      );
    });

    it("has a clause for each key", () => {
      const when = { tool: "bash", runs: "sqlite3 *.db", contains: "drop table" };
      assert.equal(
        why({ when }, "sqlite3 stash.db 'DROP TABLE a'"),
        'the tool is bash, runs sqlite3 stash.db (matches sqlite3 *.db), contains "drop table"',
      );
    });

    it("gives every rule that holds, in the file's order", () => {
      const rules = Object.entries(RULES).map(([name, when]) => rule({ when }, name));
      const { candidates } = ledger.evaluator(rules).judge(ledger.call("rm -rf stash.db dist"), noProgress);
      assert.deepEqual(
        candidates.map((hit) => hit.rule.name),
        ["no-dist-edits", "no-recursive-delete", "stash-db"],
      );
    });
  });

  describe("what it is unsure of", () => {
    const unsure = (call: string) => ledger.judge({ when: { runs: "x" } }, call).unsure;
    const reasons = {
      'rm "$(pick-one)"': /writes a path that is known only when it runs/,
      "./build.sh": /what build.sh does cannot be seen/,
      'eval "$SOME_UNSET_TEXT"': /computed command/,
      "python3 -c 'print(1)'": /only the plain file and shell calls/,
      "tar xf a.tar": /unpacks/,
      'echo "a': /syntax error/,
      '@powershell {"command":"dir"}': /PowerShell/,
    };
    for (const [call, reason] of Object.entries(reasons))
      it(call, () => assert.match(unsure(call).join(), reason));
    it("nothing in a plain command", () => assert.deepEqual(unsure("git status && cat a | sort > b"), []));
  });

  describe("globs as people type them", () => {
    const spellings = [
      "src",
      "src/",
      "./src/**",
      "src\\**",
      "src\\parser\\*.ts",
      " src ",
      "**.ts",
      "{lib,src}/**",
      "../project/src",
    ];
    for (const writes of spellings) {
      it(JSON.stringify(writes), () => {
        assert.ok(ledger.hits({ writes }, "touch src/parser/a.ts"));
        assert.ok(!ledger.hits({ writes }, "touch srcs/parser/a.js"));
      });
    }

    it("an absolute path", () => assert.ok(ledger.hits({ writes: ledger.path("src") }, "touch src/a")));

    it("only exclusions, which leave the rest of the project", () => {
      const hits = ["touch a", "touch src/a", "touch ../a"].map((call) =>
        ledger.hits({ writes: "!src" }, call),
      );
      assert.deepEqual(hits, [true, false, false]);
    });

    it("a name with brackets, plain or escaped", () => {
      for (const writes of ["app/(shop)/[id]/**", literalGlob("app/(shop)/[id]")]) {
        assert.ok(ledger.hits({ writes }, "touch 'app/(shop)/[id]/page.tsx'"));
      }
      assert.ok(!ledger.hits({ writes: literalGlob("[id].ts") }, "touch i.ts"));
      assert.ok(ledger.hits({ writes: literalGlob("!{a,b}") }, "touch '!{a,b}'"));
    });
  });

  describe("links", () => {
    it("follows one whose target does not exist yet", () => {
      assert.ok(new Ledger().link("out.js", "dist/new.js").hits({ writes: "dist" }, "echo x > out.js"));
    });

    it("survives a loop", () => {
      assert.ok(!new Ledger().link("a", "b").link("b", "a").hits({ writes: "dist" }, "echo x > a/c"));
    });

    it("sees a link on the rule's side come and go between calls", () => {
      const project = new Ledger();
      const evaluator = project.evaluator([rule({ when: { reads: "src/vault/**" } })]);
      const hits = () => evaluator.judge(project.call("cat secrets/api.key"), noProgress).candidates.length;
      assert.equal(hits(), 0);
      project.link("src/vault", "../secrets");
      assert.equal(hits(), 1);
      rmSync(project.path("src/vault"));
      assert.equal(hits(), 0);
    });

    it("judges a project that is opened through a link", () => {
      const root = join(ledger.base, "shortcut");
      symlinkSync(ledger.root, root);
      const layout = { root, agentDir: ledger.agentDir };
      const evaluator = new Evaluator([rule({ when: { writes: "dist" } })], { layout, wrappers: [] });
      for (const cwd of [root, ledger.root]) {
        const { candidates } = evaluator.judge({ ...ledger.call("touch dist/a"), cwd }, noProgress);
        assert.deepEqual(candidates[0].files, [ledger.path("dist/a")]);
      }
    });
  });

  describe("git's view of the files", () => {
    it("keeps ignored files out of a search that honours .gitignore", () => {
      const project = new Ledger({ ".gitignore": "# local\r\n.env*\r\n!.env.example\r\n/secrets/\r\n" });
      const reads = (call: string) => project.hits(RULES["secrets-wall"], call);
      for (const call of ["rg --hidden KEY", '@grep {"pattern":"K"}', "git grep KEY"])
        assert.ok(!reads(call), call);
      for (const call of ["rg -u KEY", "rg KEY secrets", "grep -r KEY .", "rg -g .env KEY"])
        assert.ok(reads(call), call);
    });

    for (const version of ["2", "4"]) {
      it(`tells changed, untracked and ignored files apart, with index version ${version}`, () => {
        const project = new Ledger({ ".gitignore": "*.log\n", "src/é.ts": "" });
        project.git("update-index", "--index-version", version);
        project.write("src/app.ts", "changed").write("src/new.ts", "").write("src/run.log", "");
        const names = (call: string) =>
          project
            .judge({ when: { writes: "src/*.*" } }, call)
            .candidates[0].files.map((file) => file.split("/").at(-1));
        assert.deepEqual(names("git stash"), ["app.ts"]);
        assert.deepEqual(names("git stash -u"), ["app.ts", "new.ts"]);
        assert.deepEqual(names("git clean -fd"), ["new.ts"]);
        assert.deepEqual(names("git clean -fdx"), ["new.ts", "run.log"]);
        assert.deepEqual(names("git clean -fX"), ["run.log"]);
      });
    }
  });

  it("looks through the wrappers that the user names", () => {
    const evaluator = ledger.evaluator([rule({ when: { runs: "rm -rf" } })], ["rtk", "with-env"]);
    const hits = (call: string) => evaluator.judge(ledger.call(call), noProgress).candidates.length > 0;
    for (const call of [
      "rtk rm -rf a",
      "with-env --name prod rm -rf a",
      "with-env -q A=1 rm -rf a",
      "with-env prod -- rm -rf a",
      "rtk 'rm -rf a'",
    ]) {
      assert.ok(hits(call), call);
    }
    for (const call of ["other rm -rf a", "rtk echo rm -rf a", "rtk git rm -rf a"])
      assert.ok(!hits(call), call);
  });

  describe("unless", () => {
    it("quiets a rule when something else in the call holds", () => {
      const spec = { when: { writes: "src" }, unless: { writes: "test" } };
      assert.equal(why(spec, "touch src/a test/a"), undefined);
      assert.ok(why(spec, "touch src/a"));
    });

    it("excuses only the commands or files that it picks out", () => {
      const spec = { when: { runs: "rm -rf" }, unless: { runs: "rm node_modules" } };
      assert.equal(why(spec, "rm -rf node_modules"), undefined);
      assert.ok(why(spec, "rm -rf node_modules && rm -rf src"));
      assert.ok(why(spec, "rm -rf node_modules src"));
      assert.equal(
        why({ when: { writes: "src" }, unless: { writes: "**/*.md" } }, "touch src/a.md src/b"),
        "writes src/b (matches src)",
      );
    });
  });

  describe("unless, part by part", () => {
    const scratch = {
      when: { runs: "rm -rf" },
      unless: [{ runs: ["rm dist", "rm *.log"] }, { runs: "rm node_modules" }],
    };
    const but = (runs: string, excused: string) => ({ when: { runs }, unless: { runs: excused } });
    const dryRun = { when: { runs: "git push" }, unless: { contains: "--dry-run" } };
    for (const [spec, call, fires] of [
      [scratch, "rm -rf ./dist/ a.log node_modules", false],
      [scratch, "rm -rf dist a.log src", true],
      [scratch, "rm -rf dist node_modules; rm -rf src", true],
      [{ when: { runs: "rm src" }, unless: { runs: "rm dist" } }, "rm -r dist src", true],
      [{ when: { runs: "rm *.ts" }, unless: { runs: "rm *.d.ts" } }, "rm a.d.ts notes.md", false],
      [{ when: { runs: "rm" }, unless: { runs: "rm -i" } }, "rm -i a b", false],
      [
        { when: { runs: "git push -f" }, unless: { runs: "git push fix-*" } },
        "git push -f origin fix-1",
        false,
      ],
      [{ when: { runs: "rm -rf" }, unless: { runs: "rm dist/*" } }, "rm -rf dist/../src", true],
      [{ when: { runs: "rm -rf" }, unless: { writes: "dist" } }, "rm -rf dist dist/app.js", false],
      [{ when: { runs: "rm -rf" }, unless: { writes: "dist" } }, "rm -rf dist src", true],
      [{ when: { runs: "rm -rf" }, unless: { writes: "dist" } }, "rm -rf dist; rm -rf src", true],
      [{ when: { runs: "rm -rf" }, unless: { writes: "**/lexer.ts" } }, "rm -rf src", true],
      [{ when: { runs: "git commit" }, unless: { writes: "docs" } }, "touch docs/a; git commit", false],
      [but("git add", "git add README.md"), "git add -v ./README.md", false],
      [but("git add", "git add README.md"), "git add src README.md", true],
      [but("git push -f", "git push fix-*"), "git push -f origin fix-1 main", true],
      [but("git push -f", "git push fork"), "git push -f fork a b", false],
      [but("git push", "git push --dry-run"), "git push --dry-run origin a b", false],
      [but("git branch -D", "git branch tmp-*"), "git branch -D tmp-1 main", true],
      [but("npm install", "npm install @types/*"), "npm i -D @types/a -w app @types/b", false],
      [but("npm install", "npm install @types/*"), "npm i @types/a left-pad", true],
      [but("kubectl delete", "kubectl delete pod"), "kubectl delete pod a b", false],
      [but("kubectl delete", "kubectl delete tmp-*"), "kubectl delete pod tmp-1 db", true],
      [but("chmod", "chmod *.sh"), "chmod +x a.sh b.sh", false],
      [but("chmod", "chmod *.sh"), "chmod +x a.sh .env", true],
      [but("deploy", "deploy staging"), "deploy staging v2", false],
      [dryRun, "git push --dry-run", false],
      [dryRun, "git push --dry-run && git push", true],
      [{ when: { writes: "src" }, unless: { contains: "@made" } }, "echo @made > src/a; echo > src/b", true],
    ]) {
      it(`${fires ? "fires on" : "excuses"} ${JSON.stringify(call)}`, () =>
        assert.equal(why(spec, call) !== undefined, fires));
    }
  });

  describe("progress", () => {
    const after = (calls: string[], evaluator: Evaluator): (() => Progress) => {
      const made = calls.map((call) => ledger.call(call));
      const wrote = JSON.parse(JSON.stringify(made.flatMap((call) => evaluator.written(call, true))));
      return () => ({ wrote, used: new Set(made.map(({ tool }) => tool)) });
    };

    it("sends the agent back if the parser changed and no test did", () => {
      const evaluator = ledger.evaluator([
        rule({ when: { finishes: true, wrote: "src/parser/**" }, unless: { wrote: "test/**" } }),
      ]);
      const finish = (...calls: string[]) => evaluator.judgeFinish(after(calls, evaluator))[0]?.why;
      assert.equal(finish("cat src/parser/lexer.ts"), undefined);
      assert.equal(
        finish("touch src/parser/a.ts"),
        "the agent is about to finish, wrote src/parser/a.ts (matches src/parser/**)",
      );
      assert.ok(finish("rm -r src"));
      assert.ok(finish("touch src/parser/a.ts", "npx prettier --write . test"));
      assert.ok(finish("touch src/parser/a.ts", "mkdir -p test/unit"));
      assert.ok(finish("touch src/parser/a.ts", "rm -f test/x test/*.tmp; find test -name x -delete"));
      assert.equal(finish("touch src/parser/a.ts", "rm test/parser.test.ts"), undefined);
      assert.equal(finish("touch src/parser/a.ts", "touch test/a.ts"), undefined);
      assert.deepEqual(evaluator.judge(ledger.call("ls"), after(["rm -r src"], evaluator)).candidates, []);
    });

    it("sends it back if a tool never ran", () => {
      const evaluator = ledger.evaluator([
        rule({ when: { finishes: true }, unless: { used: "run_checks" } }),
        rule({ when: { wrote: "**" } }),
      ]);
      assert.equal(evaluator.judgeFinish(after(["touch a"], evaluator)).length, 1);
      assert.equal(evaluator.judgeFinish(after(["@run_checks {}"], evaluator)).length, 0);
    });

    it("tells what a call writes after another hook has changed its input", () => {
      const evaluator = ledger.evaluator([]);
      const call = ledger.call("touch a");
      evaluator.judge(call, noProgress);
      call.input["command"] = "touch b";
      assert.deepEqual(evaluator.written(call), [ledger.path("b")]);
    });

    it("counts only earlier calls, and is asked for only when the rest holds", () => {
      const when = { runs: "git commit", wrote: "src" };
      assert.equal(why({ when }, "touch src/a && git commit"), undefined);
      ledger.judge({ when }, "git status", () => assert.fail("progress was asked for"));
    });
  });

  describe("conditions that need git or a command", () => {
    const gate = {
      when: { runs: "git commit", uncommitted: "src/money/**" },
      unless: { passes: "npm test" },
    };

    async function settle(spec: RuleSpec, call: string, changed: string[], passing: string[] = []) {
      const ran: string[] = [];
      const probes: Probes = {
        uncommitted: async () => changed.map((file) => ({ path: ledger.path(file), isStale: false })),
        unfinished: () => [],
        passes: async (command) => (
          ran.push(command),
          { passed: passing.includes(command), output: "1 failing" }
        ),
      };
      const [candidate] = ledger.judge(spec, call).candidates;
      return { match: await candidate.open?.settle(probes), ran };
    }

    it("are left open, in words", () => {
      assert.deepEqual(ledger.judge(gate, "git add -A && git commit").candidates[0].open?.conditions, [
        "git reports a change in src/money/**",
        "unless `npm test` passes",
      ]);
    });

    it("give the failing command's output", async () => {
      const { match } = await settle(gate, "git commit", ["src/money/a.ts"]);
      assert.equal(
        match?.why,
        "runs git commit, uncommitted src/money/a.ts (matches src/money/**), `npm test` did not pass",
      );
      assert.equal(match?.output, "1 failing");
    });

    it("are met by a command that passes", async () => {
      assert.deepEqual(await settle(gate, "git commit", ["src/money/a.ts"], ["npm test"]), {
        match: undefined,
        ran: ["npm test"],
      });
    });

    it("run no command unless all else holds", async () => {
      assert.deepEqual(await settle(gate, "git commit", ["README.md"]), { match: undefined, ran: [] });
      const excused = { ...gate, unless: [gate.unless, { uncommitted: "test" }] };
      assert.deepEqual(await settle(excused, "git commit", ["src/money/a.ts", "test/a.ts"]), {
        match: undefined,
        ran: [],
      });
    });

    it("refuse a change that the call has yet to make, whatever else the rule is about", async () => {
      for (const when of [gate.when, [{ runs: "git push" }, gate.when]]) {
        const { match, ran } = await settle(
          { ...gate, when },
          "echo x > src/money/a.ts && git commit -am x",
          [],
          ["npm test"],
        );
        assert.match(match.output, /in a later reply/);
        assert.deepEqual(ran, []);
      }
    });

    it("refuse a commit after a git command that brings in changes of its own", async () => {
      const output = async (first: string) =>
        (await settle(gate, `${first} && git commit -am x`, [], ["npm test"])).match?.output;
      for (const first of [
        "git stash pop",
        "git merge --squash a",
        "git cherry-pick -n a",
        "git reset --soft HEAD~1",
      ])
        assert.match(await output(first), /in a later reply/, first);
      for (const first of ["npm test", "git pull", "git reset", "git reset README.md", "git reset HEAD a"])
        assert.equal(await output(first), undefined, first);
      assert.equal((await settle(gate, "git commit -m x && git stash pop", [])).match, undefined);
    });

    it("take any one of several commands, in when too", async () => {
      const { match, ran } = await settle(
        { when: { tool: "bash", passes: ["a", "b", "c"] } },
        "ls",
        [],
        ["b"],
      );
      assert.ok(match);
      assert.deepEqual(ran, ["a", "b"]);
    });
  });
});
