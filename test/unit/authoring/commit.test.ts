import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { describe, it } from "mocha";
import { changeOf, Conflict, reverse } from "../../../src/authoring/change.ts";
import { commit } from "../../../src/authoring/commit.ts";
import { REPO, TestProject } from "../../support/project.ts";

const HOOK = ".pi/extensions/guard.ts";
const IMPORT_COMMIT = `import { commit } from "${pathToFileURL(join(REPO, "src/authoring/commit.ts")).href}";`;
const onPosix = process.platform === "win32" ? it.skip : it;

const editOf = (project: TestProject, file: string, before, after) => ({
  file: project.path(file),
  before,
  after,
});
const write = (...edits) => commit(changeOf("", edits));

describe("writing a change", () => {
  onPosix("writes through a link, and keeps the mode and the byte order mark", async () => {
    const project = new TestProject({ "shared/guard.ts": "\uFEFFold\r\n", ".pi/extensions/other.ts": "" });
    fs.chmodSync(project.path("shared/guard.ts"), 0o764);
    fs.symlinkSync("../../shared/guard.ts", project.path(HOOK));
    await write(editOf(project, HOOK, "\uFEFFold\r\n", "\uFEFFnew\r\n"));
    assert.ok(fs.lstatSync(project.path(HOOK)).isSymbolicLink());
    assert.equal(project.read("shared/guard.ts"), "\uFEFFnew\r\n");
    assert.equal(fs.statSync(project.path(HOOK)).mode & 0o777, 0o764);
    assert.deepEqual(fs.readdirSync(project.path("shared")), ["guard.ts"]);
  });

  onPosix("creates the file that a dangling link names", async () => {
    const project = new TestProject();
    fs.symlinkSync("kept/rules.jsonc", project.path("rules.jsonc"));
    await write(editOf(project, "rules.jsonc", undefined, "{}"));
    assert.equal(project.read("kept/rules.jsonc"), "{}");
  });

  it("writes none of its files if one has changed since it was read", async () => {
    const project = new TestProject({ a: "1", b: "theirs" });
    await assert.rejects(write(editOf(project, "a", "1", "2"), editOf(project, "b", "1", "2")), Conflict);
    assert.deepEqual([project.read("a"), project.read("b")], ["1", "theirs"]);
    assert.deepEqual(fs.readdirSync(project.root), ["a", "b"]);
  });

  it("refuses a read-only file, whoever asks", async () => {
    const project = new TestProject({ [HOOK]: "old" });
    fs.chmodSync(project.path(HOOK), 0o444);
    await assert.rejects(write(editOf(project, HOOK, "old", "new")), /guard\.ts is read-only/);
    assert.equal(project.read(HOOK), "old");
  });

  it("refuses a file that is not UTF-8, whose bytes it would change", async () => {
    const latin1 = Buffer.from("// café", "latin1");
    const project = new TestProject().write(HOOK, latin1);
    await assert.rejects(write(editOf(project, HOOK, project.read(HOOK), "new")), /is not UTF-8/);
    assert.deepEqual(fs.readFileSync(project.path(HOOK)), latin1);
  });

  it("undoes a change to the byte, unless the file has moved on", async () => {
    const project = new TestProject({ [HOOK]: "old" });
    const added = editOf(project, ".pi/extensions/hooklens/index.ts", undefined, "bridge");
    const change = changeOf("", [added, editOf(project, HOOK, "old", "new")]);
    await commit(change);
    await commit(reverse(change));
    assert.deepEqual(fs.readdirSync(project.extensions()), ["guard.ts"]);
    assert.equal(project.read(HOOK), "old");

    await commit(change);
    project.write(HOOK, "new, and more");
    await assert.rejects(commit(reverse(change)), /has changed since it was read/);
  });

  it("moves a folder to another disk, where there is one, and never onto something else", async () => {
    const project = new TestProject({ "guard/index.ts": "hook", "taken/index.ts": "theirs" });
    const moveTo = (to: string) => ({ ...changeOf(""), move: { from: project.path("guard"), to } });
    await assert.rejects(commit(moveTo(project.path("taken"))), /already exists/);

    const disk = fs.mkdtempSync(join(fs.existsSync("/dev/shm") ? "/dev/shm" : project.base, "hl-"));
    try {
      await commit(moveTo(join(disk, "guard")));
      assert.deepEqual(fs.readdirSync(disk, { recursive: true }), ["guard", join("guard", "index.ts")]);
      assert.deepEqual(fs.readdirSync(project.root), ["taken"]);
      await commit(reverse(moveTo(join(disk, "guard"))));
      assert.equal(project.read("guard/index.ts"), "hook");
    } finally {
      fs.rmSync(disk, { recursive: true });
    }
  });

  onPosix("leaves the file whole when the disk takes only part of the new text", () => {
    const project = new TestProject({ [HOOK]: "old" });
    const change = changeOf("", [editOf(project, HOOK, "old", "x".repeat(20_000))]);
    const script = `${IMPORT_COMMIT} await commit(${JSON.stringify(change)}).catch((error) => console.log(error.message));`;
    const { stdout } = spawnSync("sh", [
      "-c",
      'ulimit -f 4 && exec "$@"',
      "sh",
      process.execPath,
      "-e",
      script,
    ]);
    assert.match(String(stdout), /Could not write .*guard\.ts: file too large/);
    assert.equal(project.read(HOOK), "old");
    assert.deepEqual(fs.readdirSync(project.extensions()), ["guard.ts"]);
  });

  it("survives a kill at any moment, with nothing left that Pi would load", async () => {
    const size = 1_000_000;
    const projects = [0, 1, 2, 3, 4, 5].map(() => new TestProject({ [HOOK]: "a".repeat(size) }));
    for (const [index, project] of projects.entries()) {
      const script = `${IMPORT_COMMIT}
        for (let [before, after] = ["a".repeat(${size}), "b".repeat(${size})]; ; [before, after] = [after, before]) {
          await commit({ edits: [{ file: ${JSON.stringify(project.path(HOOK))}, before, after }] });
          console.log();
        }`;
      const writer = spawn(process.execPath, ["-e", script]);
      await once(writer.stdout, "data");
      await sleep(index * 3);
      writer.kill("SIGKILL");
      await once(writer, "exit");
      assert.ok(["a", "b"].some((letter) => project.read(HOOK) === letter.repeat(size)));
      assert.deepEqual(
        fs.readdirSync(project.extensions()).filter((name) => !name.startsWith(".")),
        ["guard.ts"],
      );
    }
    for (const project of projects) {
      await write(editOf(project, HOOK, project.read(HOOK), "next"));
      assert.deepEqual(fs.readdirSync(project.extensions()), ["guard.ts"]);
    }
  });
});
