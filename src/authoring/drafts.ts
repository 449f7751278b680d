/** New rules, made from a file or from a call that the agent made. */
import { statSync } from "node:fs";
import { basename, resolve, sep } from "node:path";
import type { Layout } from "../../pi-bridge/layout.ts";
import { type Call, effectsOf } from "../../pi-bridge/rules/call.ts";
import { literalGlob } from "../../pi-bridge/rules/globs.ts";
import type { AutomationSpec, Condition, RuleSpec } from "../../pi-bridge/rules/schema.ts";
import { type Access, type Run, UNKNOWN } from "../../pi-bridge/shell/effects.ts";
import { hostAt } from "../../pi-bridge/shell/files/disk.ts";
import { pathWithin } from "../sessions/workspace.ts";
import { realPath } from "./files.ts";

/** A rule that is not in a file yet. `title` says what it would do, for a list to choose from. */
export type Draft = { name: string; title: string } & (
  { section: "rules"; spec: RuleSpec } | { section: "automations"; spec: AutomationSpec }
);

/** More programs or files than this in one call would only bury the first ones. */
const MOST_PER_CALL = 5;

/** Programs that are only ever the setting of a command, never its point. */
const INCIDENTAL = new Set(["cd", "pushd", "popd", "echo", "printf", "true", "set", "export"]);

export function draftsForPath(root: string, path: string): Draft[] {
  return [guard(root, { kind: "write", path }), guard(root, { kind: "read", path })];
}

/** The rules that would catch a call, the likeliest first. */
export function draftsForCall({ root }: Layout, call: Call): Draft[] {
  const { runs, accesses } = effectsOf(call, hostAt(root), []);
  const programs = runs.filter(({ program }) => isPlain(program) && !INCIDENTAL.has(program));
  const files = accesses.filter(({ path }) => !path.includes(UNKNOWN) && !path.startsWith("/dev/"));
  const drafts = [
    ...programs.slice(0, MOST_PER_CALL).flatMap((run) => phrasesOf(run, accesses).map(catchRun)),
    ...files.slice(0, MOST_PER_CALL).map((access) => guard(root, access)),
    rule(
      `use ${call.tool}`,
      `Catch every call to ${call.tool}`,
      { tool: call.tool },
      `Ask before you use ${call.tool}.`,
    ),
  ];
  return [...new Map(drafts.map((draft) => [draft.title, draft])).values()];
}

function guard(root: string, { kind, path }: Pick<Access, "kind" | "path">): Draft {
  const place = pathWithin(root, path) ?? pathWithin(realPath(root), path) ?? resolve(path);
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const glob = place === "" ? "**" : literalGlob(place) + (isFolder ? "/**" : "");
  const shown = place.replaceAll(sep, "/") || "the project";
  const name = basename(path);
  return kind === "write"
    ? rule(`guard ${name}`, `Catch changes to ${shown}`, { writes: glob }, `Ask before you change ${shown}.`)
    : rule(`hide ${name}`, `Catch reads of ${shown}`, { reads: glob }, `Ask before you read ${shown}.`);
}

/** A run as a rule would name it: with its options, with its first words, or alone. Values may be secrets, and stay out. */
function phrasesOf(run: Run, accesses: readonly Access[]): string[] {
  const { path, options, operands } = run.invocation;
  const files = accesses.filter(({ by }) => by === run).map((access) => basename(access.path));
  const flags = options.flatMap(({ word, value }) =>
    value === undefined && /^-[\w-]+$/.test(word) ? word : [],
  );
  const words = operands.slice(0, 2).filter((word) => isPlain(word) && !files.includes(word));
  const endings = [[...new Set(flags)], words].filter((ending) => ending.length > 0);
  return [...endings, []].map((ending) => [run.program, ...path, ...ending].join(" "));
}

/** A word that means the same in a `runs` pattern as on a command line. */
function isPlain(word: string): boolean {
  return /^[a-z][\w.:-]*$/i.test(word);
}

function catchRun(phrase: string): Draft {
  return rule(phrase, `Catch ${phrase}`, { runs: phrase }, `Ask before you run ${phrase}.`);
}

function rule(words: string, title: string, when: Condition, message: string): Draft {
  const name = (words.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).slice(0, 5).join("-");
  return { name, title, section: "rules", spec: { when, message } };
}
