import assert from "node:assert/strict";
import { describe, it } from "mocha";
import { beforeLinks, commandLink, markdown, plain } from "../../../src/window/text.ts";
import { typedCall } from "../../../src/window/typed-call.ts";
import { ago } from "../../../src/window/wording.ts";

describe("text in the editor", () => {
  it("breaks up icons and links, and changes nothing that can be seen", () => {
    const text = "echo $(date) [a](command:b)";
    assert.doesNotMatch(plain(text), /[$\]]\(/);
    assert.equal(plain(text).replaceAll("\u2060", ""), text);
  });

  it("is not fooled by a control character inside the markup", () => {
    assert.doesNotMatch(plain("[a]\u0007(command:b) $\u202e(bug)"), /[$\]]\(|\u202e/);
  });

  it("leaves no bracket open for a link that follows to close", () => {
    assert.equal(beforeLinks("[a] [ -f x ] [[b"), "[a] [ -f x ] ［［b");
  });

  it("escapes all of Markdown's punctuation, and keeps line breaks without starting a code block", () => {
    assert.equal(markdown("*a* <b>\n    http://c"), "\\*a\\* \\<b\\>  \nhttp\\:\\/\\/c");
  });

  it("keeps a link whole whatever its arguments hold", () => {
    assert.match(
      commandLink("Go", "hooklens.openRule", { ruleKey: "a) (b" }),
      /^\[Go\]\(command:[^()\s]+\)$/,
    );
  });

  it("says how long ago", () => {
    const minutes = [0.5, 59, 60, 24 * 60, 72 * 60].map((count) => ago(0, count * 60_000));
    assert.deepEqual(minutes, ["just now", "59 min ago", "1 h ago", "1 day ago", "3 days ago"]);
  });
});

describe("a typed call", () => {
  for (const [line, tool, input] of [
    ["git push -f", "bash", { command: "git push -f" }],
    ['read "my notes.txt"', "read", { path: "my notes.txt" }],
    ["write dist/a.js", "write", { path: "dist/a.js", content: "" }],
    ['grep {"pattern": "a"}', "grep", { pattern: "a" }],
    ["touch {a,b}.txt", "bash", { command: "touch {a,b}.txt" }],
  ] as const)
    it(`reads ${line}`, () => assert.deepEqual(typedCall(line, "/p"), { tool, input, cwd: "/p" }));
});
