/** What earlier releases stored, as they wrote it. Each release adds a folder with what is new in it; none is edited. */
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "mocha";
import { Sessions } from "../../src/sessions/sessions.ts";
import { REPO, TestProject } from "../support/project.ts";
import { fixture, open } from "./project/samples.ts";
import { hitsOf, SessionFile } from "./sessions/support.ts";

const RELEASED = join(REPO, "test/fixtures/released");

const levelsIn = (project) => Object.fromEntries(open(project).rules.map(({ name, level }) => [name, level]));

const jsonLines = (file: string) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

function checkRules(file: string) {
  it("opens as a rules file, with every entry", () => {
    const project = new TestProject().withRules(readFileSync(file, "utf8"));
    assert.deepEqual(open(project).rulesFiles[0].problems, []);
    assert.deepEqual([levelsIn(project)], jsonLines(join(file, "../levels.json")));
  });
}

function checkHits(file: string) {
  it("opens as hits in a session, each whole", async () => {
    const project = new TestProject();
    const session = new SessionFile(project).prompt("go");
    for (const entry of jsonLines(file)) session.add(entry);
    const sessions = new Sessions({ agentDir: project.agentDir, folders: [project.root], role: "watcher" });
    await sessions.ready;
    const hits = hitsOf(sessions).reverse();
    sessions.dispose();
    assert.deepEqual(
      hits,
      jsonLines(file).map(({ data }) => data),
    );
  });
}

/** A hook that does not bring its `original` is one of the shapes among the fixtures. */
function checkHooks(file: string) {
  for (const { shape, rule, from, to, levels, files, original } of jsonLines(file))
    it(`reads ${shape} at ${to}, and puts it back as its author wrote it`, async () => {
      const project = new TestProject();
      const at = (name: string) => join(project.extensions(), name);
      if (!original) cpSync(join(REPO, "test/fixtures/hook-shapes", shape), at(shape), { recursive: true });
      for (const [name, content] of Object.entries(files)) project.write(at(name), content);
      assert.deepEqual(levelsIn(project), levels);

      const opened = open(project);
      await opened.apply(opened.planLevel(opened.find(rule), from));
      assert.equal(levelsIn(project)[rule], from);
      for (const name of Object.keys(files).filter((each) => each !== "hooklens.jsonc"))
        assert.equal(project.read(at(name)), original ?? fixture(name));
    });
}

const CHECKS = { "hooklens.jsonc": checkRules, "hits.jsonl": checkHits, "hooks.jsonl": checkHooks };

for (const version of readdirSync(RELEASED))
  describe(`what ${version} stored`, () => {
    for (const name of readdirSync(join(RELEASED, version))) CHECKS[name]?.(join(RELEASED, version, name));
  });
