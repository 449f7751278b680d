// Runs every check and ends with one line, "N passed, N failed". Name suites to run only those: `npm test -- unit`.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

interface Count {
  passed: number;
  failed: number;
}

const FAILED: Count = { passed: 0, failed: 1 };

function script(name: string): Count {
  const { status } = spawnSync(`npm run --silent ${name}`, { shell: true, stdio: "inherit" });
  return status === 0 ? { passed: 1, failed: 0 } : FAILED;
}

/** A suite that is empty, is skipped or dies before it reports is a failure. */
function suite(name: string): Count {
  const folder = mkdtempSync(join(tmpdir(), "hooklens-count-"));
  const output = join(folder, "count.json");
  const mocha = ["node_modules/mocha/bin/mocha.js", `test/${name}/**/*.test.ts`];
  const strict = ["--fail-zero", "--forbid-only", "--forbid-pending", "--exit"];
  const reporter = ["--reporter", "./scripts/counting-reporter.cjs", "--reporter-option", `output=${output}`];
  const { status } = spawnSync(process.execPath, [...mocha, ...strict, ...reporter], { stdio: "inherit" });
  const count = existsSync(output) ? (JSON.parse(readFileSync(output, "utf8")) as Count) : FAILED;
  rmSync(folder, { recursive: true });
  return status === 0 ? count : { ...count, failed: Math.max(count.failed, 1) };
}

const steps: Record<string, (name: string) => Count> = {
  lint: script,
  typecheck: script,
  package: script,
  unit: suite,
  pi: suite,
  editor: suite,
  install: suite,
};

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !Object.hasOwn(steps, name));
if (unknown) {
  console.error(`There is no step "${unknown}". The steps are ${Object.keys(steps).join(", ")}.`);
  process.exit(2);
}

const total: Count = { passed: 0, failed: 0 };
const failures: string[] = [];
for (const [name, run] of Object.entries(steps)) {
  // The suites test what is built, so that is never left out.
  if (chosen.length > 0 && name !== "package" && !chosen.includes(name)) continue;
  console.log(`\n== ${name}`);
  const { passed, failed } = run(name);
  total.passed += passed;
  total.failed += failed;
  if (failed > 0) failures.push(name);
}

if (failures.length > 0) console.log(`\nFailures in: ${failures.join(", ")}`);
console.log(`\n${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
