import assert from "node:assert/strict";
import { before, describe, it } from "mocha";
import { Ledger, noProgress, rule, RULES } from "./ledger.ts";

const nest = (open: string, close: string, depth: number) =>
  `${open.repeat(depth)}true${close.repeat(depth)}`;
const chain = (count: number, link: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => link(index)).join("\n");

const REFUSED: Record<string, [string, RegExp]> = {
  "a huge command": [`echo ${"a".repeat(4_000_000)}`, /longer than 4,000,000 characters; write/],
  "deep substitutions": [nest("echo $(", ")", 100), /more than 64 levels/],
  "very deep subshells": [nest("( ", " )", 50_000), /more than 64 levels/],
  "many wrappers": [nest("sudo ", "", 100), /more than 64 levels/],
  "an eval of itself": ["a='eval $a'; eval $a", /more than 64 levels/],
  "deep inline code": [`python -c '${nest("(", ")", 5000)}'`, /more than 64 levels/],
  "multiplying braces": [`echo ${"{a,b}".repeat(40)}`, /more than 200,000 words/],
  "nested loops": [nest("for a in {1..99}; do ", "; done", 5), /more than 200,000 words/],
  "doubling functions": [
    `${chain(25, (n) => `f${n}() { f${n + 1}; f${n + 1}; }`)}\nf0`,
    /more than 200,000 words/,
  ],
  "a doubling variable": [`a=x; ${"a=$a$a; ".repeat(60)}`, /more than 32,000,000 characters/],
  "a doubling file": [`echo x > f; ${"cat f f > f; ".repeat(60)} sh f`, /more than 32,000,000 characters/],
};

const ORDINARY: Record<string, string> = {
  "a 1 MB heredoc": `cat > a.txt <<'EOF'\n${"rm -rf $(dist) {a,b} > *\n".repeat(42_000)}EOF`,
  "a 1 MB heredoc with variables": `cat > a.txt <<EOF\n${"the value is $HOME/x.\n".repeat(48_000)}EOF`,
  "1 MB of Python": `python3 - <<'EOF'\n${"for a in b: total = add(total, [1, 'two'])\n".repeat(24_000)}EOF`,
  "a 1 MB argument": `git commit -m "${"a, {b} * ".repeat(110_000)}"`,
  "5,000 commands": chain(5000, (n) => `echo ${n} >> log.txt`),
  "an editor fed blank lines": `echo '${"\n".repeat(200_000)}' | vim a`,
  "a long chain of members": `python -c '${"a.".repeat(50_000)}a'`,
  "a long path to a script": `node ${"node_modules/".repeat(20_000)}`,
  "a loop over 100,000 lines": `while read -r a b; do echo "$a"; echo "$b"; done <<EOF\n${"a b\n".repeat(100_000)}EOF`,
  "a long count": "for i in {1..1000000}; do echo $i; done",
  "a recursive function": 'visit() { for f in "$1"/*; do visit "$f"; done; }; visit .',
  "patterns that would hang a regular expression": `ls ${"*a".repeat(40)}b; find . -name '${"*?".repeat(40)}b' -regex '(a*)*b' | grep -E '(.*)*x' | xargs ls`,
};

describe("limits", () => {
  let ledger: Ledger;
  before(() => void (ledger = new Ledger({ ["a".repeat(200)]: "" })));

  for (const [name, [command, reason]] of Object.entries(REFUSED)) {
    it(`refuses ${name} by name`, () => {
      const { candidates, unsure } = ledger.judge({ when: { writes: "dist" } }, command);
      assert.match(candidates[0].why, reason);
      assert.match(unsure[0], reason);
    });
  }

  for (const [name, command] of Object.entries(ORDINARY)) {
    it(`sees past ${name}`, () => {
      const { candidates } = ledger.judge({ when: { writes: "dist" } }, `${command}\ntouch dist/a`);
      assert.equal(candidates[0].why, "writes dist/a (matches dist)");
    });
  }

  it("refuses only for a blocking rule that might apply", () => {
    const rules = [
      rule({ when: RULES["no-force-push"], level: "soft-block" }, "asks"),
      rule({ when: RULES["no-force-push"], level: "notify" }, "warns"),
      rule({ when: { tool: "write", writes: "dist" } }, "other tool"),
      rule({ when: { finishes: true } }, "finish"),
    ];
    const { candidates } = ledger.evaluator(rules).judge(ledger.call(nest("echo $(", ")", 100)), noProgress);
    assert.deepEqual(
      candidates.map((hit) => hit.rule.name),
      ["asks"],
    );
  });

  it("searches a large folder within bounds", () => {
    const project = new Ledger();
    for (let index = 0; index < 2100; index++) project.write(`lib/${index}.ts`, "");
    assert.ok(project.hits(RULES["parser-guard"], "find . -name '*.ts' | xargs rm"));
    assert.ok(!project.hits(RULES["no-dist-edits"], "find . -name '*.ts' | xargs rm"));
    assert.equal(project.judge({ when: { writes: "lib" } }, "rm -r lib").candidates[0].files.length, 1000);
    const [refusal] = project.judge(
      { when: { reads: "**/*.pem" } },
      "grep -r a lib; ".repeat(120),
    ).candidates;
    assert.match(refusal.why, /reaches more than 250,000 files; name a smaller folder/);
  });

  it("takes input of the wrong shape", () => {
    for (const call of [
      "@bash {}",
      '@write {"path":7}',
      '@read {"path":"file://%"}',
      '@read {"path":"a\\u0000b"}',
      '@edit {"path":"a","edits":null}',
    ]) {
      assert.ok(!ledger.hits([{ reads: "dist" }, { contains: "x" }], call), call);
    }
  });
});
