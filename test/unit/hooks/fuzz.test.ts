/** Generates hooks in every style, moves their rules at random, and runs each result. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { describe, it } from "mocha";
import { blocks, LEVELS, type Level } from "../../../pi-bridge/levels.ts";
import { reconcile } from "../../../src/authoring/hooks/reconcile.ts";
import { SHAPES } from "./shapes.ts";
import { Workbench } from "./workbench.ts";

const RUNS = { seed: 20, numRuns: Number(process.env["FUZZ_RUNS"] ?? 150) };
const WORDS = ["alpha", "beta", "gamma"];

const layout = fc.record({
  quote: fc.constantFrom('"', "'"),
  end: fc.constantFrom(";", ""),
  step: fc.constantFrom("  ", "    ", "\t"),
  eol: fc.constantFrom("\n", "\r\n"),
  bom: fc.constantFrom("", "\uFEFF"),
});

const moves = fc.array(fc.tuple(fc.nat(5), fc.constantFrom(...LEVELS)), { minLength: 1, maxLength: 6 });

function laidOut(code: string, { quote, end, step, eol, bom }) {
  const text = code.replaceAll('"', quote).replace(/;$/gm, end);
  return bom + text.replace(/^( {2})+/gm, (indent) => step.repeat(indent.length / 2)).replaceAll("\n", eol);
}

const warning = (message) => `ctx.ui.notify(${message}, "warning");`;
const block = (message) => `return { block: true, reason: ${message} };`;

const rule = fc.record({
  message: fc.constantFrom<(word: string) => string>(
    (word) => `"No ${word} // here */ é😀"`,
    (word) => `\`No ${word} in \${command}\``,
    (word) => `"No " +\n  "${word}"`,
    (word) => `(TEXTS.${word})`,
  ),
  speech: fc.constantFrom<(message: string) => string[]>(
    (message) => [warning(message)],
    (message) => [`if (ctx.hasUI) ${warning(message)}`],
    (message) => [`pi.sendMessage({ customType: "note", content: ${message} });`],
    (message) => [block(message)],
    (message) => [`return {\n  reason: ${message}, // Why.\n\n  block: true,\n};`],
    (message) => [`return deny(${message});`],
    (message) => [`throw new Error(${message});`],
    (message) => ['ctx.ui.notify("Stopped.", "error");', "/* Then: */", block(message)],
  ),
  frame: fc.constantFrom<(test: string, body: string[]) => string>(
    (test, body) => `if (${test}) {\n${nested(body)}\n}`,
    (test, body) => `if (${test}) ${single(body)}`,
    (test, body) => `if (${test})\n${nested([single(body)])}`,
    (test, body) => `if (${test}) // Checked.\n${nested([single(body)])}`,
    (test, body) => `if (!${test}) {\n  void 0;\n} else ${single(body)}`,
    (test, body) => `for (const hit of [${test}]) {\n  if (!hit) continue;\n${nested(body)}\n}`,
    (test, body) => `switch (${test}) {\n  case true:\n${nested([nested(body)])}\n}`,
    (test, body) => `try {\n  if (${test}) JSON.parse("{");\n} catch {\n${nested(body)}\n}`,
  ),
});

const nested = (lines: string[]) => lines.join("\n").replace(/^(?=.)/gm, "  ");
const single = (body: string[]) => (body.length > 1 ? `{\n${nested(body)}\n}` : body[0]);

const hook = fc
  .record({
    rules: fc.array(rule, { minLength: 1, maxLength: 3 }),
    head: fc.constantFrom(
      "async (event, ctx) =>",
      "function (event, ctx)",
      "(event) =>",
      "async event =>",
      "event =>",
    ),
  })
  .map(({ rules, head }) => {
    const body = rules.map(({ frame, speech, message }, index) =>
      frame(`command.includes("${WORDS[index]}")`, speech(message(WORDS[index]))),
    );
    return `const TEXTS = { alpha: "No alpha", beta: "No beta", gamma: "No gamma" };
const deny = (reason) => ({ block: true, reason });

export default function (pi) {
  pi.on("tool_call", ${body.join().includes("ctx") && !head.includes("ctx") ? "(event, ctx) =>" : head} {
    const { command } = event.input;
${nested([nested(body)])}
  });
}
`;
  });

/** The strongest thing that a hook does about a command, with every question answered by `answer`. */
async function levelOn(source: string, command: string, answer?: string): Promise<Level> {
  let [level, handler] = ["off" as Level, undefined];
  const pi = { on: (_, given) => (handler = given), sendMessage: () => (level = "append-context") };
  const ui = {
    notify: () => (level = level === "off" ? "notify" : level),
    select: async () => ((level = "soft-block"), answer),
  };
  (await import(`data:text/javascript,${encodeURIComponent(source)}`)).default(pi);
  const verdict = await (async () => handler({ input: { command } }, { hasUI: true, ui }))().catch(
    (error) => {
      assert.equal(error.name, "Error", error);
      return { block: true };
    },
  );
  if (level === "soft-block" && !answer) return verdict?.block ? level : "off";
  return verdict?.block ? "hard-block" : level;
}

describe("the rewriter, fuzzed", () => {
  const bench = new Workbench();

  it("makes each rule act at its level, keeps the others' blocks, and goes back to the byte", async () => {
    const property = fc.asyncProperty(hook, layout, moves, async (code, style, steps) => {
      const original = laidOut(code, style);
      const { rules } = bench.withHook("guard.js", original);
      const levels = rules.map(({ level }) => level);
      for (const [pick, level] of steps) {
        const { store, alsoMoves } = bench.move(pick % rules.length, level);
        levels[pick % rules.length] = level;
        const { source } = bench;
        assert.deepEqual([store, alsoMoves, bench.levels], [{}, [], levels]);
        assert.doesNotMatch(source, style.eol === "\n" ? /\r/ : /[^\r]\n/);
        assert.ok(reconcile(bench.hooks[0], original, source));
        for (const [index, expected] of levels.entries())
          assert.equal(await levelOn(source, WORDS[index]), expected);
        assert.equal(
          (await levelOn(source, WORDS.join(), "Allow once")) === "hard-block",
          levels.includes("hard-block"),
        );
        assert.equal(blocks(await levelOn(source, WORDS.join())), levels.some(blocks));
      }
      for (const { name, level } of rules) bench.move(name, level);
      assert.equal(bench.source, original);
    });
    await fc.assert(property, RUNS);
  });

  it("moves no rule unannounced in any shape, and leaves nothing behind on the way back", async () => {
    const property = fc.asyncProperty(
      fc.constantFrom(...Object.keys(SHAPES)),
      layout,
      moves,
      async (name, style, steps) => {
        const files = Object.entries(SHAPES[name].files).map(([file, code]) => [file, laidOut(code, style)]);
        const project = new Workbench().withHook(name, Object.fromEntries(files));
        const { source, rules } = project;
        for (const [pick, level] of steps) {
          const before = project.rules;
          const moved = rules[pick % rules.length].name;
          const { alsoMoves } = project.move(moved, level);
          const changed = project.rules.filter(
            (after, index) => after.name !== moved && after.level !== before[index].level,
          );
          assert.equal(project.rules.find((after) => after.name === moved).level, level);
          assert.deepEqual(
            changed.map((after) => after.name),
            alsoMoves,
          );
        }
        for (const { name: each, level } of rules) project.move(each, level);
        assert.deepEqual([project.source, project.stored], [source, {}]);
      },
    );
    await fc.assert(property, RUNS);
  });
});
