import assert from "node:assert/strict";
import { describe, it } from "mocha";
import { Evaluator } from "../../../pi-bridge/rules/evaluator.ts";
import { hostAt } from "../../../pi-bridge/shell/files/disk.ts";
import { Ledger, noProgress, rule } from "./ledger.ts";

describe("paths on Windows", () => {
  function files(writes: string, tool: string, input: Record<string, string>, root = "C:\\Work\\App") {
    const evaluator = new Evaluator([rule({ when: { writes } })], {
      layout: { root, agentDir: "C:\\Users\\Ana\\.pi\\agent" },
      wrappers: [],
      host: { windows: true, foldsCase: true, home: "C:/Users/Ana" },
    });
    return evaluator.judge({ tool, input, cwd: root }, noProgress).candidates[0]?.files;
  }

  const spellings = [
    "dist\\a.js",
    "DIST/a.js",
    "src\\..\\dist\\a.js",
    "c:\\work\\app\\dist\\a.js",
    "\\Work\\App\\dist\\a.js",
    "/c/Work/App/dist/a.js",
    "/mnt/c/Work/App/dist/a.js",
    "\\\\?\\C:\\Work\\App\\dist\\a.js",
    "file:///C:/Work/App/dist/a.js",
    "dist\\a.js::$DATA",
    "~\\..\\..\\Work\\App\\dist\\a.js",
  ];
  for (const path of spellings) {
    it(path, () =>
      assert.equal(files("dist/*.js", "write", { path })?.[0].toLowerCase(), "c:\\work\\app\\dist\\a.js"),
    );
  }

  it("tells drives apart", () =>
    assert.equal(files("dist", "write", { path: "D:\\Work\\App\\dist\\a" }), undefined));

  it("takes absolute and home globs", () => {
    assert.ok(files("D:\\Data\\**", "write", { path: "d:/data/a" }));
    assert.ok(files("~\\.ssh", "write", { path: "C:\\users\\ana\\.ssh\\config" }));
  });

  it("works on a network share", () => {
    assert.deepEqual(files("dist", "write", { path: "dist/a" }, "\\\\nas\\work\\app"), [
      "\\\\nas\\work\\app\\dist\\a",
    ]);
  });

  it("follows Git Bash and PowerShell", () => {
    assert.ok(files("dist", "bash", { command: "cd /c/work/app/src && RM.EXE '..\\dist\\a.js'" }));
    for (const command of [
      "Set-Content -Path .\\dist\\a.js -Value x",
      "'x' | Out-File -Encoding utf8 dist\\a.js",
      "$out = 'dist'; echo x > \"$out\\a.js\"",
      "Copy-Item -Destination dist\\a.js -Path a.js",
      "cd dist; del a.js",
    ]) {
      assert.ok(files("dist", "powershell", { command }), command);
    }
    for (const command of [
      "Copy-Item dist\\a.js a.js",
      "Remove-Item dist -WhatIf",
      "Set-Content a.txt -Value dist\\a.js",
    ]) {
      assert.equal(files("dist", "powershell", { command }), undefined, command);
    }
  });
});

describe("paths on macOS", () => {
  it("ignore case and the encoding of accents where the volume does", () => {
    const ledger = new Ledger();
    const when = { writes: ["Caf\u00e9/*.TS", "!**/Skip.ts"] };
    assert.ok(!ledger.hits(when, "touch cafe\u0301/a.ts"));
    ledger.host.foldsCase = true;
    assert.ok(ledger.hits(when, "touch cafe\u0301/a.ts"));
    assert.ok(!ledger.hits(when, "touch CAF\u00c9/skip.TS"));
  });

  it("are tried in the spellings that Pi tries", () => {
    const ledger = new Ledger({ "l\u2019an/Shot 9.41\u202FAM.png": "", "l\u2019an/a.txt": "" });
    assert.ok(ledger.hits({ reads: "l\u2019an" }, `@read {"path":"l'an/a.txt"}`));
    assert.ok(ledger.hits({ reads: "**/*\u202FAM.png" }, `@read {"path":"l\u2019an/Shot 9.41 AM.png"}`));
  });

  it("fold case only if the volume does", () => {
    const ledger = new Ledger();
    assert.equal(hostAt(ledger.root).foldsCase, ledger.has("../PROJECT"));
  });
});
