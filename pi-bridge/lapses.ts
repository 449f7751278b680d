/** The ways in which a rule that the user counts on may not hold in a session, each as a sentence. */
import { existsSync, type Dirent } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { LEVEL_OF_VOICE, VOICES } from "./hit.ts";
import type { Hook } from "./hooks/hook.ts";
import { bridgeDir, extensionsDir, foldersUpFrom, hookName, rulesFile, type Layout } from "./layout.ts";
import { rank } from "./levels.ts";
import type { StoredLevel } from "./rules/model.ts";
import type { Shared } from "./shared.ts";
import { entryAt, list, targetAt } from "./shell/files/disk.ts";

/** The names that extensions give to a tool that starts another agent. */
const SUBAGENT =
  /(^|sub|spawn|run|start|launch|dispatch)[-_]?agents?($|[-_](run|start|spawn))|delegate|^task$/i;

/** In the scripts that set words apart. */
const WORD = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{3,}/gu;

/** `cwd` is a real path. */
export function lapsesAtStart({ layout, policy }: Shared, cwd: string, hooks: readonly Hook[]): string[] {
  return [
    ...unloadedHooks(layout, cwd),
    ...brokenLinks(layout),
    ...rulesAbove(layout),
    ...hooks.flatMap(outdated),
    ...policy.latest.storedLevels.flatMap((stored) => stale(stored, hooks)),
  ];
}

function unloadedHooks(layout: Layout, cwd: string): string[] {
  const isHook = ({ name }: Dirent): boolean => !/^(\.|hooklens($|\.jsonc))|\.md$/.test(name);
  if (cwd === layout.root || !list(extensionsDir(layout, "project")).some(isHook)) return [];
  return [
    `Pi was started in a subfolder, so it has not loaded the project's hooks. Start it in ${layout.root}.`,
  ];
}

export function brokenLinks(layout: Layout): string[] {
  const folder = extensionsDir(layout, "project");
  return [dirname(folder), folder]
    .filter((path) => entryAt(path) && !targetAt(path))
    .map((path) => `${path} is a link to nothing, so none of the project's rules or hooks are in force.`);
}

/** A package of a monorepo is a project of its own once it has extensions. */
export function rulesAbove(layout: Layout): string[] {
  const folders = foldersUpFrom(layout.root);
  const top = folders.findIndex((folder) => existsSync(resolve(folder, ".git")));
  return folders
    .slice(1, top + 1)
    .map((root) => rulesFile({ ...layout, root }, "project"))
    .filter((file) => existsSync(file))
    .map(
      (file) => `The rules in ${file} are not in force, because ${layout.root} has extensions of its own.`,
    );
}

function outdated(hook: Hook): string | [] {
  if (!hook.handlesEvents || hook.isAsOnDisk) return [];
  const remedy = hook.outlastsReload
    ? "Node keeps a JavaScript hook across /reload, so restart Pi."
    : "Run /reload.";
  return `Pi may be running an older "${hookName(hook.file)}" than the one on disk. ${remedy}`;
}

/** Only a raise is worth the word: where a lowering lapses, the rule speaks for itself. */
function stale({ name, level, says = {}, hook: file }: StoredLevel, hooks: readonly Hook[]): string | [] {
  const raised = VOICES.filter((voice) => rank(level) > rank(LEVEL_OF_VOICE[voice]));
  const patterns = raised.flatMap((voice) => says[voice] ?? []);
  if (patterns.length === 0) return [];
  if (!existsSync(file)) return `"${name}" is no longer held at ${level}, because ${file} is gone.`;
  const text = hooks.find((hook) => hook.file === file)?.text;
  return !text || patterns.some((pattern) => couldSay(text, pattern))
    ? []
    : `"${name}" is no longer held at ${level}, because its message has changed. Run \`hooklens doctor\`.`;
}

/** A hook that brings in another file, or spells letters by number, could say anything. Any other has the words of its messages in its own text. */
function couldSay(source: string, pattern: string): boolean {
  if (/(?:from|import|require)[\s(]*["'`]\.|\\u/.test(source)) return true;
  const wordsIn = (text: string): string[] => text.toLowerCase().match(WORD) ?? [];
  const words = new Set([...wordsIn(source), ...wordsIn(source.replace(/\\./g, " "))]);
  return wordsIn(pattern).every((word) => words.has(word));
}

/** A subagent in a process of its own is a new Pi, which knows only the trust that is stored and its own folder. */
export function lapseInSubagent(
  { layout, trust, ctx }: Shared,
  tool: string,
  input: unknown,
): string | undefined {
  if (!SUBAGENT.test(tool)) return undefined;
  if (!existsSync(extensionsDir(layout, "project")) || !trust.readsProjectRules) return undefined;
  const unbound = "the project's rules do not hold in a subagent that runs as another Pi";
  if (!trust.isStored)
    return `Trust in this project is for this session only, so ${unbound}. Store it with /trust.`;
  const isBelow = foldersIn(input).some((folder) => resolve(ctx.cwd, folder).startsWith(ctx.cwd + sep));
  return isBelow && !existsSync(bridgeDir(layout, "personal"))
    ? `With no personal bridge, ${unbound} in a subfolder. Run \`hooklens init --global\`.`
    : undefined;
}

function foldersIn(input: unknown): string[] {
  if (typeof input !== "object" || input === null) return [];
  return Object.entries(input).flatMap(([key, value]) =>
    key === "cwd" && typeof value === "string" ? value : foldersIn(value),
  );
}
