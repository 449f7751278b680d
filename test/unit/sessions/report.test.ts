import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, it } from "mocha";
import { formatCost, formatCount, formatDuration } from "../../../src/report/format.ts";
import { renderReport } from "../../../src/report/report.ts";
import { Timeline } from "../../../src/sessions/timeline.ts";
import { end, handler, hit, start, turn } from "./support.ts";

function report(records, hits = [], loadout = { tools: {}, sections: {} }, title = "A run") {
  const timeline = new Timeline();
  for (const record of records) timeline.add(record);
  return renderReport({ title, cwd: title, startedAt: 0, timeline, hits }, loadout);
}

const textOf = (page: string) =>
  page
    .replace(/<style>.*<\/style>/s, "")
    .replace(/<[^>]*>/g, " ")
    .replace(/\s+/g, " ");

describe("the run report", () => {
  it("gives the totals, the slowest tool and hook, and the context as an estimate", () => {
    const blocked = [
      start("x", "edit", "f"),
      handler("tool_call", "/h/wall.ts", { callId: "x", ms: 40, blocked: true }),
      end("x"),
    ];
    const slow = [start("y", "bash", "npm test"), end("y", { ms: 2500 })];
    const text = textOf(
      report([...turn("a"), ...turn("b"), ...blocked, ...slow], [], {
        tools: { bash: 400 },
        sections: { rules: 80 },
      }),
    );
    for (const expected of [
      "Completed calls 3",
      "Blocked calls 1",
      "Tokens 20",
      "Cost $1.00",
      "Slowest tool 2.5 s bash · npm test",
      "Slowest hook 40 ms wall · tool_call",
      "(estimate) About 120 tokens",
      "bash 100",
      "rules 20",
    ])
      assert.ok(text.includes(expected), `${expected} in ${text}`);
  });

  it("marks a hit on the turn that it happened in", () => {
    const [first, second, found, third] = [turn("a"), turn("b"), hit({ level: "hard-block" }), turn("c")];
    const columns = report([...first, ...second, ...third], [found]).match(/<g>.*?<\/g>/gs);
    assert.deepEqual(
      columns.map((column) => column.includes("1 hit: guard") && column.includes("■")),
      [false, true, false],
    );
  });

  it("allows its own style and nothing else, and takes every colour from the theme", () => {
    const page = report(turn("a"));
    const [, style] = /<style>(.*)<\/style>/s.exec(page);
    const digest = createHash("sha256").update(style).digest("base64");
    assert.ok(
      page.replaceAll("&#39;", "'").includes(`content="default-src 'none'; style-src 'sha256-${digest}';`),
    );
    assert.doesNotMatch(page, /<script| style=/);
    assert.doesNotMatch(style, /#[0-9a-f]{3}|rgb/i);
  });

  it("shows hostile text as text", () => {
    const text = `"'></title><img src=x>\u202e\x1b`;
    const records = [
      ...turn("a"),
      start("x", text, text),
      handler(text, text, { ms: 9 }),
      end("x", { ms: 9 }),
    ];
    const page = report(
      records,
      [hit({ rule: text, message: text })],
      { tools: { [text]: 1 }, sections: { [text]: 1 } },
      text,
    );
    assert.doesNotMatch(page, /<img|"'>|\u202e/);
    assert.ok(page.includes("&#34;&#39;&#62;&#60;/title&#62;&#60;img src=x&#62;"));
  });

  it("stays small for a very long run, and whole for an empty one", () => {
    const names = Array.from({ length: 5000 }, (_, index) => `${index}${"n".repeat(500)}`);
    const sizes = Object.fromEntries(names.map((name) => [name, 100]));
    const page = report(
      names.flatMap(turn),
      names.map((rule) => hit({ rule, message: rule })),
      { tools: sizes, sections: sizes },
    );
    assert.ok(page.length < 100_000);
    assert.match(page, /Each column sums 84 turns/);
    assert.doesNotMatch(report([]), /NaN|undefined|Infinity/);
  });

  it("rounds figures without ever showing 60 s or 1000 ms", () => {
    const times = [0.04, 3.21, 999.7, 59_990, 61_000, 3_599_900, 5_400_000];
    assert.deepEqual(times.map(formatDuration), [
      "0 ms",
      "3.2 ms",
      "1 s",
      "1 min",
      "1 min 1 s",
      "1 h",
      "1 h 30 min",
    ]);
    assert.deepEqual([0, 0.001, 1.239].map(formatCost), ["$0.00", "<$0.01", "$1.24"]);
  });
});

describe("a count", () => {
  it("is shortened as Intl shortens it", () => {
    const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
    for (const count of [0, 950, 999, 1000, 12_345, 999_949, 999_950, 1_250_000])
      assert.equal(formatCount(count), compact.format(count));
  });
});
