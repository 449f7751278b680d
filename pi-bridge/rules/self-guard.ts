/** The built-in rule that keeps the agent from loosening the other rules. */
import { sep } from "node:path";
import { bridgeDir, extensionsDir, pairingDir, rulesFile, type Layout, type Scope } from "../layout.ts";
import type { Level } from "../levels.ts";
import { readText, walk } from "../shell/files/disk.ts";
import { below, childOf, pathKey, type Host } from "../shell/files/paths.ts";
import { literalGlob } from "./globs.ts";
import type { DeclaredRule, Entry } from "./model.ts";
import { altersFile, type Touch } from "./touches.ts";

const SCOPES: readonly Scope[] = ["project", "personal"];
const SOURCE = /\.[cm]?[jt]s$/;
const BLOCKS = /[{,]\s*["']?block["']?\s*(?::(?!\s*false\b)|[,}])|\bcancel["']?\s*:\s*true\b/;
const COMMENT = /^[ \t]*(?:\/\/|\/?\*).*/gm;
const MAX_HOOK_ENTRIES = 500;

/** `blockingHooks` are the entry files of hooks that block only by a stored level. */
export function selfGuard(layout: Layout, entry: Entry, level: Level, blockingHooks: string[]): DeclaredRule {
  const own = SCOPES.flatMap((scope) => [rulesFile(layout, scope), bridgeDir(layout, scope)]);
  return {
    ...entry,
    level,
    message: "This would change the rules that the agent works under. That is for a person to decide.",
    when: [
      { writes: [...own, pairingDir(layout.agentDir), ...blockingHooks].map((path) => globOf(path, layout)) },
      { runs: ["hooklens level", "hooklens remove"] },
    ],
  };
}

/** The globs of the folders that hooks are in. Which of them block is asked only when one is written. */
export function hookFolders(layout: Layout): string[] {
  return SCOPES.map((scope) => globOf(extensionsDir(layout, scope), layout));
}

/** Inside the project a glob is relative, as a user would have written it. */
function globOf(path: string, { root }: Layout): string {
  return literalGlob(path.startsWith(root + sep) ? path.slice(root.length + 1) : path);
}

/** Whether the touched file is a hook that blocks, or lies in the folder of one. */
export function altersBlockingHook(touch: Touch, host: Host): boolean {
  if (!altersFile(touch)) return false;
  const { base } = touch.glob;
  const spelling = [touch.file, touch.access.path].find((path) =>
    below(pathKey(host, base), pathKey(host, path)),
  );
  const [name, ...inner] = spelling?.slice(base.length + 1).split("/") ?? [];
  if (name === undefined || inner.length === 0) return textBlocks(touch.file);
  return /\.([cm]?[jt]s|json)$/.test(touch.file) && folderBlocks(childOf(base, name));
}

function textBlocks(file: string): boolean {
  return SOURCE.test(file) && BLOCKS.test(readText(file)?.replace(COMMENT, "") ?? "");
}

function folderBlocks(folder: string): boolean {
  let blocks = false;
  walk(folder, { entries: MAX_HOOK_ENTRIES }, (relative, entry) => {
    blocks ||= textBlocks(childOf(folder, relative));
    return !blocks && entry.name !== "node_modules" && entry.name !== ".git";
  });
  return blocks;
}
