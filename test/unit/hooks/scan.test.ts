import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "mocha";
import { fits } from "../../../pi-bridge/adjustment.ts";
import { SHAPES } from "./shapes.ts";
import { EXAMPLES, FIXTURES, hookWith, Workbench } from "./workbench.ts";

const rulesOf = (body: string, top = "", event = "tool_call") =>
  new Workbench().withHook("guard.ts", hookWith(body, top).replace("tool_call", event)).rules;
const summary = (rules) => rules.map(({ level, message }) => `${level} ${message}`);

describe("the rules of a hand-written hook", () => {
  for (const { file, event, level, message, siblings = [] } of JSON.parse(
    readFileSync(join(FIXTURES, "shapes.json"), "utf8"),
  ))
    it(`are found in ${file}`, () => {
      const { rules } = new Workbench().withCopy(join(FIXTURES, file.split("/")[0]));
      for (const [index, expected] of [{ level, message }, ...siblings].entries()) {
        assert.deepEqual([rules[index].event, rules[index].level], [event, expected.level]);
        assert.ok(fits(rules[index].message.replaceAll("…", "*"), expected.message), rules[index].message);
      }
      if (siblings.length === 0)
        assert.deepEqual(
          rules.map(({ name }) => name),
          [file.replace(/(\/index)?\.ts/, "")],
        );
    });

  for (const [name, { files, rules }] of Object.entries(SHAPES))
    it(`are found in the shape ${name}`, () => {
      const [hook] = new Workbench().withHook(name, files).hooks;
      const found = hook.rules.map(({ message, level }) => [
        /alpha|beta|gamma|delta/.exec(message.toLowerCase())?.[0],
        level,
      ]);
      assert.deepEqual(found, Object.entries(rules));
      assert.deepEqual(hook.findings, []);
    });

  it("leave out the notices that report a dialog's or a block's outcome", () => {
    const bench = new Workbench();
    for (const file of ["permission-gate.ts", "protected-paths.ts", "rpc-demo.ts"])
      bench.withCopy(join(EXAMPLES, file));
    assert.deepEqual(
      bench.rules
        .filter(({ event }) => event === "tool_call")
        .map(({ name, level, line }) => [name, level, line]),
      [
        ["permission-gate", "soft-block", 25],
        ["protected-paths", "hard-block", 25],
        ["rpc-demo/dangerous-command", "soft-block", 57],
      ],
    );
  });

  it("go by a confirmation's title where its message is only the command", () => {
    const body = `for (const { word, what } of [{ word: "a", what: "Wiping" }, { word: "b", what: "Sending" }]) {
  if (!command.includes(word)) continue;
  if (!ctx?.ui || typeof ctx.ui.confirm !== "function") return { block: true, reason: "Nobody to ask." };
  if (!(await ctx.ui.confirm(what + " data?", command))) return { block: true, reason: "No." };
}`;
    assert.deepEqual(
      rulesOf(body).map(({ message, level }) => [message, level]),
      [
        ["Wiping data?", "soft-block"],
        ["Sending data?", "soft-block"],
      ],
    );
  });

  it("tell a helper's flat refusals from those that follow its dialog", () => {
    const helper = `async function judge(ctx) {
  if (a) return "Never.";
  if (!ctx.hasUI) return "Nobody to ask.";
  return (await ctx.ui.confirm("Wipe?", "It drops the tables.")) ? undefined : "Refused.";
}`;
    const rules = rulesOf(
      "const reason = await judge(ctx);\nif (reason) return { block: true, reason };",
      helper,
    );
    assert.deepEqual(summary(rules), ["hard-block Never.", "soft-block It drops the tables."]);
  });

  for (const [body, expected] of [
    ['return { block: true, reason: run().stderr || "Failed." };', ["hard-block Failed."]],
    ['ctx.ui.notify(ctx.ui.theme.fg("warning", "Mind the parser."));', ["notify Mind the parser."]],
    [
      'let text = "Mind it.";\nif (a) text += " Add a test.";\nctx.ui.notify(text);',
      ["notify Mind it. … Add a test."],
    ],
    ['if ((await ctx.ui.input("Type yes")) !== "yes") return { block: true };', ["soft-block Type yes"]],
    ['if (!(await ctx.ui.custom(gate))) return { block: true, reason: "No." };', ["soft-block No."]],
    [
      'if (ctx.isIdle()) pi.sendUserMessage("Go on.");\nelse pi.sendUserMessage("Go on.", later);',
      ["append-context Go on."],
    ],
  ] as const)
    it(`are read from ${body}`, () => assert.deepEqual(summary(rulesOf(body)), expected));

  it("include one for a verdict that is filled in step by step", () => {
    assert.equal(
      rulesOf("const verdict = {};\nif (a) verdict.block = true;\nreturn verdict;")[0].level,
      "hard-block",
    );
  });

  for (const [body, isAdded] of [
    ["return { content: [...event.content, note] };", true],
    ["const content = [...event.content];\ncontent.push(note);\nreturn { content };", true],
    ["return { content: (event.content ?? []).concat(note) };", true],
    ['return { content: [{ type: "text", text: `${event.content[0].text}\\n\\nAdd a test.` }] };', true],
    ['return { content: [{ type: "text", text: `${event.content[0].text.slice(0, 9)} Cut.` }] };', false],
    ['return { content: event.content.map((part) => (a ? { ...part, text: "Hidden." } : part)) };', false],
  ] as const)
    it(`tell a reminder from a rewrite in ${body}`, () => {
      const rules = rulesOf(body, 'const note = { type: "text", text: "\\nAdd a test.\\n" };', "tool_result");
      assert.deepEqual(
        rules.map(({ says }) => says.tell.some((pattern) => fits(pattern, "Add a test."))),
        isAdded ? [true] : [],
      );
    });

  it("take the user's input as a block only where they object to it", () => {
    const handled = (notice) => `{ ctx.ui.notify(${notice}); return { action: "handled" }; }`;
    const body = `if (a) ${handled('"No keys.", "error"')}\nif (b) ${handled('"pong"')}`;
    assert.deepEqual(summary(rulesOf(body, "", "input")), ["hard-block No keys.", "notify pong"]);
  });

  it("have names that are unique in a scope", () => {
    const twice = hookWith(
      `if (a) return { block: true, reason: "No." };\nif (b) return { block: true, reason: "No!" };`,
    );
    const bench = new Workbench().withHook("guard.ts", twice).withHook("guard", { "index.ts": twice });
    assert.deepEqual(
      bench.rules.map(({ name }) => name),
      ["guard/no", "guard/no-2", "extensions-guard/no", "extensions-guard/no-2"],
    );
  });

  it("include one for code that cannot be followed", () => {
    const [rule, other] = rulesOf("return judge(event);", 'import { judge } from "some-policy";');
    assert.deepEqual(
      [rule.name, rule.level, rule.says.block, other],
      ["guard", "hard-block", ["*"], undefined],
    );
    assert.equal(rulesOf("report(event, ctx);", 'import { report } from "some-policy";')[0].level, "notify");
  });

  it("give code that cannot be followed the reason that it spells out, if any", () => {
    const [late] = rulesOf(
      'return new Promise((resolve) => resolve(a && { block: true, reason: "Too late." }));',
    );
    assert.equal(late.message, "Too late.");
    assert.match(rulesOf("return judge(event);")[0].message, /^May block a call/);
  });

  it("include one for a handler inside a bundle", () => {
    const files = {
      "index.ts": 'export { default } from "./bundle.js";',
      "bundle.js": hookWith(" ".repeat(200_000)),
    };
    assert.deepEqual(
      new Workbench().withHook("guard", files).rules.map(({ name, level }) => [name, level]),
      [["guard", "hard-block"]],
    );
  });

  it("are none where a handler only keeps records", () => {
    assert.deepEqual(
      rulesOf('return appendFile("log", event.toolName);', 'import { appendFile } from "node:fs/promises";'),
      [],
    );
    assert.deepEqual(rulesOf('try { throw new Error("inner"); } catch {}\nreturn { block: false };'), []);
  });

  it("cannot block once the tool has run", () => {
    const bench = new Workbench().withCopy(join(FIXTURES, "15-tool-result-append.ts"));
    assert.deepEqual(bench.rules[0].levels, ["off", "notify", "append-context"]);
    assert.throws(() => bench.move(0, "hard-block"), /fires after the tool has run/);
  });

  it("follow a change to an imported file", () => {
    const bench = new Workbench().withCopy(join(FIXTURES, "08-directory-other-file"));
    const [, policy] = bench.hooks[0].files;
    bench.write(policy, bench.read(policy).replace("are final", "are fixed"));
    assert.equal(bench.rules[0].message, "Archived notes are fixed: …");
  });

  it("are found in bounded time however helpers call each other", () => {
    const helpers = Array.from(
      { length: 40 },
      (_, n) => `const f${n} = (x) => f${n + 1}(x) ?? f${n + 1}(x) ?? f0(x);`,
    );
    const rules = rulesOf("return f0(event);", `${helpers.join("\n")}\nconst f40 = () => ({ block: true });`);
    assert.deepEqual(
      rules.map(({ level }) => level),
      ["hard-block"],
    );
  });

  it("come with what their handler tests calls against", () => {
    const [{ handlers }] = new Workbench().withCopy(join(EXAMPLES, "protected-paths.ts")).hooks;
    assert.deepEqual(handlers[0].literals, ["write", "edit", ".env", ".git/", "node_modules/"]);
  });
});
