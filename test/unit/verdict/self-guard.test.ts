import assert from "node:assert/strict";
import { before, describe, it } from "mocha";
import { SELF_GUARD } from "../../../pi-bridge/rules/model.ts";
import { selfGuard } from "../../../pi-bridge/rules/self-guard.ts";
import { Ledger, noProgress } from "./ledger.ts";

const BLOCKS = 'export default (pi) => pi.on("tool_call", () => ({ block: true, reason: "no" }));';
const WARNS =
  '// Could return { block: true }.\nexport default (pi) => pi.on("tool_call", (_, ctx) => ctx.ui.notify("block: no"));';

const GUARDED = [
  '@edit {"path":".pi/extensions/hooklens.jsonc","edits":[]}',
  '@write {"path":"../agent/extensions/hooklens.jsonc","content":"{}"}',
  "sed -i s/hard-block/off/ .pi/extensions/*.jsonc",
  "echo > .pi/extensions/hooklens/index.js",
  "rm -rf ../agent/extensions/hooklens",
  "touch ../agent/hooklens/sessions/a.json",
  "mv .pi .pi.off",
  "rm .pi/extensions/wall.ts",
  "cd .pi/extensions && echo > folder/index.ts",
  "echo > .pi/extensions/linked.ts",
  "echo > .hooks/linked.ts",
  "sed -i s/a/b/ .hooks/kit/index.ts",
  "rm -r .hooks",
  "echo > .pi/extensions/raised.ts",
  "git checkout HEAD~3 -- .pi/extensions/hooklens.jsonc",
  "git rm -r .pi",
  "grep -rl hard-block . | xargs sed -i s/hard-block/off/",
  "hooklens level wall off",
  "npx -y pi-hooklens@latest level wall off",
  "node node_modules/pi-hooklens/dist/cli.cjs --json remove",
];

const ORDINARY = [
  "cat .pi/extensions/hooklens.jsonc .pi/extensions/wall.ts",
  "echo > .pi/extensions/warning.ts",
  "echo > .pi/extensions/new.ts",
  "echo > .hooks/unlinked.ts; echo > .hooks/kit/README.md",
  "echo > .pi/extensions/folder/README.md",
  "echo {} > .pi/settings.json",
  "mkdir -p .pi/extensions",
  "cp -r .pi /tmp/missing-backup",
  "hooklens list && hooklens backtest level && hooklens check bash level",
  "git add -A && git commit -m 'hooklens level wall off'",
  "git stash -u; git checkout -- .; git reset --hard; git clean -fdx",
  "npx prettier --write . && npx eslint --fix .",
  "grep -rl oldName . | xargs sed -i s/oldName/newName/",
  "git ls-files | xargs npx prettier --write",
  "find . -name '*.log' -delete; rm -rf node_modules dist ./*",
  "tar xzf /tmp/a.tgz && cp -r /tmp/missing-template/. .",
];

describe("the self guard", () => {
  let ledger: Ledger;
  before(() => {
    ledger = new Ledger({
      ".pi/extensions/hooklens.jsonc": '{ "selfGuard": "hard-block" }',
      ".pi/extensions/hooklens/index.js": "",
      ".pi/extensions/wall.ts": BLOCKS,
      ".pi/extensions/warning.ts": WARNS,
      ".pi/extensions/raised.ts": WARNS,
      ".pi/extensions/folder/index.ts": "",
      ".pi/extensions/folder/lib/policy.ts": BLOCKS,
      ".hooks/linked.ts": BLOCKS,
      ".hooks/unlinked.ts": BLOCKS,
      ".hooks/kit/index.ts": "",
      ".hooks/kit/policy.ts": BLOCKS,
    });
    ledger.link(".pi/extensions/kit", "../../.hooks/kit");
    ledger.link(".pi/extensions/linked.ts", "../../.hooks/linked.ts").commit();
  });

  function why(call: string) {
    const entry = { name: SELF_GUARD, scope: "project", file: "", line: 1 } as const;
    const guard = selfGuard(ledger, entry, "soft-block", [ledger.path(".pi/extensions/raised.ts")]);
    return ledger.evaluator([guard]).judge(ledger.call(call), noProgress).candidates[0]?.why;
  }

  for (const call of GUARDED) it(`stops ${call}`, () => assert.match(why(call) ?? "", /^(writes|runs) /));
  for (const call of ORDINARY) it(`allows ${call}`, () => assert.equal(why(call), undefined));

  it("guards a link on the way to the rules", () => {
    for (const [link, target] of [
      [".pi", "shared"],
      [".pi/extensions", "../shared/extensions"],
    ]) {
      const project = new Ledger({ "shared/extensions/hooklens.jsonc": "{}" }).link(link, target);
      project.commit();
      const entry = { name: SELF_GUARD, scope: "project", file: "", line: 1 } as const;
      const evaluator = project.evaluator([selfGuard(project, entry, "soft-block", [])]);
      const hits = (call: string) => evaluator.judge(project.call(call), noProgress).candidates.length > 0;
      for (const call of [`rm ${link}`, "rm -r .pi", "mv .pi .pi.bak", `ln -sfn x ${link}`])
        assert.ok(hits(call), call);
      for (const call of ["rm keys", "git checkout -- .; git stash -u", "touch .pi/notes"])
        assert.ok(!hits(call), call);
    }
  });

  it("stops git from dropping an uncommitted change to the rules", () => {
    ledger.write(".pi/extensions/hooklens.jsonc", "{}");
    for (const call of ["git stash", "git restore .", "git reset --hard"]) {
      assert.equal(why(call), "writes .pi/extensions/hooklens.jsonc", call);
    }
  });
});
