import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "mocha";
import type { Hit, Saying } from "../../../pi-bridge/hit.ts";
import type { Level } from "../../../pi-bridge/levels.ts";
import { attribute } from "../../../src/authoring/hooks/attribute.ts";
import { FIXTURES, hookWith, Workbench } from "./workbench.ts";

function attributed(bench: Workbench, level: Level, ...said: Saying[]) {
  const [{ file, name }] = bench.hooks;
  const hit = {
    id: "h",
    rule: name,
    level,
    message: "As recorded.",
    event: "tool_call",
    hook: { file, handler: 0, said },
  };
  return attribute(hit as Hit, bench.hooks).map((each) => [
    each.id,
    each.rule.replace(/^.*\//, ""),
    each.level,
    each.message,
  ]);
}

const mixed = () => new Workbench().withCopy(join(FIXTURES, "17-mixed-levels-one-handler.ts"));
const DOCS = "Docs edits get a spelling pass.";
const PDF = "PDFs are exported, never typed.";

describe("attributing a hook's hit", () => {
  it("gives one hit for each rule that spoke", () => {
    assert.deepEqual(
      attributed(mixed(), "hard-block", { voice: "notify", text: DOCS }, { voice: "block", text: PDF }),
      [
        ["h", "docs-edits-get", "notify", DOCS],
        ["h/1", "pdfs-exported-never", "hard-block", PDF],
      ],
    );
  });

  it("knows a hit from before the rule was moved", () => {
    const bench = mixed();
    bench.move(2, "off");
    assert.deepEqual(attributed(bench, "hard-block", { voice: "block", text: PDF }), [
      ["h", "pdfs-exported-never", "hard-block", "As recorded."],
    ]);
  });

  it("gives a refusal that several dialogs share to the one that was asked", () => {
    const dialog = (word) =>
      `if (${word} && !(await ctx.ui.confirm("Sure?", "Run ${word}?"))) return { block: true, reason: "Denied" };`;
    const bench = new Workbench().withHook("guard.ts", hookWith(`${dialog("one")}\n${dialog("two")}`));
    const hits = attributed(
      bench,
      "soft-block",
      { voice: "ask", text: "Run two?" },
      { voice: "block", text: "Denied" },
    );
    assert.deepEqual(hits, [["h", "run-two", "soft-block", "As recorded."]]);
  });

  it("leaves a hit that no rule accounts for as it is", () => {
    assert.deepEqual(attributed(mixed(), "notify", { voice: "notify", text: "Other." }), [
      ["h", "17-mixed-levels-one-handler", "notify", "As recorded."],
    ]);
  });
});
