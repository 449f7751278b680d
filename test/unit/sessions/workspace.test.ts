import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "mocha";
import { defaultFolderPrefix } from "../../../src/sessions/session-files.ts";
import { liesIn, Workspace } from "../../../src/sessions/workspace.ts";
import { TestProject } from "../../support/project.ts";

describe("a workspace", () => {
  for (const [platform, folder, path, expected] of [
    ["linux", "/a/app", "/a/app", true],
    ["linux", "/a/app/", "/a/app/..cache", true],
    ["linux", "/a/app", "/a/app-two", false],
    ["linux", "/a/app", "/a", false],
    ["linux", "/a/app", "/a/App", false],
    ["linux", "/", "/a", true],
    ["darwin", "/Users/Zo\u00eb/app", "/users/zoe\u0308/APP/src", true],
    ["win32", "c:\\Code\\app", "C:/code/APP/src", true],
    ["win32", "C:\\app", "D:\\app", false],
    ["win32", "\\\\host\\share\\app", "\\\\HOST\\share\\app\\src", true],
  ] as const) {
    it(`${expected ? "holds" : "does not hold"} ${path} in ${folder} on ${platform}`, () => {
      assert.equal(liesIn(folder, path, platform), expected);
    });
  }

  it("sees through a symlink on either side", () => {
    const { base, root, home } = new TestProject({ "src/a.ts": "" });
    const alias = join(base, "alias");
    symlinkSync(root, alias);
    assert.ok(new Workspace([alias]).holds(join(root, "src")));
    assert.ok(new Workspace([root]).holds(join(alias, "src")));
    assert.ok(!new Workspace([alias]).holds(home));
  });

  it("names session folders as Pi does", () => {
    assert.equal(defaultFolderPrefix("/home/me/my app"), "--home-me-my app");
    assert.equal(defaultFolderPrefix("C:\\Code\\app"), "--C--Code-app");
  });
});
