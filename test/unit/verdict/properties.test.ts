import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { before, describe, it } from "mocha";
import picomatch from "picomatch";
import type { Evaluator } from "../../../pi-bridge/rules/evaluator.ts";
import { REPO } from "../../support/project.ts";
import { Ledger, noProgress, rule, RULES } from "./ledger.ts";

const SEEDED = {
  seed: Number(process.env["FUZZ_SEED"] ?? 1),
  numRuns: Number(process.env["FUZZ_RUNS"] ?? 500),
};

const quote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** Commands as words, each with the rules that it hits. A word that starts with `./` is a path. */
const COMMANDS: [string[], string[]][] = [
  [["sed", "-i", "s/a/b/", "./src/parser/lexer.ts"], ["parser-guard"]],
  [["sed", "-n", "1p", "./src/parser/lexer.ts"], []],
  [
    ["cp", "./.env", "./dist/env"],
    ["no-dist-edits", "secrets-wall"],
  ],
  [["cp", "./dist/app.js", "./README.md"], []],
  [
    ["rm", "-r", "-f", "./src"],
    ["parser-guard", "no-recursive-delete"],
  ],
  [["git", "push", "--force"], ["no-force-push"]],
  [["git", "commit", "-m", "git push --force; rm -rf dist"], []],
  [["sqlite3", "./stash.db", "DROP TABLE a"], ["stash-db"]],
];

const PATHS: ((path: string) => string)[] = [
  (path) => path,
  (path) => path.slice(2),
  (path) => `\${ROOT}/${path}`,
  (path) => `docs/..//${path}`,
  (path) => `keys/../${path}`,
];

const WORDS: ((word: string) => string)[] = [
  quote,
  (word) => `"${word}"`,
  (word) => `$'${word}'`,
  (word) => word.replace(/[^\w${}]|(?<=^)[a-z]/g, "\\$&"),
  (word) => `"$(printf %s ${quote(word)})"`,
  (word) => `"\${NOT_SET_ANYWHERE:-${word}}"`,
];

const SETTINGS: ((command: string) => string)[] = [
  (command) => `(${command}\n)`,
  (command) => `true && { ${command}\n} 2>&1 | cat`,
  (command) => `if true; then ${command}\nfi # rm -rf dist`,
  (command) => `for n in 1 2; do ${command}\ndone`,
  (command) => `out=$( ${command}\n)`,
  (command) => `step${command.length}() { ${command}\n}; step${command.length}`,
  (command) => `sudo -u me timeout 5 bash -c ${quote(command)}`,
  (command) => `eval ${quote(command)}`,
  (command) => `printf %s ${quote(command)} | sh`,
  (command) => `sh <<'END${command.length}'\n${command}\nEND${command.length}`,
  (command) => `cd /tmp && cd - && ${command}`,
];

const MENTIONS: ((command: string) => string)[] = [
  (command) => `git commit -m ${quote(command)}`,
  (command) => `grep -F ${quote(command)} README.md`,
  (command) => `cat > notes.md <<'NOTES'\n${command}\nNOTES`,
  (command) => command.replace(/^/gm, "# "),
];

describe("verdicts, as properties", () => {
  let ledger: Ledger;
  let evaluator: Evaluator;
  before(() => {
    ledger = new Ledger();
    evaluator = ledger.evaluator(Object.entries(RULES).map(([name, when]) => rule({ when }, name)));
  });
  const judge = (command: string) =>
    evaluator.judge({ tool: "bash", input: { command }, cwd: ledger.root }, noProgress);

  const respelled = fc
    .tuple(
      fc.constantFrom(...COMMANDS),
      fc.constantFrom(...PATHS),
      fc.array(fc.constantFrom(...WORDS), { minLength: 4, maxLength: 4 }),
      fc.array(fc.constantFrom(...SETTINGS), { maxLength: 4 }),
    )
    .map(([[words, rules], path, spellings, settings]) => {
      const placed = words.map((word) =>
        word.startsWith("./") ? path(word).replace("${ROOT}", ledger.root) : word,
      );
      const plain = placed.map((word, index) => spellings[index](word)).join(" ");
      return { rules, command: settings.reduce((inner, setting) => setting(inner), plain) };
    });

  it("respelling a call keeps its verdict", async () => {
    const keeps = fc.property(respelled, ({ command, rules }) => {
      assert.deepEqual(
        judge(command).candidates.map((hit) => hit.rule.name),
        rules,
      );
    });
    await fc.assert(keeps, SEEDED);
  });

  it("mentioning a call is never a hit", async () => {
    const quiet = fc.property(respelled, fc.constantFrom(...MENTIONS), ({ command }, mention) => {
      assert.deepEqual(judge(mention(command)).candidates, []);
    });
    await fc.assert(quiet, SEEDED);
  });

  it("globs match as picomatch has it", async () => {
    const parts = (...names: string[]) => fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 });
    const globs = parts("a", "b.ts", "*", "**", "*.ts", "?", "[a-b]*", "{a,.c}", "*b*");
    const agrees = fc.property(globs, parts("a", "b.ts", ".c", "ab"), (glob, names) => {
      fc.pre(glob.at(-1) !== "**");
      const matches = picomatch(glob.join("/"), { dot: true });
      const isCovered = names.some((_, index) => matches(names.slice(0, index + 1).join("/")));
      assert.equal(ledger.hits({ writes: glob.join("/") }, `touch ${names.join("/")}`), isCovered);
    });
    await fc.assert(agrees, SEEDED);
  });

  it("no splice of commands breaks the analysis", async () => {
    const folder = join(REPO, "test/fixtures/verdicts");
    const text = readdirSync(folder)
      .map((file) => readFileSync(join(folder, file), "utf8"))
      .join("");
    // Without its absolute paths, no splice can send a search over the whole disk.
    const calls = text.replace(/(?<![\w.*])\/|~|\.\./g, "").split(/\n(?:[+-]|##) /);
    const piece = fc
      .tuple(fc.constantFrom(...calls), fc.nat(40), fc.nat(200))
      .map(([call, from, to]) => call.slice(from > 20 ? 0 : from, to));
    const noise = fc.constantFrom(
      ..."\"'`\\$(){}[]<>|&;*?!#=- \n\0".split(""),
      "$(",
      "${",
      "<<",
      "\uFFFC",
      "__proto__ ",
      "constructor ",
    );
    const survives = fc.property(fc.array(fc.oneof(piece, noise), { maxLength: 8 }), (pieces) => {
      assert.doesNotMatch(judge(pieces.join("")).unsure[0] ?? "", /^the (analysis failed|command nests)/);
    });
    await fc.assert(survives, { ...SEEDED, numRuns: SEEDED.numRuns * 4 });
  });
});
