import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "mocha";
import { format } from "prettier";
import { LEVELS } from "../../../pi-bridge/levels.ts";
import { planHookLevel } from "../../../src/authoring/hooks/plan.ts";
import { SHAPES } from "./shapes.ts";
import { EXAMPLES, FIXTURES, hookWith, Workbench } from "./workbench.ts";

const fixture = (file: string) => new Workbench().withCopy(join(FIXTURES, file));
const shape = (name: string) => new Workbench().withHook(name, SHAPES[name].files);

describe("changing a hand-written rule's level", () => {
  for (const [name, { rules, stored = [], alsoMoves = [] }] of Object.entries(SHAPES))
    it(`takes the shape ${name} to every level and back`, () => {
      const bench = shape(name);
      const { source, rules: before } = bench;
      const neighbours = alsoMoves.map((word) => before[Object.keys(rules).indexOf(word)].name);
      for (const level of LEVELS.filter((other) => other !== before[0].level)) {
        const plan = bench.move(0, level);
        assert.equal(bench.rules[0].level, level);
        assert.equal(bench.rules[0].stored, stored.includes(level), level);
        assert.deepEqual(
          plan.alsoMoves,
          level === "hard-block" && before[0].level === "soft-block" ? [] : neighbours,
        );
        bench.move(0, before[0].level);
        assert.deepEqual([bench.source, bench.stored, bench.rules], [source, {}, before]);
      }
    });

  it("swaps a plain warning for a plain block, and touches nothing else", () => {
    const bench = fixture("01-notify-only.ts");
    const { source } = bench;
    bench.move(0, "hard-block");
    assert.equal(
      bench.source,
      source.replace(/ctx\.ui\.notify\((.*), "warning"\)/, "return { block: true, reason: $1 }"),
    );
  });

  it("writes in the author's style, and notes what it added", () => {
    const bench = fixture("02-block-without-ctx.ts");
    bench.move(0, "notify");
    assert.deepEqual(bench.source.split("\n").slice(3, 12), [
      "  pi.on('tool_call', (event, ctx /* hooklens: added parentheses, ctx */) => {",
      "    if (event.toolName !== 'write') return",
      "",
      "    const dest = String(event.input.path)",
      "    if (dest.startsWith('out/')) {",
      "      // hooklens: added braces; was",
      "      // |   return { block: true, reason: <message> }",
      "      ctx.ui.notify('The out folder is rebuilt by make; change the source.', 'warning')",
      "    }",
    ]);
  });

  it("keeps a message and a condition that the user has edited since", () => {
    const bench = shape("ui-in-condition");
    const { source } = bench;
    bench.move(0, "soft-block");
    bench.source = bench.source
      .replace("is risky", () => "costs $& money")
      .replace('("alpha")', '("alpha") || force');
    assert.deepEqual([bench.rules[0].level, bench.rules[0].message], ["soft-block", "Alpha costs $& money."]);
    bench.move(0, "notify");
    assert.equal(
      bench.source,
      source
        .replace("is risky", () => "costs $& money")
        .replace(/command.includes\("alpha"\)/, "($& || force)"),
    );
  });

  it("keeps the user's edits to one rewritten rule while another moves", () => {
    const bench = fixture("17-mixed-levels-one-handler.ts");
    bench.move(1, "soft-block");
    bench.source = bench.source.replace("60_000", "5_000");
    bench.move(2, "off");
    assert.match(bench.source, /timeout: 5_000/);
  });

  it("keeps braces and parameters that the user has come to use", () => {
    const bench = fixture("02-block-without-ctx.ts");
    bench.move(0, "notify");
    bench.source = bench.source.replace(
      "{\n      // hooklens",
      "{\n      console.log(ctx.cwd)\n      // hooklens",
    );
    bench.move(0, "hard-block");
    assert.match(
      bench.source,
      /\(event, ctx .*\{\n {6}console.log\(ctx.cwd\)\n {6}return \{ block: true, reason: 'The out.*' \}\n {4}\}/s,
    );
  });

  it("takes a marker whose names are gone as a mere comment", () => {
    const bench = fixture("04-hasui-notify.ts");
    bench.move(0, "hard-block");
    bench.source = bench.source.replace("(event, ctx)", "(event, context)");
    bench.move(0, "notify");
    assert.match(bench.source, /^ +context\.ui\.notify\(/m);
    assert.deepEqual(bench.levels, ["notify"]);
  });

  it("suspends a check that stands apart, and leaves it so once the rule's marker is deleted", () => {
    const bench = shape("ui-check-and-flag");
    bench.move(0, "hard-block");
    const suspended = "if (/* hooklens: suspended !ctx.hasUI || */ warned) return;";
    assert.ok(bench.source.includes(suspended));
    bench.source = bench.source.replace(/^ *\/\/ .*\n/gm, "");
    bench.move(0, "notify");
    assert.ok(bench.source.includes(suspended));
    assert.deepEqual(bench.levels, ["notify"]);
  });

  for (const [why, body] of Object.entries({
    "fires on a repeat": 'const again = seen.has(a);\nseen.add(a);\nif (again) ctx.ui.notify("A.");',
    "shares its flag with another rule":
      'if (a && !done) {\n  done = true;\n  ctx.ui.notify("A.");\n}\nif (b && !done) {\n  done = true;\n  ctx.ui.notify("B.");\n}',
    "keeps a list for other code":
      "if (seen.has(a)) return;\nseen.add(a);\nconst count = seen.size;\nctx.ui.notify(`A: ${count}`);",
    "does other work once": 'if (done) return;\ndone = true;\nsetUp();\nif (a) ctx.ui.notify("A.");',
  }))
    it(`keeps the latch of a warning that ${why}`, () => {
      const bench = new Workbench().withHook(
        "guard.ts",
        hookWith(body, "let done = false, seen = new Set();"),
      );
      assert.deepEqual(bench.move(0, "hard-block").edits, []);
    });

  it("lowers the blocks of an else-if chain one by one, and restores them in any order", () => {
    const bench = shape("bare-else-if-chain");
    const { source } = bench;
    for (const index of [0, 1]) assert.deepEqual(bench.move(index, "off").store, {});
    bench.move(0, "hard-block");
    assert.deepEqual(bench.levels, ["hard-block", "off"]);
    bench.move(1, "hard-block");
    assert.equal(bench.source, source);
  });

  it("survives a formatter at every level", async () => {
    const formatted = (text: string) =>
      format(text, { parser: "typescript", semi: false, useTabs: true, printWidth: 50 });
    for (const name of Object.keys(SHAPES).filter((each) => !SHAPES[each].stored)) {
      const bench = shape(name);
      const { source, levels } = bench;
      for (const level of LEVELS.filter((other) => other !== levels[0])) {
        bench.move(0, level);
        bench.source = await formatted(bench.source);
        assert.equal(bench.levels[0], level, `${name} at ${level}`);
        bench.move(0, levels[0]);
        const code = async (text: string) => (await formatted(text)).replace(/\/\/.*|[\s,{}]/g, "");
        assert.equal(await code(bench.source), await code(source), `${name} from ${level}`);
        bench.source = source;
      }
    }
  });

  it("stores a level and leaves the source alone for a dialog of the user's own", () => {
    const bench = new Workbench().withCopy(join(EXAMPLES, "permission-gate.ts"));
    const { edits, store, notes } = bench.move(0, "hard-block");
    assert.deepEqual(edits, []);
    assert.deepEqual(store["permission-gate"].says, {
      ask: ["⚠️ Dangerous command:\n\n  *\n\nAllow?"],
      block: ["Dangerous command blocked (no UI for confirmation)", "Blocked by user"],
    });
    assert.match(notes[0], /would discard its own dialog/);
  });

  it("never edits a package", () => {
    const bench = new Workbench({
      ".pi/settings.json": '{ "packages": ["npm:guards@1.0.0"] }',
      ".pi/npm/node_modules/guards/extensions/guard.ts": SHAPES["early-returns"].files["index.ts"],
    });
    const { edits, notes } = bench.move(0, "hard-block");
    assert.deepEqual([edits, bench.levels], [[], ["hard-block"]]);
    assert.match(notes[0], /comes from a package/);
  });

  it("names a neighbour that says the same thing, where only the words tell them apart", () => {
    const bench = new Workbench().withHook(
      "guard.ts",
      hookWith('a.forEach((x) => ctx.ui.notify(`Odd: ${x}`));\nif (b) ctx.ui.notify("Odd: b");'),
    );
    assert.deepEqual(bench.move(0, "hard-block").alsoMoves, ["guard/odd-b"]);
  });

  it("does not take over the words that two dialogs share", () => {
    const gate = `async function gate(ctx, question) {
  if ((await ctx.ui.select(question, ["Yes", "No"])) !== "Yes") return { block: true, reason: "Denied" };
  ctx.ui.notify("Going ahead.");
}`;
    const bench = new Workbench().withHook(
      "guard.ts",
      hookWith('if (a) return gate(ctx, "One?");\nif (b) return gate(ctx, "Two?");', gate),
    );
    assert.deepEqual(bench.move(1, "hard-block").store["guard/two"].says, { ask: ["Two?"] });
    assert.deepEqual([bench.move(1, "notify").alsoMoves, bench.levels], [[], ["soft-block", "notify"]]);
  });

  it("moves a package's dialogs together where they ask in the same words", () => {
    const ask = (title) =>
      `if (${title} && !(await ctx.ui.confirm("${title}", "Sure?"))) return { block: true, reason: "${title}." };`;
    const bench = new Workbench({ "pkg/extensions/guard.ts": hookWith(`${ask("Wipe")}\n${ask("Send")}`) });
    bench.write(".pi/settings.json", '{ "packages": ["../pkg"] }');
    assert.deepEqual(bench.move("guard/send-sure", "off").alsoMoves, ["guard/wipe-sure"]);
    assert.deepEqual(bench.levels, ["off", "off"]);
  });

  it("never makes a message of a helper's argument that is no text", () => {
    const helper = "const failure = (error) => ({ block: true, reason: `Invalid: ${error}` });";
    const body = "try { check(); } catch (error) { return failure(error); }";
    const bench = new Workbench().withHook("guard.ts", hookWith(body, helper));
    assert.deepEqual([bench.move(0, "append-context").edits, bench.levels], [[], ["append-context"]]);
  });

  it("takes back a marker that covers only a part of its rule", () => {
    const gate = (block) => hookWith(`if ((await ctx.ui.input("Sure?")) !== "yes") {\n  ${block}\n}`);
    const marked = '// hooklens: off; was return { block: true, reason: <message> };\n  void "No.";';
    const bench = new Workbench().withHook("guard.ts", gate(marked));
    bench.move(0, "soft-block");
    assert.equal(bench.source, gate('return { block: true, reason: "No." };'));
  });

  it("lifts a ceiling, and says so, when a rule under it is raised", () => {
    const bench = shape("dialog-with-own-text");
    bench.move(0, "notify");
    assert.deepEqual(bench.levels, ["notify", "notify"]);
    assert.deepEqual(bench.move(1, "hard-block").alsoMoves, ["dialog-with-own-text/alpha-risky"]);
    assert.deepEqual([bench.levels, bench.stored], [["soft-block", "hard-block"], {}]);
  });

  it("does not leave a new block behind a waived one", () => {
    const body =
      'if (a && !(await ctx.ui.confirm("A?", ""))) return { block: true };\nif (b) ctx.ui.notify("B.");';
    const bench = new Workbench().withHook("guard.ts", hookWith(body));
    assert.deepEqual(bench.move(0, "off").alsoMoves, []);
    assert.equal(bench.move(1, "hard-block").alsoMoves.length, 1);
    assert.deepEqual(bench.levels, ["soft-block", "hard-block"]);
  });

  it("reports a stored level that no longer matches its hook", () => {
    const bench = fixture("13-notify-in-foreach.ts");
    bench.move(0, "hard-block");
    bench.source = bench.source.replace("Leftover", "Stray");
    assert.deepEqual(
      [bench.levels, bench.hooks[0].findings.map(({ code }) => code)],
      [["notify"], ["stale-level"]],
    );
  });

  it("refuses a file that has changed since it was read", () => {
    const bench = fixture("01-notify-only.ts");
    const [hook] = bench.hooks;
    bench.source += "// Later.\n";
    assert.throws(() => planHookLevel(hook, hook.rules[0], "off"), /has changed since it was read/);
  });
});
