/** The CLI, as whole processes, on a small project and on ones with many hooks and rules. */
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { REPO, TestProject } from "../test/support/project.ts";
import { median, printTable } from "./figures.ts";

const SHAPES = join(REPO, "test/fixtures/hook-shapes");
const CLI = join(REPO, "dist/cli.cjs");
/** Builds of Node differ threefold in their own start, so another can be named. */
const NODE = process.env.HOOKLENS_BENCH_NODE ?? process.execPath;

const shapes = readdirSync(SHAPES).filter((name) => name.endsWith(".ts"));
const smallHook = (n: number) => `${readFileSync(join(SHAPES, shapes[n % shapes.length]), "utf8")}// ${n}\n`;

/** Eight rules in one handler, of 75 lines with their helpers. */
function largeHook(n: number) {
  const indexes = [0, 1, 2, 3, 4, 5, 6, 7];
  const helper = (i) => `function isArea${i}(path: string): boolean {
  return AREAS.some((area) => path.startsWith(area + "/${n}/${i}"));
}
`;
  const rule = (i) => `    if (isArea${i}(path)) {
      if (ctx.hasUI) ctx.ui.notify(\`Area ${i} is touched: \${path}\`, "warning");
      ${i % 2 ? `return { block: true, reason: "Area ${i} is closed." };` : "console.log(path);"}
    }`;
  return `const AREAS = ["src", "lib", "test"];

${indexes.map(helper).join("\n")}
export default function (pi) {
  pi.on("tool_call", async (event, ctx) => {
    if (event.toolName !== "write" && event.toolName !== "edit") return;
    const path = String(event.input.path);
${indexes.map(rule).join("\n")}
  });
}
`;
}

/** `hook-0` is always small, so that it has one rule by that name. */
function projectOf(hooks: number, rules: number, hookText: (n: number) => string) {
  const declared = Array.from({ length: rules }, (_, n) => [
    `rule-${n}`,
    { when: { writes: `area${n}/**` }, message: "No." },
  ]);
  const project = new TestProject().withBridge().withRules({ rules: Object.fromEntries(declared) });
  for (let n = 0; n < hooks; n++)
    project.write(`.pi/extensions/hook-${n}.ts`, n ? hookText(n) : smallHook(0));
  return project;
}

/** The CLI keeps what it read of a hook for as long as the file's times stay the same. */
function touchHooks(project: TestProject) {
  const now = new Date();
  for (const name of readdirSync(project.extensions()))
    utimesSync(join(project.extensions(), name), now, now);
}

const level = (round: number) => (round % 2 ? "notify" : "hard-block");
const COMMANDS = {
  "Node alone": () => ["-e", "0"],
  "`hooklens --version`": () => [CLI, "--version"],
  "`hooklens check`": () => [CLI, "check", "bash", '{"command":"sed -i s/a/b/ area1/x.ts"}'],
  "`hooklens list`": () => [CLI, "list"],
  "the same, with every hook changed": (_, project) => (touchHooks(project), [CLI, "list"]),
  "`hooklens doctor`": () => [CLI, "doctor"],
  "`hooklens level`, a hook": (round) => [CLI, "level", "hook-0", level(round)],
  "`hooklens level`, a declared rule": (round) => [CLI, "level", "rule-0", level(round)],
};

function time(project: TestProject, args: string[]) {
  // Behind a proxy this is set, and Node then reads every certificate before it runs any script.
  const env = { ...project.env, NODE_EXTRA_CA_CERTS: undefined };
  const start = performance.now();
  const { status, stderr } = spawnSync(NODE, args, { cwd: project.root, env, maxBuffer: Infinity });
  if (status > 1) throw new Error(String(stderr));
  return performance.now() - start;
}

export function benchAuthoring({ rounds, scale }) {
  const [hooks, rules] = [200 * scale, 500 * scale];
  const projects = {
    "3 hooks, 6 rules": projectOf(3, 6, smallHook),
    [`${hooks} hooks, 6 rules`]: projectOf(hooks, 6, smallHook),
    [`${hooks} hooks, ${rules} rules`]: projectOf(hooks, rules, smallHook),
    [`${hooks} large hooks`]: projectOf(hooks, 6, largeHook),
  };
  printTable([
    ["command (ms)", ...Object.keys(projects)],
    ...Object.entries(COMMANDS).map(([name, argsOf]) => [
      name,
      ...Object.values(projects).map((project) =>
        median(Array.from({ length: rounds }, (_, round) => time(project, argsOf(round, project)))).toFixed(
          0,
        ),
      ),
    ]),
  ]);
}
