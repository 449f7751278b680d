/** Moves every shape to every level, and judges the result by what the real Pi does with it. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, before, describe, it } from "mocha";
import { blocks, LEVELS, type Level } from "../../../pi-bridge/levels.ts";
import { bash, runPi, startPi, stopAllPi, textOf, write } from "../../support/pi.ts";
import { SHAPES } from "../../unit/hooks/shapes.ts";
import { EXAMPLES, FIXTURES, Workbench } from "../../unit/hooks/workbench.ts";

interface Case {
  hook: string;
  /** A call that the hook's first rule fires on, and a part of what the rule then says. */
  trigger: { tool: string; input: object };
  says: string;
  /** A call that a later rule blocks too. */
  overlap?: { tool: string; input: object };
  add(bench: Workbench): void;
}

/** Each shape gets words of its own, so that all can be loaded into one Pi. */
const ownShapes = Object.entries(SHAPES).map(([hook, { files, rules, isExclusive }], index): Case => {
  const own = (text: string) => text.replace(/alpha|beta|gamma/gi, (word) => `${word}${index}x`);
  const renamed = Object.fromEntries(Object.entries(files).map(([file, text]) => [file, own(text)]));
  return {
    hook,
    trigger: bash(own("echo alpha")),
    says: own("Alpha"),
    overlap: rules["beta"] && !isExclusive ? bash(own("echo alpha beta")) : undefined,
    add: (bench) => bench.withHook(hook, renamed),
  };
});

const fixtures = JSON.parse(readFileSync(join(FIXTURES, "shapes.json"), "utf8"))
  .filter(({ event }) => event === "tool_call")
  .map(({ file, trigger, message }): Case => {
    const [top] = file.split("/");
    const add = (bench) => bench.withCopy(join(FIXTURES, top));
    return { hook: top.replace(".ts", ""), trigger, says: message, add };
  });

const example = (hook: string, rest: Omit<Case, "hook" | "add">): Case => ({
  hook,
  add: (bench) => bench.withCopy(join(EXAMPLES, `${hook}.ts`)),
  ...rest,
});

const CASES = [
  ...ownShapes,
  ...fixtures,
  example("permission-gate", { trigger: bash("echo sudo"), says: "Dangerous command" }),
  example("protected-paths", { trigger: write("a/.env"), says: "is protected" }),
];

const stubs = ["bash", "write"];

for (const level of LEVELS)
  describe(`hand-written hooks at ${level}`, function () {
    this.timeout(120_000);
    afterEach(stopAllPi);

    /** The cases that were moved, and of those the ones whose source alone holds the level. */
    const moved: (Case & { alsoMoves: string[] })[] = [];
    const written: typeof moved = [];
    const bench = new Workbench();

    before(() => {
      for (const each of CASES) each.add(bench);
      for (const each of CASES) {
        const [rule] = bench.hooks.find(({ name }) => name === each.hook).rules;
        if (rule.level === level) continue;
        const { alsoMoves, store } = bench.move(rule.name, level);
        moved.push({ ...each, alsoMoves });
        if (Object.keys(store).length === 0) written.push({ ...each, alsoMoves });
      }
    });

    it("act at that level with no bridge and no UI", () => assertHeadless(bench, written, level));
    it("act at that level with no bridge and a UI", () => assertInteractive(bench, written, level));

    describe("with the bridge", () => {
      before(() => bench.withBridge().withRules({ hooks: bench.stored }));
      it("act at that level with no UI", () => assertHeadless(bench, moved, level));
      it("act at that level with a UI", () => assertInteractive(bench, moved, level));
    });
  });

async function assertHeadless(bench: Workbench, cases, level: Level) {
  const triggers = cases.map(({ trigger }) => trigger);
  const guarded = cases.filter(({ overlap, alsoMoves }) => overlap && alsoMoves.length === 0);
  const others = [...guarded.map(({ overlap }) => overlap), bash("echo harmless")];
  const pi = await runPi(bench, [triggers, triggers, others, "done"], { stubs });
  const { results } = pi;
  const told = pi.requests[1].filter(({ role }) => role === "user").map(({ content }) => textOf(content));

  const actual = cases.map(({ hook, says }, index) => ({
    hook,
    blocked: results[index].isError,
    blockedAgain: results[cases.length + index].isError,
    told: told.filter((text) => text.includes(says)).length,
  }));
  const expected = {
    blocked: blocks(level),
    blockedAgain: blocks(level),
    told: Number(level === "append-context"),
  };
  assertAll(actual, expected);
  const overlaps = guarded.map(({ hook }, index) => ({
    hook,
    blocked: results[2 * cases.length + index].isError,
  }));
  assertAll(overlaps, { blocked: true });
  assert.equal(results.at(-1).isError, false);
}

async function assertInteractive(bench: Workbench, cases, level: Level) {
  const pi = await startPi(bench, { stubs });
  const triggers = cases.map(({ trigger }) => trigger);
  pi.onDialog = ({ options }) => options?.at(-1) ?? false;
  const denied = await pi.prompt([triggers, "done"]);
  const { notices, dialogs } = pi;
  pi.onDialog = ({ options }) => options?.[0] ?? true;
  const allowed = await pi.prompt([triggers, "done"]);

  const actual = cases.map(({ hook, says }, index) => ({
    hook,
    asked: dialogs.filter(({ title }) => title.includes(says)).length,
    blockedOnDenial: denied[index].isError,
    blockedOnApproval: allowed[index].isError,
    ...(!blocks(level) && { warned: notices.some((text) => text.includes(says)) }),
  }));
  assertAll(actual, {
    asked: Number(level === "soft-block"),
    blockedOnDenial: blocks(level),
    blockedOnApproval: level === "hard-block",
    ...(!blocks(level) && { warned: level !== "off" }),
  });
}

function assertAll(actual: { hook: string }[], expected: object) {
  assert.ok(actual.length > 0);
  assert.deepEqual(
    actual,
    actual.map(({ hook }) => ({ hook, ...expected })),
  );
}
