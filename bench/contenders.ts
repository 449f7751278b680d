/** Each tool under test, set up with the same rules as nearly as its format allows. */
import { join } from "node:path";
import { installApart } from "../test/support/install.ts";
import { REPO, type TestProject } from "../test/support/project.ts";

/** Past the six base rules, four in five guard a folder and one a command. */
function extraRules(count: number) {
  const numbers = Array.from({ length: count - 6 }, (_, index) => index);
  return {
    folders: numbers.filter((index) => index % 5 !== 0).map((index) => `packages/area${index}/generated`),
    programs: numbers.filter((index) => index % 5 === 0).map((index) => `tool${index}`),
  };
}

const FOLDERS = ["src/parser", "dist", "secrets"];
const FILES = [".env", "stash.db"];

function entryOf(spec: string, entry: string) {
  return join(installApart(spec), "node_modules", spec.replace(/@[\d.]+$/, ""), entry);
}

function hooklens(project: TestProject, count: number) {
  const { folders, programs } = extraRules(count);
  const conditions = [
    { writes: ["src/parser/**", "src/parseReceipt.js"] },
    { writes: "dist/**" },
    { reads: ["secrets/**", ".env"] },
    { runs: ["git push --force", "git push +*"] },
    { runs: "rm -rf" },
    [{ writes: "stash.db" }, { runs: "sqlite3 *stash.db", contains: "drop table" }],
    ...folders.map((folder) => ({ writes: `${folder}/**` })),
    ...programs.map((program) => ({ runs: `${program} deploy --prod` })),
  ];
  const rules = conditions.map((when, index) => [
    `rule-${index}`,
    { when, level: "hard-block", message: "Not allowed." },
  ]);
  project.withRules({ rules: Object.fromEntries(rules) }, "personal");
  return join(REPO, "dist/bridge/index.ts");
}

function permissionSystem(project: TestProject, count: number) {
  const { folders, programs } = extraRules(count);
  const denying = (patterns) =>
    Object.fromEntries([["*", "allow"], ...patterns.map((pattern) => [pattern, "deny"])]);
  const permission = {
    "*": "allow",
    path: denying([...[...FOLDERS, ...folders].map((folder) => `${folder}/*`), ...FILES]),
    bash: denying([
      "git push --force*",
      "rm -rf *",
      ...programs.map((program) => `${program} deploy --prod*`),
    ]),
  };
  project.write(
    join(project.agentDir, "extensions/pi-permission-system/config.json"),
    JSON.stringify({ permission }),
  );
  return entryOf("@gotgenes/pi-permission-system@20.7.3", "src/index.ts");
}

/** Force pushes and recursive deletes are among its built-in rules. */
function safetyNet(project: TestProject, count: number) {
  const { folders, programs } = extraRules(count);
  const write = (file, content) =>
    project.write(join(project.home, ".cc-safety-net", file), JSON.stringify(content));
  write("policy.json", { version: 1, secret_protection: { deny_paths: [...FOLDERS, ...FILES, ...folders] } });
  if (programs.length > 0) {
    const rules = programs.map((command) => ({
      name: command,
      command,
      subcommand: "deploy",
      block_args: ["--prod"],
      reason: "Not allowed.",
    }));
    write("rules/rule.json", { version: 1, rules: ["bench"] });
    write("rules/bench/rulebook.json", {
      rulebook_version: 1,
      name: "bench",
      version: "1.0.0",
      allowed_commands: programs,
      rules,
    });
  }
  return entryOf("cc-safety-net@2.4.5", "dist/pi/index.js");
}

/** `setUp` writes a contender's rules into a project, and gives the entry file to load with `-e`. */
export const CONTENDERS = [
  { name: "bare Pi", role: "bare", setUp: () => undefined },
  { name: "Hooklens", role: "ours", setUp: hooklens },
  { name: "Hooklens, editor attached", role: "ours", setUp: hooklens, attached: true },
  { name: "pi-permission-system", role: "peer", setUp: permissionSystem },
  { name: "cc-safety-net", role: "peer", setUp: safetyNet },
];
