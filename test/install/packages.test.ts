/** Each way of installing Hooklens does the main job outside the checkout. The story in test/editor does so for the .vsix. */
import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { listFiles, PackageManager } from "@vscode/vsce";
import { afterEach, before, describe, it } from "mocha";
import { packagedExtension } from "../../scripts/vscode/profile.ts";
import { edit, PI_CLI, runPi, startPi, stopAllPi } from "../support/pi.ts";
import { REPO, tempDir, TestProject } from "../support/project.ts";

const HOOK = ".pi/extensions/parser-guard.ts";
const PARSER = "src/parser/lexer.js";

const run = (command: string, cwd: string) => execSync(command, { cwd, encoding: "utf8", stdio: "pipe" });

function guardedProject() {
  return new TestProject({ [HOOK]: readFileSync(join(REPO, "sample", HOOK), "utf8"), [PARSER]: "one\n" });
}

/** Gives the folder that it was installed into. */
function npmInstall(spec: string) {
  const prefix = tempDir();
  writeFileSync(join(prefix, "package.json"), "{}");
  run(`npm install --prefer-offline --no-audit --no-fund "${spec}"`, prefix);
  return prefix;
}

/** A repository of the files as they stand, committed or not. */
function repositoryOfWorkTree() {
  const repository = tempDir();
  const files = run("git ls-files -z --cached --others --exclude-standard", REPO).split("\0");
  for (const file of files)
    if (file && existsSync(join(REPO, file))) cpSync(join(REPO, file), join(repository, file));
  const git = "git -c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false";
  run(`git init -q && git add -A && ${git} commit -q -m test`, repository);
  return repository;
}

async function doesTheMainJob(prefix: string) {
  const project = guardedProject();
  const bin = join(prefix, "node_modules", ".bin", "hooklens");
  const hooklens = (args: string) =>
    execSync(`"${bin}" ${args}`, { cwd: project.root, env: project.env, stdio: "pipe" });
  hooklens("init");
  const pi = await startPi(project);
  await pi.prompt([edit(PARSER, "one", "two")]);
  hooklens("level parser-guard hard-block");
  await pi.prompt([edit(PARSER, "two", "three")]);

  assert.deepEqual(
    pi.hits.map(({ level, outcome }) => `${level} ${outcome}`),
    ["notify ran", "hard-block blocked"],
  );
  assert.equal(project.read(PARSER), "two\n");

  hooklens("remove");
  assert.deepEqual(readdirSync(project.extensions()), ["parser-guard.ts"]);
  assert.equal((await runPi(project, [edit(PARSER, "two", "three")])).results[0].isError, true);
}

describe("installing", function () {
  this.timeout(5 * 60_000);
  afterEach(stopAllPi);

  describe("the .vsix", () => {
    it("is under 1 MB", () => assert.ok(statSync(packagedExtension()).size < 1_000_000));

    it("holds every file that its manifest names, the bridge and the changelog, and no source", async () => {
      const files = await listFiles({ cwd: REPO, packageManager: PackageManager.None });
      const { main, icon, contributes } = JSON.parse(readFileSync(join(REPO, "package.json"), "utf8"));
      const named = JSON.stringify({ main, icon, contributes }).match(/(dist|media)\/[^"]+/g) ?? [];
      const wanted = [...named, "dist/bridge/index.ts", "dist/bridge/bridge.cjs", "CHANGELOG.md"];
      assert.deepEqual(
        wanted.filter((file) => !files.includes(file)),
        [],
      );
      assert.deepEqual(
        files.filter((file) => /^(src|pi-bridge|test)\//.test(file)),
        [],
      );
    });
  });

  describe("the tarball from npm pack", () => {
    let prefix: string;

    before(() => {
      const folder = tempDir();
      run(`npm pack --pack-destination "${folder}"`, REPO);
      prefix = npmInstall(join(folder, readdirSync(folder)[0]));
    });

    it("does the main job", () => doesTheMainJob(prefix));

    it("is a package from which pi install loads the bridge", async () => {
      const project = guardedProject();
      const installed = join(prefix, "node_modules", "pi-hooklens");
      execFileSync(process.execPath, [PI_CLI, "install", installed], { cwd: project.root, env: project.env });
      project.withRules({ rules: { wall: { when: { writes: "src/**" }, level: "hard-block" } } });
      const pi = await runPi(project, [edit(PARSER, "one", "two")]);
      assert.deepEqual(pi.hits.map(({ rule }) => rule).sort(), ["parser-guard", "wall"]);
      assert.equal(project.read(PARSER), "one\n");
    });
  });

  describe("from git", () => {
    it("builds itself and does the main job", () =>
      doesTheMainJob(npmInstall(`git+${pathToFileURL(repositoryOfWorkTree()).href}`)));
  });
});
