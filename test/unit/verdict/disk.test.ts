import assert from "node:assert/strict";
import { before, describe, it } from "mocha";
import { Ledger, RULES } from "./ledger.ts";

describe("verdicts that hang on what is on disk", () => {
  describe("a shell script", () => {
    const clean = '#!/usr/bin/env bash\ncd "$(dirname "${BASH_SOURCE[0]}")/.."\nrm -rf "${1:-dist}"\n';
    let ledger: Ledger;
    before(() => {
      ledger = new Ledger({ "scripts/build.sh": clean, "scripts/edited.sh": "true\n" });
      for (const file of [
        "scripts/new.sh",
        "scripts/edited.sh",
        "scripts/tidy",
        "node_modules/.bin/tool",
        ".venv/bin/activate",
      ])
        ledger.write(file, clean);
      ledger.write("saved.sh", "\uFEFF#!/bin/sh\r\nrm dist/app.js\r\n");
      ledger.write("outer.sh", "sh outer.sh; . scripts/new.sh\n");
      ledger.write("long.sh", `rm dist/app.js\n${"# more\n".repeat(3000)}`);
      ledger.write("tool", "#!/usr/bin/env ruby\nrm = dist\nrm dist/app.js\n");
      ledger.write(".env", "KEY=first second-half\n");
    });
    const writesDist = (command: string) => ledger.hits(RULES["no-dist-edits"], command);

    it("is followed if it is new or changed", () => {
      for (const command of [
        "bash scripts/new.sh",
        "cd scripts && ./new.sh",
        "source scripts/new.sh",
        "scripts/edited.sh",
        "sudo scripts/tidy",
        "./saved.sh",
        "sh outer.sh",
      ])
        assert.ok(writesDist(command), command);
    });

    it("gets its arguments, and still counts as a program", () => {
      assert.ok(!writesDist("bash scripts/new.sh docs"));
      assert.ok(ledger.hits({ runs: "new.sh --prod" }, "bash scripts/new.sh --prod"));
    });

    it("is only marked unsure if it is committed, installed, long or not for a shell", () => {
      for (const command of [
        "bash scripts/build.sh",
        "./scripts/build.sh",
        "node_modules/.bin/tool",
        ". .venv/bin/activate",
        "sh long.sh",
        "./tool",
      ]) {
        const { candidates, unsure } = ledger.judge({ when: RULES["no-dist-edits"] }, command);
        assert.deepEqual(candidates, [], command);
        assert.match(unsure[0], /cannot be seen/, command);
      }
    });

    it("is not followed where it is only named or checked", () => {
      for (const command of ["cat scripts/new.sh", "bash -n scripts/new.sh", "chmod +x scripts/new.sh"])
        assert.ok(!writesDist(command), command);
    });

    it("is never a file of secrets, whose words would end up in the reasons", () => {
      assert.deepEqual(ledger.judge({ when: { runs: "second-half" } }, "source .env"), {
        candidates: [],
        unsure: ["what .env does cannot be seen"],
      });
    });
  });

  describe("a Python or JavaScript file", () => {
    const python = "#!/usr/bin/env python3\nopen('dist/app.js', 'w')\n";
    const script = "import { rmSync } from 'node:fs';\nrmSync(process.argv[2] ?? 'dist/app.js');\n";
    let ledger: Ledger;
    before(() => {
      ledger = new Ledger({ "build.py": python, "build.mjs": "" });
      ledger.write("fix.py", python).write("fix.mjs", script).write("build.mjs", script);
      ledger.write("parsed.py", "import argparse\n").write(".venv/site-packages/tool.py", python);
    });
    const writesDist = (command: string) => ledger.hits(RULES["no-dist-edits"], command);

    it("is followed if it is new", () => {
      for (const command of [
        "python3 fix.py",
        "./fix.py",
        "uv run fix.py",
        "node fix.mjs",
        "deno run -A fix.mjs",
      ])
        assert.ok(writesDist(command), command);
    });

    it("is still taken to use the files that it is given", () => {
      assert.ok(writesDist("python3 parsed.py --output dist/a.js"));
    });

    it("is not followed if it is tracked, installed or only named", () => {
      for (const command of [
        "python3 build.py",
        "node build.mjs",
        "python .venv/site-packages/tool.py",
        "node --check fix.mjs",
      ])
        assert.ok(!writesDist(command), command);
    });
  });

  describe("git with no path", () => {
    let ledger: Ledger;
    before(() => {
      ledger = new Ledger();
      ledger.write(".gitignore", ".env\n");
      ledger.write(".env", "KEY=new\n");
      ledger.write("src/parser/lexer.ts", "changed\n");
      ledger.write("secrets/new.key", "untracked\n");
    });

    it("shows the guarded files that have changed, and no others", () => {
      for (const command of ["git diff", "git diff HEAD | head", "cd src && git --no-pager diff main"]) {
        assert.ok(ledger.hits({ reads: ".env" }, command), command);
        assert.ok(!ledger.hits({ reads: "secrets" }, command), command);
      }
      for (const command of [
        "git diff --stat",
        "git diff --name-only",
        "git diff -- src",
        "git diff -- ':!.env'",
      ])
        assert.ok(!ledger.hits({ reads: ".env" }, command), command);
    });

    it("is marked unsure where it shows commits or the index", () => {
      for (const command of [
        "git diff --cached",
        "git diff a b",
        "git diff a..b",
        "git show",
        "git log -p",
        "git stash show -p",
      ]) {
        const { candidates, unsure } = ledger.judge({ when: { reads: ".env" } }, command);
        assert.deepEqual(candidates, [], command);
        assert.match(unsure[0], /are not known/, command);
      }
    });

    it("passes the changed files on", () => {
      for (const command of [
        "git diff | git apply -R",
        "git status -s | cut -c4- | xargs touch",
        "git diff --name-only HEAD | xargs rm",
      ]) {
        assert.ok(ledger.hits(RULES["parser-guard"], command), command);
        assert.ok(!ledger.hits(RULES["no-dist-edits"], command), command);
      }
    });
  });
});
