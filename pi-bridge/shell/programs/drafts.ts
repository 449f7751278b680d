/**
 * A small script that the agent has drafted counts as if this command had written it. One that is committed or
 * installed is the project's own tool, like `npm run build`: a rule on its output folder must not stop it.
 */
import { posix } from "node:path";
import type { Analysis } from "../analysis.ts";
import type { Command } from "../command.ts";
import { readText, realPath } from "../files/disk.ts";
import { fileStates } from "../files/git-index.ts";
import { parentOf } from "../files/paths.ts";
import { isListed, lookUp } from "../names.ts";
import { programName } from "./program.ts";
import { UNLISTED } from "./unlisted.ts";

export const SHELLS = "sh bash zsh dash ksh ash fish";
const MAX_BYTES = 16_000;
const INTERPRETERS = { ".sh .bash .zsh": "sh", ".py": "python", ".js .mjs .cjs .ts .mts .cts": "node" };
const INSTALLED = ["/node_modules/", "/site-packages/"];
/** JavaScript has no way to files or programs but through one of these. */
const GATEWAYS = ["fs", "child_process", "Bun.", "Deno.", "dotenv", "sqlite"];

/** The interpreter of the script that this word starts, if the script can be followed. */
export function interpreterFor(command: Command, word: string): string | undefined {
  const { analysis, invocation } = command;
  const path = command.locate(word);
  const isKnown = invocation.program === UNLISTED ? loadDraft(analysis, path) : analysis.hasWritten(path);
  return isKnown ? (interpreterIn(analysis.contents(path)()) ?? "sh") : undefined;
}

function interpreterIn(script: string): string | undefined {
  return script.startsWith("#!") ? /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?(\S+)/.exec(script)?.[1] : undefined;
}

/** Tells whether the script's text is known: the command wrote it, or it is a draft. */
export function loadDraft(analysis: Analysis, path: string): boolean {
  if (analysis.hasWritten(path)) return true;
  const extension = posix.extname(path);
  const usual = lookUp(INTERPRETERS, extension);
  if (extension === "" ? path.includes("/bin/") : !usual) return false;
  const text = INSTALLED.some((folder) => path.includes(folder)) ? undefined : readText(path, MAX_BYTES);
  if (text === undefined || !isDraft(analysis, path, text, programName(interpreterIn(text) ?? usual ?? "")))
    return false;
  analysis.store(path, () => text, false);
  return true;
}

/** Python or JavaScript that git tracks is the project's source, which the agent changes and runs all day. */
function isDraft({ host }: Analysis, path: string, text: string, interpreter: string): boolean {
  const isShell = isListed(SHELLS, interpreter);
  const isCode =
    interpreter === "python" ||
    (isListed("node tsx ts-node bun", interpreter) && GATEWAYS.some((name) => text.includes(name)));
  if (!isShell && !isCode) return false;
  const real = realPath(host, path);
  const state = fileStates(parentOf(real))(real);
  return state === "untracked" || (isShell && state === "changed");
}
