import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { rulesFile, type Layout, type Scope } from "../layout.ts";
import { messageOf } from "../text.ts";
import type { RulesFile } from "./model.ts";
import { parseRulesFile, unreadableRulesFile } from "./parse.ts";

const MAX_MEGABYTES = 5;

export type Parse = typeof parseRulesFile;

/** The rules file of a scope, or nothing if there is none. It never throws. */
export function readRulesFile(
  layout: Layout,
  scope: Scope,
  parse: Parse = parseRulesFile,
): RulesFile | undefined {
  const file = rulesFile(layout, scope);
  try {
    const entry = lstatSync(file, { throwIfNoEntry: false });
    if (!entry) return undefined;
    const stats = entry.isSymbolicLink() ? statSync(file, { throwIfNoEntry: false }) : entry;
    if (!stats) throw new Error(`it is a link to ${readlinkSync(file)}, which does not exist`);
    // Reading a pipe or a device would hang.
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > MAX_MEGABYTES * 2 ** 20) throw new Error(`it is over the limit of ${MAX_MEGABYTES} MB`);
    const content = parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)), file, scope);
    for (const stored of content.storedLevels)
      if (existsSync(stored.hook)) stored.hook = realpathSync(stored.hook);
    return content;
  } catch (error) {
    return unreadableRulesFile(file, scope, `The file cannot be read: ${messageOf(error)}.`);
  }
}
