import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, it } from "mocha";
import { REPO, tempDir, TestProject } from "../../support/project.ts";

const WARM_LOAD = pathToFileURL(join(REPO, "pi-bridge/warm-load.ts")).href;

function setUp() {
  const temp = tempDir();
  const bundle = join(temp, "bundle.cjs");
  const folder = join(temp, `hooklens-cache-${process.getuid?.() ?? "user"}`);
  const script = `
    const { warmLoad } = await import("${WARM_LOAD}");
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

  it("removes what has long been unused when it writes new bytecode", () => {
    const { run, caches } = setUp();
    run("one");
    const [old] = caches();
    run("two");
    utimesSync(old, 1, 1);
    run("six");
    assert.deepEqual([caches().length, caches().includes(old)], [2, false]);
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

describe("a bundle's parts", () => {
  /** Loads a copy of the built CLI, empties the copy, and then has it check a shell command or a read. */
  function check(tool: string, input: object, { eol = "\n", temp = tempDir() } = {}) {
    const bundle = join(temp, "cli-main.cjs");
    const project = new TestProject().withRules({ rules: { keep: { when: { reads: "a.txt" } } } });
    writeFileSync(bundle, readFileSync(join(REPO, "dist/cli-main.cjs"), "utf8").replaceAll("\n", eol));
    const script = `
      const { warmLoad } = await import("${WARM_LOAD}");
      const loaded = warmLoad(process.argv[1]);
      process.getBuiltinModule("node:fs").writeFileSync(process.argv[1], "");
      await loaded.exports.main(process.argv.slice(2), loaded.cache);
      console.log("warm:", loaded.wasWarm);
      loaded.rememberWhole();`;
    const args = ["--input-type=module", "-e", script, bundle, "check", tool, JSON.stringify(input)];
    const env = { ...project.env, TMPDIR: temp, TEMP: temp };
    const { stdout } = spawnSync(process.execPath, args, { cwd: project.root, env, encoding: "utf8" });
    return { stdout, temp };
  }

  it("are compiled only when used, and kept for the next run", () => {
    const { temp } = check("read", { path: "a.txt" });
    const again = (tool, input) => /warm: (\w+)/.exec(check(tool, input, { temp }).stdout)?.[1];
    const shell = { command: "cat a.txt" };
    assert.deepEqual(
      [again("read", { path: "a.txt" }), again("bash", shell), again("bash", shell)],
      ["true", "false", "true"],
    );
  });

  for (const eol of ["\n", "\r\n"]) {
    it(`outlast their file, with ${JSON.stringify(eol)} for line ends`, () => {
      assert.match(check("bash", { command: "cat a.txt" }, { eol }).stdout, /keep[^]*reads a\.txt/);
    });
  }
});
