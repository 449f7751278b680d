import assert from "node:assert/strict";
import { describe, it } from "mocha";
import { LEVELS } from "../../../pi-bridge/levels.ts";
import { recordOf } from "../../../src/window/record.ts";
import { hit, tick } from "../sessions/support.ts";

const rule = (level, fields = {}) => ({ kind: "declared", level, levels: [...LEVELS], ...fields });
const many = (count: number, fields = {}) => Array.from({ length: count }, () => hit(fields));
const answered = (count: number, choice: string) => many(count, { level: "soft-block", answer: { choice } });
const recorded = (rule, oldestFirst) =>
  recordOf(
    rule,
    oldestFirst.toReversed().map((hit) => ({ hit })),
  );
const suggested = (rule, hits) => recorded(rule, hits).suggestion?.level;

describe("a rule's record", () => {
  it("counts hits, overrides and retries of a blocked call", () => {
    const call = (print: number) => ({ id: "c", tool: "bash", summary: "", print });
    const blocked = (print: number) => hit({ level: "hard-block", outcome: "blocked", call: call(print) });
    const hits = [
      blocked(1),
      blocked(1),
      blocked(2),
      hit({ call: call(1), answer: { choice: "once" } }),
      hit({ call: call(1) }),
    ];
    tick(3_600_000);
    hits.push(blocked(2));
    assert.deepEqual(recorded(rule("hard-block"), hits), {
      hits: 6,
      last: hits[5].at,
      overrides: 1,
      retries: 2,
      suggestion: undefined,
    });
  });

  it("suggests a step down when people nearly always override", () => {
    const soft = rule("soft-block");
    assert.equal(suggested(soft, [...answered(4, "once"), ...answered(1, "denied")]), "append-context");
    assert.equal(suggested(soft, answered(4, "once")), undefined);
    assert.equal(suggested(soft, [...answered(4, "once"), ...answered(2, "denied")]), undefined);
  });

  it("suggests a step up when it keeps firing, or is always denied", () => {
    assert.equal(suggested(rule("notify"), many(9)), undefined);
    assert.equal(suggested(rule("notify"), many(10)), "append-context");
    assert.equal(suggested(rule("soft-block"), answered(10, "denied")), "hard-block");
    assert.equal(suggested(rule("soft-block"), answered(10, "nobody")), undefined);
  });

  it("starts afresh after a move, and suggests only a level that the rule can take", () => {
    assert.equal(suggested(rule("append-context"), many(30)), undefined);
    assert.equal(suggested(rule("notify", { levels: ["off", "notify"] }), many(30)), undefined);
    assert.equal(suggested(rule("notify", { kind: "automation" }), many(30)), undefined);
    assert.equal(suggested(rule("hard-block"), many(30, { level: "hard-block" })), undefined);
  });
});
