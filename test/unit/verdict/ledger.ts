/** The project that the labelled calls are made in, and short ways to ask for a verdict. No call is ever executed. */
import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import type { Call } from "../../../pi-bridge/rules/call.ts";
import { Evaluator, type Progress } from "../../../pi-bridge/rules/evaluator.ts";
import type { DeclaredRule } from "../../../pi-bridge/rules/model.ts";
import type { RuleSpec } from "../../../pi-bridge/rules/schema.ts";
import type { Host } from "../../../pi-bridge/shell/files/paths.ts";
import { TestProject } from "../../support/project.ts";

export const RULES: Record<string, RuleSpec["when"]> = {
  "parser-guard": { writes: ["src/parser/**", "src/parseReceipt.js"] },
  "no-dist-edits": { writes: "dist/**" },
  "secrets-wall": { reads: ["secrets/**", ".env"] },
  "no-force-push": { runs: ["git push --force", "git push +*"] },
  "no-recursive-delete": { runs: "rm -rf" },
  "stash-db": [{ writes: "stash.db" }, { runs: "sqlite3 *stash.db", contains: "drop table" }],
};

const FILES = `src/parser/lexer.ts src/parser/grammar.ts src/parseReceipt.js src/parser-utils.ts src/app.ts
  test/parser.test.ts dist/app.js docs/distribution.md secrets/api.key .env .env.example stash.db README.md`;

export const noProgress = (): Progress => ({ wrote: [], used: new Set() });

export function rule(spec: RuleSpec, name = "rule"): DeclaredRule {
  return {
    name,
    scope: "project",
    file: "hooklens.jsonc",
    line: 1,
    level: "hard-block",
    message: "No.",
    ...spec,
  };
}

export class Ledger extends TestProject {
  host: Host = { windows: false, foldsCase: false, home: this.home };

  constructor(more: Record<string, string> = {}) {
    super({ ...Object.fromEntries(FILES.split(/\s+/).map((file) => [file, "const a = 1;\n"])), ...more });
    this.link("keys", "secrets");
    this.git("init", "-q");
    this.commit();
  }

  git(...args: string[]) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { cwd: this.root, env: this.env, encoding: "utf8" });
  }

  commit() {
    this.git("add", "-A");
    this.git("commit", "-qm", "Work");
  }

  link(name: string, target: string) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    symlinkSync(target, this.path(name));
    return this;
  }

  evaluator(rules: DeclaredRule[], wrappers: string[] = []) {
    return new Evaluator(rules, { layout: this, wrappers, host: this.host });
  }

  /** A shell command, or a tool's name and its input as JSON after an `@`. */
  call(text: string): Call {
    const [, tool, json] = /^@(\w+) (.*)/s.exec(text) ?? [];
    const filled = (json ?? text).replaceAll("${ROOT}", this.root);
    return { tool: tool ?? "bash", input: tool ? JSON.parse(filled) : { command: filled }, cwd: this.root };
  }

  judge(spec: RuleSpec, text: string, progress = noProgress) {
    return this.evaluator([rule(spec)]).judge(this.call(text), progress);
  }

  hits(when: RuleSpec["when"], text: string) {
    return this.judge({ when }, text).candidates.length > 0;
  }
}
