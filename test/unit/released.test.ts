/** What earlier releases stored, as they wrote it. Each release that changes a stored format adds a folder; none is edited. */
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

for (const version of readdirSync(RELEASED)) {
  const text = (name: string) => readFileSync(join(RELEASED, version, name), "utf8");
  const lines = (name: string) =>
    text(name)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  describe(`what ${version} stored`, () => {
    it("opens as a rules file, with every entry", () => {
      const project = new TestProject().withRules(text("hooklens.jsonc"));
      assert.deepEqual(open(project).rulesFiles[0].problems, []);
      assert.deepEqual(levelsIn(project), JSON.parse(text("levels.json")));
    });

    it("opens as hits in a session, each whole", async () => {
      const project = new TestProject();
      const file = new SessionFile(project).prompt("go");
      for (const entry of lines("hits.jsonl")) file.add(entry);
      const sessions = new Sessions({ agentDir: project.agentDir, folders: [project.root], role: "watcher" });
      await sessions.ready;
      const hits = hitsOf(sessions).reverse();
      sessions.dispose();
      assert.deepEqual(
        hits,
        lines("hits.jsonl").map(({ data }) => data),
      );
    });

    for (const { shape, rule, from, to, levels, files } of lines("hooks.jsonl")) {
      it(`reads ${shape} at ${to}, and puts it back as its author wrote it`, async () => {
        const project = new TestProject();
        cpSync(join(REPO, "test/fixtures/hook-shapes", shape), join(project.extensions(), shape), {
          recursive: true,
        });
        for (const [name, content] of Object.entries(files))
          project.write(join(project.extensions(), name), content);
        assert.deepEqual(levelsIn(project), levels);

        const opened = open(project);
        await opened.apply(opened.planLevel(opened.find(rule), from));
        assert.equal(levelsIn(project)[rule], from);
        for (const name of Object.keys(files).filter((each) => each !== "hooklens.jsonc"))
          assert.equal(project.read(join(project.extensions(), name)), fixture(name));
      });
    }
  });
}
