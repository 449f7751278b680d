import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import * as fc from "fast-check";
import { describe, it } from "mocha";
import { rulesFile } from "../../../pi-bridge/layout.ts";
import { weakenings } from "../../../pi-bridge/policy/weakening.ts";
import { cachedParse } from "../../../pi-bridge/rules/cached-parse.ts";
import { parseRulesFile } from "../../../pi-bridge/rules/parse.ts";
import { readRulesFile } from "../../../pi-bridge/rules/read.ts";
import { Rulebook } from "../../../pi-bridge/rules/rulebook.ts";
import { TestProject } from "../../support/project.ts";

const parse = (text, scope = "project") => parseRulesFile(text, "/p/hooklens.jsonc", scope);
const problemsIn = (text) => parse(text).problems.map(({ line, message }) => `${line}: ${message}`);

const CLEAN = `{
  "version": 1,
  "rules": {
    "wall": { "when": { "reads": ".env" }, "level": "hard-block", "message": "No.", "includeUser": true }
  }
}`;

describe("reading a rules file", () => {
  for (const [form, text] of Object.entries({
    "a byte order mark": `\uFEFF${CLEAN}`,
    "CRLF line ends": CLEAN.replaceAll("\n", "\r\n"),
    "comments and trailing commas": CLEAN.replace("true }", "true, /* yes */ }, // the wall"),
    "other letter case": CLEAN.replace(/"(rules|when|reads|level|includeUser)"/g, (key) =>
      key.toUpperCase(),
    ).replace("hard-block", "Hard Block"),
  })) {
    it(`gives the same rules with ${form}`, () => assert.deepEqual(parse(text), parse(CLEAN)));
  }

  it("reports an exception that can never hold at its line, and keeps its rule on", () => {
    const text = `{ "rules": {
      "a": { "when": { "finishes": true }, "unless": [{ "wrote": "test" },
        { "runs": "npm test" }] },
      "b": { "when": { "writes": "a" }, "unless": { "finishes": true } },
      "c": { "when": [{ "finishes": true }, { "tool": "bash" }], "unless": { "runs": "ls" } } } }`;
    assert.equal(parse(text).rules.length, 3);
    assert.match(
      problemsIn(text).join("\n"),
      /^3: Rule "a" .*never hold: "runs".*\n4: Rule "b" .*"finishes".*$/,
    );
  });

  it("reports a pattern that is more than one command, and keeps its rule on", () => {
    const textWith = (runs) => JSON.stringify({ rules: { a: { when: { runs: ["ls", runs] } } } });
    for (const runs of ["git add && git commit", "a || b", "cd x; rm y", "echo > .env", "cat 2>>log"]) {
      assert.match(problemsIn(textWith(runs)).join(), /pattern that can never match/, runs);
      assert.equal(parse(textWith(runs)).rules.length, 1);
    }
    for (const runs of [
      "curl | sh",
      "find -exec rm ;",
      "psql -c 'a; b > c'",
      "pip install a>=2",
      "mysql *;*",
    ])
      assert.deepEqual(problemsIn(textWith(runs)), [], runs);
  });

  it("keeps nothing of a file that names a secret", () => {
    const cached = cachedParse({ read: () => undefined, write: () => assert.fail("written") });
    for (const text of [`{ "automations": { "a": { "Redact": "hunter2" } } }`, `{} // "redact": "hunter2"`])
      assert.deepEqual(cached(text, "/p/hooklens.jsonc", "project"), parse(text));
  });

  it("starts a rule at notify", () => {
    assert.equal(parse(`{ "rules": { "a": { "when": { "tool": "bash" } } } }`).rules[0].level, "notify");
  });

  for (const [entry, problem] of [
    [`{ "when": { "write": "a" } }`, `2: Rule "bad" is not valid: "write" is not a known key.`],
    [`{ "wen": { "writes": "a" } }`, `2: Rule "bad" is not valid: "wen" is not a known key.`],
    [
      `{ "when": [{ "writes": "a" },\n{ "runs": 3 }] }`,
      `3: Rule "bad" is not valid: "runs" must be a text, or a list of them.`,
    ],
    [`{ "when": {} }`, `2: Rule "bad" is not valid: "when" must have at least one key.`],
    [`{ "when": { "writes": "a",\n"writes": "b" } }`, `3: Rule "bad" is not valid: "writes" is given twice.`],
    [`{ "level": "notify" }`, `2: Rule "bad" is not valid: "when" is missing.`],
    [`{ "when": { "finishes": true, "writes": "a" } }`, /use "wrote"/],
    [`{ "when": { "tool": "a" }, "level": "block" }`, /must be one of off, notify/],
    [`{ "when": [{ "tool": "a" },\n{ "writes": "${"{a,b}".repeat(30)}" }] }`, /^3: .*braces in "writes"/],
    [`null`, /must be an object/],
  ]) {
    it(`reports ${entry.replace("\n", " ")} at its line and keeps the other rule`, () => {
      const text = `{ "rules": {\n"bad": ${entry},\n"good": { "when": { "tool": "bash" } } } }`;
      assert.deepEqual(
        parse(text).rules.map(({ name }) => name),
        ["good"],
      );
      (typeof problem === "string" ? assert.equal : assert.match)(problemsIn(text).join(), problem);
    });
  }

  it("keeps both rules of one name, and says so", () => {
    const text = `{ "rules": { "a": { "when": { "tool": "x" } },\n"a": { "when": { "tool": "y" } } } }`;
    assert.equal(parse(text).rules.length, 2);
    assert.deepEqual(problemsIn(text), [`2: Rule "a" is given twice; rename one.`]);
  });

  it("reports a bad automation or setting, and keeps the rest", () => {
    const text = `{ "askSeconds": 0, "automations": { "a": { "redact": "(" }, "b": { "trunc": 1 }, "c": { "truncate": 9 } } }`;
    assert.match(
      problemsIn(text).join("\n"),
      /"askSeconds".*above 0.*\n.*"a".*Invalid regular expression.*\n.*"b".*it needs/,
    );
    assert.deepEqual(
      parse(text).automations.map(({ name }) => name),
      ["c"],
    );
  });

  for (const [text, cause] of [
    [`{ "version": 2, "rules": oops`, /format version 2/],
    [`{ "rules": { “a”: {} } }`, /not valid JSON/],
    [`{ "rule": { "a": {} } }`, /"rule" is not a known key/],
    [`{ "rules": [] }`, /must be an object/],
    [`[]`, /one object/],
    ["[".repeat(100_000), /nested too deeply/],
  ]) {
    it(`refuses the whole of ${text.slice(0, 30)}`, () =>
      assert.match(parse(text).unreadable.message, cause));
  }

  it("names the cause where the file is not UTF-8, too large or a folder", () => {
    const project = new TestProject();
    const file = rulesFile(project, "project");
    const causeFor = (bytes) => readRulesFile(project.write(file, bytes), "project").unreadable.message;
    assert.match(causeFor(Buffer.from(`\uFEFF${CLEAN}`, "utf16le")), /utf-8/);
    assert.match(causeFor(" ".repeat(6 * 2 ** 20)), /limit of 5 MB/);
    mkdirSync(rulesFile(project, "personal"), { recursive: true });
    assert.match(readRulesFile(project, "personal").unreadable.message, /not a file/);
  });

  it("never loses a rule to a damaged file without a report", () => {
    const damage = fc.tuple(fc.nat(CLEAN.length), fc.nat(8), fc.string({ maxLength: 3 }));
    const property = fc.property(damage, ([at, length, text]) => {
      const { rules, problems } = parse(CLEAN.slice(0, at) + text + CLEAN.slice(at + length));
      assert.ok(rules.length === 1 || problems.length > 0);
    });
    return fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it("gives the same from the cache, however the text changes between two readings", () => {
    const kept = new Map();
    let writes = 0;
    const cached = cachedParse({
      read: (name) => kept.get(name),
      write: (name, make) => (writes++, kept.set(name, make())),
    });
    const property = fc.property(
      fc.nat(CLEAN.length - 1),
      fc.constantFrom("a", '"', " ", "é", "1"),
      (at, char) => {
        const text = CLEAN.slice(0, at) + char + CLEAN.slice(at + 1);
        assert.deepEqual(cached(text, "/p/hooklens.jsonc", "project"), parse(text));
        const before = writes;
        assert.deepEqual(cached(text, "/p/hooklens.jsonc", "project"), parse(text));
        assert.equal(writes, before);
      },
    );
    return fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("weakenings", () => {
  const book = (content) => new Rulebook({ root: "/p", agentDir: "/a" }, [parse(JSON.stringify(content))]);
  const rule = { when: { writes: "a" }, level: "soft-block" };
  const base = { wrappers: ["rtk"], rules: { a: rule }, automations: { b: { truncate: 9 } } };

  for (const [change, expected] of [
    [{ rules: { z: rule, a: { ...rule, level: "hard-block", message: "New words." } } }, []],
    [{ rules: {} }, [`"a" was removed`]],
    [{ rules: { a: { ...rule, unless: { tool: "write" } } } }, [`"a" has a different "unless"`]],
    [{ rules: { a: { ...rule, override: "agent" } } }, [`"a" has a different "override"`]],
    [{ selfGuard: "notify" }, [`"self-guard" went from soft-block down to notify`]],
    [{ automations: { b: { truncate: 9, enabled: false } } }, [`"b" was switched off`]],
    [{ hooks: { c: { hook: "c.ts", event: "tool_call", level: "off" } } }, [`"c" is now held at off`]],
    [{ wrappers: [] }, [`"rtk" is no longer a wrapper`]],
  ]) {
    it(`finds ${expected[0] ?? "none in a raise"}`, () => {
      assert.deepEqual(weakenings(book(base), book(Object.assign({}, base, change))), expected);
    });
  }
});
