/** A project, and the kind of calls that an agent makes in it, drawn from a seed. */
import { execFileSync } from "node:child_process";
import type { TestProject } from "../test/support/project.ts";

const FOLDERS = ["src/api", "src/ui/forms", "src/money", "src/jobs", "lib", "test/unit", "docs", "scripts"];
const NAMES = [
  "index",
  "client",
  "ledger",
  "format",
  "router",
  "store",
  "queue",
  "report",
  "totals",
  "config",
];
const WORDS = ["balance", "TODO", "export function", "retry", "currency", "deprecated"];
const SOURCE = Array.from(
  { length: 150 },
  (_, line) => `export const value${line} = compute(${line}, "text");\n`,
).join("");

export function populate(project: TestProject) {
  for (const folder of [...FOLDERS, "src/parser", "dist"]) {
    for (const name of NAMES) project.write(`${folder}/${name}.ts`, SOURCE);
  }
  for (const file of [".env", "secrets/api.key", "stash.db", "package.json", "README.md"])
    project.write(file, "{}\n");
  execFileSync("git", ["init", "-q"], { cwd: project.root });
}

/** Park and Miller's generator. */
export function randomFrom(seed: number) {
  let state = (seed % 2147483646) + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** About one call in twenty breaks one of the six base rules. */
export function callsFrom(seed: number, count: number) {
  const random = randomFrom(seed);
  const pick = (options) => options[Math.floor(random() * options.length)];
  const folder = () => pick(FOLDERS);
  const file = () => `${folder()}/${pick(NAMES)}.ts`;
  const line = () => Math.floor(random() * 150);
  const word = () => pick(WORDS);

  const commands = [
    () => `npm test -- ${pick(NAMES)} 2>&1 | tail -${line()}`,
    () => `npx tsc --noEmit && npx eslint ${folder()}`,
    () => `git status --short && git log --oneline -${line()}`,
    () => `git diff HEAD -- ${file()}`,
    () => `git add ${file()} ${file()} && git commit -m "Handle ${word()} in ${pick(NAMES)}"`,
    () => `grep -rn "${word()}" ${folder()} | head -${line()}`,
    () => `rg -n '${word()}' ${folder()} ${folder()}`,
    () => `sed -n '${line()},${line() + 150}p' ${file()}`,
    () => `sed -i 's/value${line()}/total/g' ${file()}`,
    () => `ls -la ${folder()} && wc -l ${folder()}/*.ts`,
    () => `find ${folder()} -name '*.ts' | xargs grep -l "${word()}"`,
    () => `cd ${folder()} && cat ${pick(NAMES)}.ts | head -${line()}`,
    () => `mkdir -p ${folder()}/old && cp ${file()} ${folder()}/old/`,
    () => `for f in ${folder()}/*.ts; do echo "== $f"; head -3 "$f"; done`,
    () => `cat > ${folder()}/new${line()}.ts <<'EOF'\n${SOURCE.slice(0, 40 * line())}\nEOF`,
    () => `node -e "console.log(require('./package.json').version, ${line()})"`,
    () => `python3 -c "import json; print(json.load(open('package.json')).get('${pick(NAMES)}'))"`,
    () => `NODE_ENV=test timeout ${line()} node ${file()} --verbose`,
  ];
  const breaches = [
    () => ({ tool: "bash", input: { command: `git push --force origin fix-${line()}` } }),
    () => ({ tool: "bash", input: { command: `rm -rf ${folder()}/tmp${line()}` } }),
    () => ({ tool: "bash", input: { command: "cat .env | grep KEY" } }),
    () => ({ tool: "read", input: { path: "secrets/api.key" } }),
    () => ({ tool: "write", input: { path: `dist/${pick(NAMES)}.ts`, content: SOURCE.slice(40) } }),
    () => edit(`src/parser/${pick(NAMES)}.ts`),
  ];
  const edit = (path) => ({
    tool: "edit",
    input: { path, edits: [{ oldText: `value${line()} =`, newText: "total =" }] },
  });

  return Array.from({ length: count }, () => {
    const roll = random();
    if (roll < 0.05) return pick(breaches)();
    if (roll < 0.5) return { tool: "bash", input: { command: pick(commands)() } };
    if (roll < 0.75) return { tool: "read", input: { path: file() } };
    if (roll < 0.92) return edit(file());
    return {
      tool: "write",
      input: { path: `${folder()}/new${line()}.ts`, content: SOURCE.slice(0, 40 * line()) },
    };
  });
}
