import assert from "node:assert/strict";
import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { DefaultPackageManager, SettingsManager } from "@earendil-works/pi-coding-agent";
import { describe, it } from "mocha";
import { discoverHooks } from "../../../src/authoring/discovery/discover.ts";
import { TestProject } from "../../support/project.ts";

const manifest = (...extensions: string[]) => JSON.stringify({ version: "1.0.0", pi: { extensions } });
const empty = (...files: string[]) => Object.fromEntries(files.map((file) => [file, ""]));

describe("finding hooks", () => {
  it("gives what Pi itself resolves, in its order", async () => {
    const project = new TestProject({
      ...empty(
        ".pi/extensions/a.ts",
        ".pi/extensions/b.js",
        ".pi/extensions/.hidden.ts",
        ".pi/extensions/notes.md",
      ),
      ...empty(
        ".pi/extensions/folder/index.ts",
        ".pi/extensions/folder/helper.ts",
        ".pi/extensions/no-index/x.ts",
      ),
      ...empty(".pi/extensions/listed/main.ts", ".pi/extensions/draft-1.ts", ".pi/extensions/draft-2.ts"),
      ...empty(
        ".pi/extensions/off.ts",
        ".pi/extensions/old-1.ts",
        ".pi/extensions/old-2.ts",
        "tools/extra.ts",
        "linked.ts",
      ),
      ...empty(
        ".pi/npm/node_modules/@team/guards/lib/one.js",
        ".pi/npm/node_modules/@team/guards/lib/two.js",
      ),
      ...empty(".pi/git/example.com/team/rules/extensions/git.ts", "local/extensions/local.ts"),
      ...empty(
        "../agent/extensions/mine.ts",
        "../agent/npm/node_modules/kit/extensions/x.ts",
        "../agent/npm/node_modules/kit/extensions/y.ts",
      ),
      ...empty("../agent/npm/node_modules/@team/guards/extensions/replaced.ts"),
      ".pi/extensions/.gitignore": "draft-*.ts\r\n!draft-2.ts\r\n",
      ".pi/extensions/listed/package.json": manifest("main.ts"),
      ".pi/npm/node_modules/@team/guards/package.json": manifest("lib/*.js"),
      "../agent/npm/node_modules/kit/package.json": '{ "version": "1.0.0" }',
      "../agent/settings.json": JSON.stringify({ packages: ["npm:kit", "npm:@team/guards"] }),
      ".pi/settings.json": `\uFEFF${JSON.stringify({
        extensions: ["../tools/extra.ts", "-extensions/off.ts", "!old-*.ts", "+extensions/old-2.ts"],
        packages: [
          { source: "npm:@team/guards@1.0.0", extensions: ["!two.js"] },
          { source: "npm:kit", autoload: false, extensions: ["-extensions/y.ts"] },
          "git:git@example.com:team/rules.git@v1",
          "../local",
          "npm:not-installed",
        ],
      })}`,
    });
    symlinkSync(project.path("linked.ts"), join(project.extensions(), "link.ts"));
    symlinkSync(project.path("gone.ts"), join(project.extensions(), "dangling.ts"));

    const { root: cwd, agentDir } = project;
    const pi = new DefaultPackageManager({
      cwd,
      agentDir,
      settingsManager: SettingsManager.create(cwd, agentDir),
    });
    const expected = (await pi.resolve(async () => "skip")).extensions
      .filter(({ enabled, metadata }) => enabled && metadata.source !== "builtin")
      .map(({ path, metadata }) => ({
        file: realpathSync(path),
        scope: metadata.scope === "user" ? "personal" : "project",
        packaged: metadata.origin === "package",
      }));
    assert.equal(expected.length, 13);
    assert.deepEqual(discoverHooks(project).hooks, expected);
  });

  it("sets bridges apart, and passes over settings that it cannot read", () => {
    const project = new TestProject({ ".pi/settings.json": "{", ".pi/extensions/a.ts": "" }).withBridge(
      "personal",
    );
    const { hooks, bridges } = discoverHooks(project);
    assert.deepEqual([hooks.length, bridges.map(({ scope }) => scope)], [1, ["personal"]]);
  });
});
