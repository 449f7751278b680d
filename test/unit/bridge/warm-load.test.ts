import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, it } from "mocha";
import { REPO, tempDir } from "../../support/project.ts";

function setUp() {
  const temp = tempDir();
  const bundle = join(temp, "bundle.cjs");
  const folder = join(temp, `hooklens-bytecode-${process.getuid?.() ?? "user"}`);
  const script = `
    const { warmLoad } = await import("${pathToFileURL(join(REPO, "pi-bridge/warm-load.ts")).href}");
    const { exports, remember } = warmLoad(process.argv[1]);
    process.stdout.write(exports());
    remember();`;
  const run = (word: string) => {
    writeFileSync(bundle, `module.exports = () => "${word}" + "${" ".repeat(5000)}".trim();`);
    const env = { ...process.env, TMPDIR: temp, TEMP: temp };
    return execFileSync(process.execPath, ["--input-type=module", "-e", script, bundle], {
      env,
      encoding: "utf8",
    });
  };
  return { run, folder, caches: () => readdirSync(folder).map((name) => join(folder, name)) };
}

describe("loading a bundle with cached bytecode", () => {
  it("never runs the bytecode of another bundle of the same length", () => {
    const { run, caches } = setUp();
    assert.deepEqual([run("one"), run("one"), run("two")], ["one", "one", "two"]);
    assert.equal(caches().length, 2);
  });

  it("replaces a cache that is damaged or cut short", () => {
    const { run, caches } = setUp();
    run("one");
    const [file] = caches();
    for (const damaged of [readFileSync(file).fill(255, 100, 400), Buffer.alloc(1)]) {
      writeFileSync(file, damaged);
      assert.equal(run("one"), "one");
      assert.notDeepEqual(readFileSync(file), damaged);
    }
  });

  it("keeps out of a folder that others can write to", () => {
    const { run, folder, caches } = setUp();
    run("one");
    rmSync(caches()[0]);
    chmodSync(folder, 0o777);
    assert.equal(run("one"), "one");
    assert.deepEqual(caches(), []);
  });
});
