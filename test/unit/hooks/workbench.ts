import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Level } from "../../../pi-bridge/levels.ts";
import type { StoredLevelSpec } from "../../../pi-bridge/rules/schema.ts";
import { discoverHooks } from "../../../src/authoring/discovery/discover.ts";
import { planHookLevel } from "../../../src/authoring/hooks/plan.ts";
import { scanHooks } from "../../../src/authoring/hooks/scan.ts";
import { REPO, TestProject } from "../../support/project.ts";

export const EXAMPLES = join(REPO, "node_modules/@earendil-works/pi-coding-agent/examples/extensions");
export const FIXTURES = join(REPO, "test/fixtures/hook-shapes");

/** A project whose hooks are moved by carrying out their plans. */
export class Workbench extends TestProject {
  #readings = new Map();
  stored: Record<string, StoredLevelSpec> = {};

  /** Adds a hook from its text, or a folder from its files. */
  withHook(name: string, files: string | Record<string, string>) {
    if (typeof files === "string") return this.write(`.pi/extensions/${name}`, files);
    for (const [file, text] of Object.entries(files)) this.write(`.pi/extensions/${name}/${file}`, text);
    return this;
  }

  withCopy(path: string) {
    cpSync(path, join(this.extensions(), basename(path)), { recursive: true });
    return this;
  }

  get hooks() {
    const levels = Object.entries(this.stored).map(([name, spec]) => {
      return { ...spec, name, rule: name, scope: "project" as const, file: "hooklens.jsonc", line: 1 };
    });
    return [...scanHooks(discoverHooks(this).hooks, levels, this.#readings)];
  }

  get rules() {
    return this.hooks.flatMap((hook) => hook.rules);
  }

  get levels() {
    return this.rules.map((rule) => rule.level);
  }

  /** The entry file of the first hook. */
  get source() {
    return readFileSync(this.hooks[0].file, "utf8");
  }

  set source(text) {
    writeFileSync(this.hooks[0].file, text);
  }

  /** Moves the rule with this name or place in the list. */
  move(which: string | number, level: Level) {
    const { hooks } = this;
    const rules = hooks.flatMap((hook) => hook.rules);
    const rule = typeof which === "number" ? rules[which] : rules.find(({ name }) => name === which);
    assert.ok(rule, `no rule ${which}`);
    const hook = hooks.find(({ file }) => file === rule.hook);
    const plan = planHookLevel(hook, rule, level);
    for (const { file, after } of plan.edits) writeFileSync(file, after);
    for (const [name, spec] of Object.entries(plan.store))
      if (spec) this.stored[name] = spec;
      else delete this.stored[name];
    return plan;
  }
}

/** A hook with one `tool_call` handler. */
export function hookWith(body: string, top = "", head = "async (event, ctx) =>") {
  const lines = body.split("\n").map((line) => `    ${line}\n`);
  return `${top && `${top}\n`}export default function (pi) {\n  pi.on("tool_call", ${head} {\n${lines.join("")}  });\n}\n`;
}
