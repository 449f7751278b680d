/** Tells the hooks that block, which the self guard protects, from those that only warn. */
import { isFolder, readText, walk } from "../shell/files/disk.ts";
import { below, childOf, nameOf, namesIn, pathKey, type Host } from "../shell/files/paths.ts";
import { altersFile, type Touch } from "./touches.ts";

const SOURCE = /\.[cm]?[jt]s$/;
const BLOCKS = /[{,]\s*["']?block["']?\s*(?::(?!\s*false\b)|[,}])|\bcancel["']?\s*:\s*true\b/;
const COMMENT = /^[ \t]*(?:\/\/|\/?\*).*/gm;
const MAX_HOOK_ENTRIES = 500;

/** Whether the touched file is a hook that blocks, or lies in the folder of one. */
export function altersBlockingHook(touch: Touch, host: Host): boolean {
  if (!altersFile(touch)) return false;
  const hook = hookHolding(touch, host);
  if (hook === undefined || !isFolder(hook)) return textBlocks(touch.file);
  return /\.([cm]?[jt]s|json)$/.test(touch.file) && folderBlocks(hook);
}

/** The entry of a hooks folder that the touched file is, or lies in. */
function hookHolding({ glob: { base }, file, access }: Touch, host: Host): string | undefined {
  if (pathKey(host, nameOf(base)) !== "extensions") return base;
  const spelling = [file, access.path].find((path) => below(pathKey(host, base), pathKey(host, path)));
  return spelling && childOf(base, namesIn(spelling.slice(base.length))[0] ?? "");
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
