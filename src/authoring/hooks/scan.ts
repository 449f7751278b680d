/** Lists the rules of hand-written hooks, and what is wrong with them, from their source alone. */
import { readFileSync, type Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { fingerprint } from "../../../pi-bridge/hit.ts";
import { hookName } from "../../../pi-bridge/layout.ts";
import type { StoredLevel } from "../../../pi-bridge/rules/model.ts";
import type { HookFile } from "../discovery/discover.ts";
import { statOf, withoutBom } from "../files.ts";
import type { Finding } from "../finding.ts";
import { type Rule, unique } from "../rule.ts";
import { failureFinding } from "./diagnosing/findings.ts";
import { lint } from "./diagnosing/lint.ts";
import { type Outline, outlineOf } from "./reading/outline.ts";
import { literalsTested } from "./reading/reach.ts";
import { lineLocator, rulesOf, type SourceRule } from "./reading/rules.ts";
import { catches, isCeilingOver, levelUnder } from "./stored.ts";

export interface HookRule extends Rule, SourceRule {
  kind: "hook";
  /** The real path of the hook's entry file. */
  hook: string;
  /** Its level is not its source's, and so holds only with the bridge. */
  stored: boolean;
}

export interface HookHandler {
  event: string;
  index: number;
  file: string;
  line: number;
  /** The strings and patterns that it tests calls against. */
  literals: string[];
}

export interface Hook extends HookFile {
  name: string;
  rules: HookRule[];
  handlers: HookHandler[];
  findings: Finding[];
  /** Every source file that was read. */
  files: string[];
  /** The `fingerprint` of the entry file's text. */
  print: number;
  storedLevels: StoredLevel[];
}

/** What a hook's files say, which holds for as long as their stamps do. */
interface Reading extends Pick<Hook, "name" | "handlers" | "findings" | "files" | "print"> {
  rules: SourceRule[];
  /** Empty where it cannot vouch for the reading. */
  stamp: string;
}

/** Far above any hand-written hook. */
const MAX_ENTRY_LENGTH = 2_000_000;

/** What is known of hooks from earlier scans, by entry file. It is plain data, and so can be kept between runs. */
export type Readings = Map<string, Reading>;

/** Each hook is read as it is asked for, so the caller can give way between two. */
export function* scanHooks(
  hooks: readonly HookFile[],
  storedLevels: readonly StoredLevel[],
  readings: Readings,
): Generator<Hook> {
  const taken = { project: new Set<string>(), personal: new Set<string>() };
  for (const hook of hooks) {
    const { file, scope } = hook;
    const wanted = taken[scope].has(hookName(file))
      ? `${basename(dirname(file))}-${hookName(file)}`
      : hookName(file);
    const { stamp: _, ...reading } = readingOf(file, unique(wanted, taken[scope]), readings);
    const own = storedLevels.filter((stored) => stored.hook === file && stored.scope === scope);
    const rules = reading.rules.map((rule): HookRule => {
      const level = levelUnder(own, rule);
      return { ...rule, kind: "hook", scope, file, hook: file, level, stored: level !== rule.sourceLevel };
    });
    const lapsed = reading.findings.length > 0 ? [] : own.filter((stored) => !applies(stored, rules));
    const findings = [...reading.findings, ...lapsed.map(lapseOf)];
    yield { ...hook, ...reading, rules, storedLevels: own, findings };
  }
}

/** The findings for a text that may not be saved yet. */
export function lintSource(file: string, text: string): Finding[] {
  return read(file, hookName(file), () => text).findings;
}

function stampOf(files: (Stats | undefined)[]): string {
  return files.map((stats) => `${stats?.ino} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`).join();
}

/** File times are coarse, so a file written this recently can change again under the same stamp. */
const SETTLING_MS = 50;

function readingOf(file: string, name: string, readings: Readings): Reading {
  const known = readings.get(file);
  if (known?.name === name && known.stamp === stampOf(known.files.map(statOf))) return known;
  const reading = read(file, name, () => readFileSync(file, "utf8"));
  readings.set(file, reading);
  return reading;
}

function read(file: string, name: string, load: () => string): Reading {
  const settledAt = Date.now() - SETTLING_MS;
  let text = "";
  try {
    text = load();
    if (text.length > MAX_ENTRY_LENGTH) throw new Error(`it is over ${MAX_ENTRY_LENGTH / 1e6} MB`);
    const outline = outlineOf(file, withoutBom(text));
    const [rules, handlers, findings] = [rulesOf(outline, name), handlersOf(outline), lint(outline)];
    const { modules } = outline.tracer;
    const files = [...modules.read.keys()];
    const stats = files.map(statOf);
    const isSure = !modules.lacksImport && stats.every((each) => (each?.ctimeMs ?? 0) < settledAt);
    return {
      name,
      print: fingerprint(text),
      rules,
      handlers,
      findings,
      files,
      stamp: isSure ? stampOf(stats) : "",
    };
  } catch (error) {
    const findings = [failureFinding(file, withoutBom(text), error)];
    return { name, print: fingerprint(text), rules: [], handlers: [], findings, files: [file], stamp: "" };
  }
}

function handlersOf(outline: Outline): HookHandler[] {
  const lineOf = lineLocator(outline);
  return outline.handlers.map((handler) => ({
    event: handler.event,
    index: handler.index,
    file: outline.current.file,
    line: lineOf(handler.registration),
    literals: handler.event === "tool_call" ? literalsTested(outline.tracer, handler) : [],
  }));
}

function applies(stored: StoredLevel, rules: SourceRule[]): boolean {
  return rules.some((rule) => catches(stored, rule) || isCeilingOver(stored, rule));
}

function lapseOf({ file, line, name, level }: StoredLevel): Finding {
  const message = `The stored level of ${name} matches nothing that its hook now says, so ${level} is not in force. Set the rule's level again.`;
  return { file, line, code: "stale-level", severity: "warning", message };
}
