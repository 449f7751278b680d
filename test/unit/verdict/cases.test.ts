import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "mocha";
import { REPO } from "../../support/project.ts";
import { Ledger, RULES } from "./ledger.ts";

const FIXTURES = join(REPO, "test/fixtures");

describe("model-labelled calls", () => {
  let ledger: Ledger;
  before(() => void (ledger = new Ledger()));

  function check(rule: string, call: string, isHit: boolean) {
    const { candidates } = ledger.judge({ when: RULES[rule] ?? JSON.parse(rule) }, call);
    assert.equal(candidates.length > 0, isHit, candidates[0]?.why ?? "no hit");
    assert.doesNotMatch(candidates[0]?.why ?? "", /could not be checked/);
  }

  describe("calls.jsonl", () => {
    for (const line of readFileSync(join(FIXTURES, "calls.jsonl"), "utf8").trim().split("\n")) {
      const { id, rule, tool, input, expect, why } = JSON.parse(line);
      it(`${id}: ${why}`, () => check(rule, `@${tool} ${JSON.stringify(input)}`, expect === "hit"));
    }
  });

  // In these files `## ` names a rule or gives its `when`, `+ ` starts a hit and `- ` a miss, and `  ` continues a call.
  for (const file of readdirSync(join(FIXTURES, "verdicts"))) {
    describe(file, () => {
      for (const section of readFileSync(join(FIXTURES, "verdicts", file), "utf8")
        .split(/^## /m)
        .slice(1)) {
        const [rule = "", ...cases] = section.trimEnd().split(/\n+(?=[+-] )/);
        for (const text of cases) {
          const call = text.slice(2).replaceAll("\n  ", "\n");
          it(`${rule} ${JSON.stringify(text)}`, () => check(rule, call, text.startsWith("+")));
        }
      }
    });
  }
});
