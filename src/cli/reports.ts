/** The commands that only read. */
import { readFileSync } from "node:fs";
import { brokenLinks } from "../../pi-bridge/lapses.ts";
import { extensionsDir } from "../../pi-bridge/layout.ts";
import type { Descriptor, Problem } from "../../pi-bridge/protocol.ts";
import { located, messageOf, plural } from "../../pi-bridge/text.ts";
import { Refusal } from "../authoring/change.ts";
import type { Finding } from "../authoring/finding.ts";
import type { Rule } from "../authoring/rule.ts";
import type { CheckedHit } from "../project/check.ts";
import type { ProjectRule } from "../project/inventory.ts";
import type { Project } from "../project/project.ts";
import type { Request } from "./arguments.ts";
import { meetSessions } from "./sessions.ts";
import { print, printJson, shorten, table, warn } from "./terminal.ts";

export async function list(project: Project, { scope, json }: Request): Promise<number> {
  const { unreachable } = await meetSessions(project, { brief: true });
  const rules = project.rules
    .filter((rule) => !scope || rule.scope === scope)
    .map((rule) => rowOf(project, rule));
  const rows = rules.map((rule) => [rule.name, rule.level, rule.scope, rule.kind, rule.state, rule.message]);
  if (json) printJson(rules);
  else if (rows.length > 0) print(table([["RULE", "LEVEL", "SCOPE", "KIND", "STATE", "MESSAGE"], ...rows]));
  else print("There are no rules. `hooklens new` lists the presets.");

  for (const problem of project.rulesFiles.flatMap(({ problems }) => problems)) warn(shown(problem));
  brokenLinks(project.layout).forEach(warn);
  for (const descriptor of unreachable) warn(unreached(descriptor).message);
  return project.rulesFiles.some(({ unreadable }) => unreadable) ? 2 : 0;
}

type Row = Rule & { stored: boolean; status: string; state: string };

function rowOf(project: Project, rule: ProjectRule): Row {
  const { name, level, message, scope, file, line, kind, levels } = rule;
  const { status, text: state } = project.stateOf(rule);
  const stored = rule.kind === "hook" && rule.stored;
  return { name, level, message, scope, file, line, kind, levels, stored, status, state };
}

export async function check(
  project: Project,
  { operands: [tool = "", input = ""], json }: Request,
): Promise<number> {
  const call = {
    tool,
    input: parseInput(input === "-" ? readFileSync(0, "utf8") : input),
    cwd: process.cwd(),
  };
  const verdict = project.check(call);
  if (json) printJson(verdict);
  else {
    const found = verdict.hits.length > 0 ? verdict.hits.map(describeHit) : [noMatch(tool)];
    print([...found, ...verdict.unsure.map((reason) => `Not fully understood: ${reason}`)].join("\n"));
  }
  for (const { problems, unreadable } of project.rulesFiles)
    if (!unreadable) problems.map(shown).forEach(warn);
  if (project.trust === "refused")
    warn("Pi does not trust this project, so it would not apply the project's rules.");
  return verdict.hits.length > 0 ? 1 : 0;
}

const PI_TOOLS = ["bash", "powershell", "read", "write", "edit", "grep", "find", "ls"];

/** Says what was not tried, so that a misspelt tool or a hook's silence is not taken for an all-clear. */
function noMatch(tool: string): string {
  const doubt = PI_TOOLS.includes(tool)
    ? ""
    : `\n${tool} is none of Pi's own tools, which are ${PI_TOOLS.join(", ")}.`;
  return `No declared rule matches. Hand-written hooks were not run.${doubt}`;
}

function parseInput(text: string): Record<string, unknown> {
  const example = `such as '{"command": "git push"}' or '{"path": "src/app.ts"}'`;
  let input: unknown;
  try {
    input = JSON.parse(text);
  } catch (error) {
    throw new Refusal(`The input must be JSON, ${example}. ${messageOf(error)}.`);
  }
  if (typeof input === "object" && input && !Array.isArray(input)) return input as Record<string, unknown>;
  throw new Refusal(`The input must be a JSON object, ${example}.`);
}

function describeHit({ rule, level, message, why, open, file, line }: CheckedHit): string {
  const conditions = open.map((condition) => `depends on, and did not run: ${condition}`);
  return [`${rule} (${level}): ${message}`, why, ...conditions, shorten(`${file}:${line}`)].join("\n  ");
}

export async function backtest(
  project: Project,
  { operands: [name = ""], scope, json }: Request,
): Promise<number> {
  const rule = project.find(name, scope);
  if (!("declared" in rule)) {
    const kind = rule.kind === "hook" ? "a hand-written hook" : "an automation";
    throw new Refusal(`${rule.name} is ${kind}. A backtest runs no code, so it takes only a declared rule.`);
  }
  const { backtest: replay } = await import("../sessions/backtest.ts");
  const result = await replay(project.layout, rule.declared);
  if (json) printJson(result);
  else {
    const { calls, sessions, hits, notReplayed } = result;
    const rows = hits.map(({ at, tool = "finish", summary, why }) => [
      new Date(at).toLocaleString(),
      tool,
      summary,
      why,
    ]);
    const total = `${rule.name} would have had ${plural(hits.length, "hit")} in ${plural(calls, "call")} of ${plural(sessions, "session")}.`;
    const hint = sessions === 0 ? `Pi has no past session that was started in ${project.layout.root}.` : "";
    print([table(rows), total, hint, ...notReplayed].filter(Boolean).join("\n"));
  }
  return 0;
}

export async function doctor(project: Project, { json }: Request): Promise<number> {
  const { links, unreachable } = await meetSessions(project, { brief: false });
  const { observedFindings } = await import("../sessions/observed.ts");
  const observed = [...observedFindings(links, project.hooks), ...unreachable.map(unreached)];
  const findings = project.findings(observed, process.cwd());
  // A running session has had its answer on trust, and a refusal there is among the findings.
  const remarks = [...findings, ...(links.length === 0 ? undecidedTrust(project) : [])];
  if (json) printJson(remarks);
  else {
    if (findings.length === 0) print(`Found nothing wrong with ${plural(project.rules.length, "rule")}.`);
    for (const each of remarks)
      print(shown({ ...each, message: `${each.severity}: ${each.message} [${each.code}]` }));
  }
  return findings.length > 0 ? 1 : 0;
}

type Note = Omit<Finding, "severity"> & { severity: "note" };

/** No fault, since every fresh clone is in this state and `--approve` leaves no trace. So it sets no exit code. */
function undecidedTrust({ trust, rules, layout }: Project): Note[] {
  if (trust !== "undecided" || !rules.some(({ scope }) => scope === "project")) return [];
  const message =
    "Pi has not been told to trust this project yet. It asks when started in a terminal. Until then, print, JSON and RPC modes silently skip the project's hooks and rules, unless given --approve.";
  const file = extensionsDir(layout, "project");
  return [{ code: "trust-undecided", severity: "note", file, line: 1, message }];
}

function unreached({ bridge, cwd, version }: Descriptor): Finding {
  const message = `Pi in ${cwd} (bridge ${version}) did not answer, so its rules' state is unknown. It is stopped or busy, or needs /reload.`;
  return { code: "session-unreachable", severity: "warning", file: bridge, line: 1, message };
}

function shown(problem: Problem): string {
  return shorten(located(problem));
}
