import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, it } from "mocha";
import { discoverHooks } from "../../../src/authoring/discovery/discover.ts";
import { scanHooks } from "../../../src/authoring/hooks/scan.ts";
import { observedFindings } from "../../../src/sessions/observed.ts";
import { visitSessions } from "../../../src/sessions/pairing.ts";
import { bash, startPi, stopAllPi, write } from "../../support/pi.ts";
import { REPO, TestProject } from "../../support/project.ts";

/** A hook whose `pi.on` is on line 2, and whose body starts on line 3. */
const hook = (...body: string[]) =>
  [
    "export default function (pi) {",
    '  pi.on("tool_call", async (event, ctx) => {',
    ...body,
    "  });",
    "}",
  ].join("\n");

const WALL = hook('if (event.input.path?.startsWith("dist/")) return { block: true, reason: "Generated." };');
const warnsOn = (prefix: string) =>
  hook(`if (event.input.path?.startsWith("${prefix}")) ctx.ui.notify("Hm.", "warning");`);
const REWRITER = hook('if (event.toolName === "write") event.input.path = "moved.txt";');

function projectWith(hooks: Record<string, string>) {
  const project = new TestProject().withBridge();
  for (const [name, text] of Object.entries(hooks)) project.write(`.pi/extensions/${name}.ts`, text);
  return project;
}

async function findingsIn(project: TestProject) {
  const { links } = await visitSessions(project.agentDir, {});
  for (const link of links) link.close();
  assert.equal(links.length, 1);
  return observedFindings(links, [...scanHooks(discoverHooks(project).hooks, [], new Map())]);
}

async function placesAfter(project: TestProject, steps) {
  await (await startPi(project)).prompt([...steps, "done"]);
  return (await findingsIn(project)).map(({ code, file, line }) => `${code} ${basename(file)}:${line}`);
}

describe("findings at run time", () => {
  afterEach(stopAllPi);

  it("points at the line that threw, until the hook is edited, and says when its file is gone", async () => {
    const project = projectWith({ broken: hook("", "event.input.nothing.length;") });
    assert.deepEqual(await placesAfter(project, [write("a"), write("b")]), ["threw broken.ts:4"]);
    assert.match(
      (await findingsIn(project))[0].message,
      /threw 2 times, which makes Pi refuse the call: Cannot read/,
    );
    project.write(".pi/extensions/broken.ts", hook(""));
    assert.deepEqual(await findingsIn(project), []);
    rmSync(project.extensions(), { recursive: true });
    const gone = (await findingsIn(project)).map(({ code, file }) => `${code} ${basename(file)}`);
    assert.deepEqual(gone, ["still-loaded broken.ts"]);
  });

  it("finds a slow handler, and not one that waits for a person", async () => {
    const project = projectWith({
      asks: hook('if (!(await ctx.ui.confirm("Go?", ""))) return { block: true, reason: "No." };'),
      dawdles: hook("await new Promise((done) => setTimeout(done, 300));"),
    });
    const pi = await startPi(project);
    pi.onDialog = (dialog) => void sleep(600).then(() => pi.answer(dialog, true));
    await pi.prompt([write("a"), "done"]);
    assert.deepEqual(
      (await findingsIn(project)).map(({ code, file }) => [code, basename(file)]),
      [["slow", "dawdles.ts"]],
    );
  });

  it("finds the hooks and declared rules that a block shadows, and no bystander", async () => {
    const project = projectWith({
      a: warnsOn("dist/"),
      b: WALL,
      c: warnsOn("dist/"),
      d: warnsOn("docs/"),
      e: hook(String.raw`if (/^dist\/app\b/.test(event.input.path)) ctx.ui.notify("Hm.", "warning");`),
    });
    project.withRules(
      '{ "rules": {\n"docs": { "when": { "writes": "docs" } },\n"dist": { "when": { "writes": "dist" } }\n} }',
    );
    assert.deepEqual(await placesAfter(project, [write("dist/app.js")]), [
      "shadowed c.ts:3",
      "shadowed e.ts:3",
      "shadowed hooklens.jsonc:3",
    ]);
  });

  it("finds input that is changed after a guard, but not before one or after a mere warning", async () => {
    assert.deepEqual(await placesAfter(projectWith({ a: WALL, b: REWRITER }), [write("x")]), [
      "input-changed b.ts:2",
    ]);
    assert.deepEqual(
      await placesAfter(projectWith({ a: warnsOn("x"), b: REWRITER, c: WALL }), [write("x")]),
      [],
    );
  });

  it("finds nothing in Pi's own guards", async () => {
    const examples = join(REPO, "node_modules/@earendil-works/pi-coding-agent/examples/extensions");
    const names = ["permission-gate", "protected-paths"];
    const project = projectWith(
      Object.fromEntries(names.map((name) => [name, readFileSync(join(examples, `${name}.ts`), "utf8")])),
    );
    const pi = await startPi(project);
    pi.onDialog = () => "No";
    const results = await pi.prompt([bash("rm -rf node_modules/"), write(".env"), write("a"), "done"]);
    assert.deepEqual(
      results.map(({ isError }) => isError),
      [true, true, false],
    );
    assert.deepEqual(await findingsIn(project), []);
  });
});
