/** The CLI, as whole processes, on a small project and on one with many hooks and rules. */
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPO, TestProject } from "../test/support/project.ts";
import { median, printTable } from "./figures.ts";

const SHAPES = join(REPO, "test/fixtures/hook-shapes");
const CLI = join(REPO, "dist/cli.cjs");

function projectOf(hooks: number, rules: number) {
  const shapes = readdirSync(SHAPES).filter((name) => name.endsWith(".ts"));
  const declared = Array.from({ length: rules }, (_, n) => [
    `rule-${n}`,
    { when: { writes: `area${n}/**` }, message: "No." },
  ]);
  const project = new TestProject().withBridge().withRules({ rules: Object.fromEntries(declared) });
  for (let n = 0; n < hooks; n++) {
    project.write(
      `.pi/extensions/hook-${n}.ts`,
      `${readFileSync(join(SHAPES, shapes[n % shapes.length]), "utf8")}// ${n}\n`,
    );
  }
  return project;
}

const level = (round: number) => (round % 2 ? "notify" : "hard-block");
const COMMANDS = {
  "Node alone": () => ["-e", "0"],
  "`hooklens --version`": () => [CLI, "--version"],
  "`hooklens check`": () => [CLI, "check", "bash", '{"command":"sed -i s/a/b/ area1/x.ts"}'],
  "`hooklens list`": () => [CLI, "list"],
  "`hooklens doctor`": () => [CLI, "doctor"],
  "`hooklens level`, a hook": (round) => [CLI, "level", "hook-0", level(round)],
  "`hooklens level`, a declared rule": (round) => [CLI, "level", "rule-0", level(round)],
};

export function benchAuthoring({ rounds, scale }) {
  const sizes = [
    [3, 6],
    [200 * scale, 6],
    [200 * scale, 500 * scale],
  ];
  const projects = sizes.map(([hooks, rules]) => projectOf(hooks, rules));
  const time = (project, args) => {
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: project.root, env: project.env });
    if (status > 1) throw new Error(String(stderr));
    return performance.now() - start;
  };
  printTable([
    ["command (ms)", ...sizes.map(([hooks, rules]) => `${hooks} hooks, ${rules} rules`)],
    ...Object.entries(COMMANDS).map(([name, argsOf]) => [
      name,
      ...projects.map((project) =>
        median(Array.from({ length: rounds }, (_, round) => time(project, argsOf(round)))).toFixed(0),
      ),
    ]),
  ]);
}
