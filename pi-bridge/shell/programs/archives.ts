/** Packing and unpacking. What an archive holds is not looked at. */
import type { Command } from "../command.ts";
import type { Tree } from "../effects.ts";
import { childOf } from "../files/paths.ts";
import { matchesWildcard } from "../files/wildcard.ts";
import { lookUp } from "../names.ts";

const SUFFIXES = { "gzip pigz": ".gz", bzip2: ".bz2", xz: ".xz", "zstd unzstd": ".zst", brotli: ".br" };

/** Leaves out what a pattern matches: the whole name in the archive, or any tail of it. */
function excluding(start: string, patterns: readonly string[]): Tree {
  if (patterns.length === 0) return {};
  const bare = patterns.map((pattern) => pattern.replace(/^\.\/|\/$/g, ""));
  const isExcluded = (name: string): boolean =>
    bare.some((pattern) => matchesWildcard(pattern, name) || matchesWildcard(`*/${pattern}`, name));
  return { accepts: (relative) => !isExcluded(childOf(start, relative)) };
}

function unpack(command: Command, folder: string, members: readonly string[]): void {
  for (const member of members) command.write(childOf(folder, member), { tree: {} });
  if (members.length > 0) return;
  command.write(folder, { folder: true });
  command.analysis.unsure("the files that it unpacks are not known");
}

export function tar(command: Command): void {
  const [first = "", ...rest] = command.invocation.args;
  if (/^[a-zA-Z]+$/.test(first)) {
    // In the old style, `tar czf a.tgz`, the values follow in the order of their letters.
    const words = first
      .split("")
      .flatMap((letter) => [`-${letter}`, ...("fCTX".includes(letter) ? rest.splice(0, 1) : [])]);
    command.context.shell.imitate(["tar", ...words, ...rest], command.context);
    return;
  }
  const archive = command.value("f") ?? "-";
  const folder = command.value("C") ?? ".";
  if (!command.has("c r u delete")) {
    command.read(archive);
    if (command.has("x") && !command.has("O")) unpack(command, folder, command.operands);
    return;
  }
  command.write(archive);
  const listed = command.values("T").flatMap((file) => command.contents([file])().split("\n"));
  for (const member of [...command.operands, ...listed].filter((word) => word !== "")) {
    const path = member.startsWith("/") ? member : childOf(folder, member);
    const tree = excluding(member, command.values("exclude"));
    if (tree.accepts?.("", false) === false) continue;
    command.read(path, { tree });
    if (command.has("remove-files")) command.write(path, { entry: true, tree });
  }
}

export function zip(command: Command): void {
  // Every word after `-x` is a pattern.
  const { args } = command.invocation;
  const cut = args.findIndex((word) => word === "-x" || word === "--exclude");
  const patterns = cut < 0 ? [] : args.slice(cut + 1).filter((word) => !word.startsWith("-"));
  const [archive = "", ...members] = command.operands.slice(0, command.operands.length - patterns.length);
  command.write(archive);
  for (const member of command.has("d") ? [] : members) {
    const tree = command.has("r") ? excluding(member, patterns) : undefined;
    command.read(member, { tree });
    if (command.has("m")) command.write(member, { entry: true, tree });
  }
}

export function unzip(command: Command): void {
  const [archive = "", ...members] = command.operands;
  command.read(archive);
  if (!command.has("l t p c v Z")) unpack(command, command.value("d") ?? ".", members);
}

export function sevenZip(command: Command): void {
  const [action = "", archive = "", ...members] = command.operands;
  if (!/^[aud]$/.test(action)) command.read(archive);
  else command.write(archive);
  if (/^[au]$/.test(action)) for (const member of members) command.read(member, { tree: {} });
  if (/^[xe]$/.test(action)) unpack(command, command.value("o") ?? ".", members);
}

/** A compressor replaces each file with one that has, or has lost, the suffix. */
export function compress(command: Command): void {
  const suffix = lookUp(SUFFIXES, command.name) ?? "";
  const keepsSource = command.has("k") || suffix === ".zst" || suffix === ".br";
  const tree = command.has("r") ? {} : undefined;
  const unpacks = command.has("d") || /^.?un/.test(command.name);
  for (const word of command.operands) {
    command.read(word, { tree });
    if (command.has("c t l")) continue;
    if (!keepsSource) command.write(word, { entry: true, tree });
    if (!command.has("o")) command.write(unpacks ? word.replace(/\.\w+$/, "") : word + suffix);
  }
}
