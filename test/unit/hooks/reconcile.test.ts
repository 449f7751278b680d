import assert from "node:assert/strict";
import { describe, it } from "mocha";
import { fingerprint } from "../../../pi-bridge/hit.ts";
import type { Level } from "../../../pi-bridge/levels.ts";
import { reconcile } from "../../../src/authoring/hooks/reconcile.ts";
import { hookWith, Workbench } from "./workbench.ts";

const WARNING = 'if (event.input.a) ctx.ui.notify("First.", "warning");';
const BLOCKS =
  'if (event.input.a) return { block: true, reason: "First." };\nif (event.input.b) return { block: true, reason: "Second." };';
const REFRESH = [{ event: "tool_call", handler: 0 }];

/** The live edit for a session that loaded the hook with its first rule at `from`. */
function editFor(text: string, from: Level, to: Level) {
  const bench = new Workbench().withHook("guard.ts", text);
  bench.move(0, from);
  const loaded = bench.source;
  bench.move(0, to);
  const { adjustments, refresh, pending, print } = reconcile(bench.hooks[0], loaded, bench.source);
  assert.equal(print, fingerprint(bench.source));
  return { adjustments, refresh, pending };
}

describe("bringing a loaded hook into line", () => {
  it("adjusts what the loaded handler says, where that is exact", () => {
    assert.deepEqual(editFor(hookWith(WARNING), "notify", "hard-block"), {
      adjustments: [{ rule: "guard", event: "tool_call", says: { notify: ["First."] }, level: "hard-block" }],
      refresh: [],
      pending: [],
    });
    assert.deepEqual(editFor(hookWith(WARNING), "soft-block", "off").adjustments[0].says, {
      ask: ["First."],
      block: ["First. (*.)"],
    });
  });

  it("needs nothing once the rule is back where it was loaded", () => {
    assert.deepEqual(editFor(hookWith(WARNING), "off", "off"), { adjustments: [], refresh: [], pending: [] });
  });

  it("refreshes a handler with no state where no adjustment would do", () => {
    const constants = 'const WORDS = new Set(["a"]);\nconst has = (x) => WORDS.has(x);';
    assert.deepEqual(
      editFor(hookWith(`if (!has(event.toolName)) return;\n${WARNING}`, constants), "off", "notify").refresh,
      REFRESH,
    );
    assert.deepEqual(editFor(hookWith(BLOCKS), "hard-block", "notify"), {
      adjustments: [],
      refresh: REFRESH,
      pending: [],
    });
  });

  for (const [top, use] of [
    ["let count = 0;", "count++;"],
    ["let isOn = true;\nexport const stop = () => (isOn = false);", "if (!isOn) return;"],
    ["const seen = [];\nremember(seen);", "if (seen.length) return;"],
    ["const ROWS = [{ hits: 0 }];", "for (const row of ROWS) row.hits++;"],
    ["const started = Date.now();", "if (started > 0) return;"],
    ["const WORD = /a/g;", "if (WORD.test(event.toolName)) return;"],
    ['import { store } from "some-store";', "if (store.isOpen) return;"],
    ["", 'await pi.exec("git", ["status"]);'],
  ])
    it(`leaves a lowering that could hide a block pending, given: ${use}`, () => {
      const edit = editFor(hookWith(`${use}\n${BLOCKS}`, top), "hard-block", "notify");
      assert.deepEqual(edit, { adjustments: [], refresh: [], pending: ["guard/first"] });
    });

  it("gives up on texts that differ by more than levels", () => {
    const bench = new Workbench().withHook("guard.ts", hookWith(WARNING));
    const loaded = bench.source;
    bench.move(0, "soft-block");
    for (const current of [
      bench.source.replace("input.a", "input.b"),
      bench.source.replace("First", "Last"),
      "export {",
    ])
      assert.equal(reconcile(bench.hooks[0], loaded, current), undefined);
  });
});
