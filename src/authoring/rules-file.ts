/** Changes to a rules file. Each keeps the file's comments and layout, and is parsed before it is offered. */
import nativePaths, { type PlatformPath } from "node:path";
import { extensionsDir, type Layout, rulesFile, type Scope } from "../../pi-bridge/layout.ts";
import type { Parse } from "../../pi-bridge/rules/read.ts";
import { FORMAT_VERSION } from "../../pi-bridge/rules/model.ts";
import type { StoredLevelSpec } from "../../pi-bridge/rules/schema.ts";
import { located } from "../../pi-bridge/text.ts";
import { type FileEdit, Refusal } from "./change.ts";
import { lineEndOf, readText, realPath } from "./files.ts";
import { removeIfEmpty, removeMember, setMember } from "./jsonc.ts";

const BLANK = `{\n  "version": ${FORMAT_VERSION}\n}\n`;

/** Where the rules files are, and how to parse them. */
interface RulesFiles {
  layout: Layout;
  memory: { parse: Parse };
}

/** `edit` gets the file's text, or that of a new file, and returns the text to write. */
export function editRules(
  { layout, memory }: RulesFiles,
  scope: Scope,
  edit: (text: string) => string,
): FileEdit {
  const file = rulesFile(layout, scope);
  const before = readText(file);
  const known = memory.parse(before ?? "", file, scope);
  if (known.unreadable) throw new Refusal(`${located(known.unreadable)} The file was left as it is.`);
  const text = known.blank ? withObject(before ?? "") : (before ?? "");
  const after = edit(text);
  if (after === text) return { file, before, after: before };
  const { problems } = memory.parse(after, file, scope);
  const caused = problems.find(({ message }) => !known.problems.some((old) => old.message === message));
  if (caused && problems.length > known.problems.length)
    throw new Refusal(`${file} was left as it is, because the change would be invalid: ${caused.message}`);
  return { file, before, after };
}

/** A file that is empty, or holds only comments, gets the object that the rules go in. */
function withObject(text: string): string {
  const opening = /(^\uFEFF?|\n)$/.test(text) ? BLANK : `\n${BLANK}`;
  return text + opening.replaceAll("\n", lineEndOf(text));
}

/** Sets the given stored levels, whose `hook` is absolute, and removes those that are `undefined`. */
export function storeLevels(
  files: RulesFiles,
  scope: Scope,
  levels: Record<string, StoredLevelSpec | undefined>,
): FileEdit {
  const folder = extensionsDir(files.layout, scope);
  return editRules(files, scope, (original) => {
    let text = original;
    for (const [name, spec] of Object.entries(levels))
      text = spec
        ? setMember(text, ["hooks", name], { ...spec, hook: portablePath(folder, spec.hook) })
        : removeMember(text, ["hooks", name]);
    return text === original ? text : removeIfEmpty(text, ["hooks"]);
  });
}

/** Relative and with forward slashes, so that the entry holds in every checkout, even if the folder is a link. */
export function portablePath(folder: string, file: string, paths: PlatformPath = nativePaths): string {
  const fromTarget = paths.relative(realPath(folder), file);
  const leadsThere = realPath(paths.resolve(folder, fromTarget)) === file;
  return (leadsThere ? fromTarget : paths.relative(folder, file)).replaceAll(paths.sep, "/");
}
