/** What git's commands do to the work tree. */
import type { Command } from "../command.ts";
import { linesOf, UNKNOWN, type Reach, type Text } from "../effects.ts";
import { realPath } from "../files/disk.ts";
import type { FileState } from "../files/git-index.ts";
import { listing, type Filter } from "../files/ignore.ts";
import { below, childOf, nameOf } from "../files/paths.ts";
import { listFiles, pathsOf, targets, topOf, type Target } from "./pathspecs.ts";
import { printLines } from "./printing.ts";
import { search } from "./search.ts";

const unignored = (target: Target): Filter => target.unignored();
const changed = (target: Target): Filter => target.inState("changed");

/** Any file may differ in another commit. One with no changes of its own most likely stays, unless it is named. */
function overwrite(command: Command, pathspecs: readonly string[], isRemoval = false): void {
  for (const target of targets(command, pathspecs)) {
    const spares: Reach["spares"] = (file) => {
      const relative = below(realPath(command.analysis.host, target.path), file);
      return Boolean(relative) && !isRemoval && target.stateOf(relative ?? "") !== "changed";
    };
    const tree = { accepts: target.unignored() };
    command.write(target.word, { tree, entry: true, folder: true, inPlace: isRemoval, spares });
  }
}

export function checkout(command: Command): void {
  const [, ...later] = command.operands;
  const named = pathsOf(command);
  const paths = command.invocation.beforeDashes === undefined ? [...new Set([...named, ...later])] : named;
  if (paths.length > 0 && !command.has("b B orphan")) overwrite(command, paths);
  else switchBranch(command);
}

export function switchBranch(command: Command): void {
  if (command.has("f")) for (const target of targets(command, [":/"])) discard(command, target, "changed");
  if (!command.has("b B c C"))
    command.analysis.unsure("the files that differ on another branch are not known");
}

function discard(command: Command, target: Target, ...states: FileState[]): void {
  command.write(target.word, { tree: { accepts: target.inState(...states) }, entry: true, folder: true });
}

export function restore(command: Command): void {
  if (command.operands.length > 0 && (command.has("W") || !command.has("S")))
    overwrite(command, command.operands);
}

export function reset(command: Command): void {
  const [revision = "HEAD"] = command.operands;
  if (command.has("hard")) overwrite(command, [":/"]);
  else if (revision !== "HEAD" && command.operands.length === 1 && pathsOf(command).length === 0)
    leaveChanges(command);
}

export function merge(command: Command): void {
  if (command.has("squash no-commit")) leaveChanges(command);
}

export function leaveChanges({ context: { by } }: Command): void {
  if (by) by.leavesChanges = true;
}

export function remove(command: Command): void {
  if (command.operands.length > 0) overwrite(command, command.operands, true);
}

export function stash(command: Command): void {
  const paths = command.invocation.path.includes("save") ? [] : command.operands;
  if (paths.length > 0) return overwrite(command, paths);
  const states: FileState[] = command.has("u a") ? ["changed", "untracked"] : ["changed"];
  for (const target of targets(command, [":/"])) discard(command, target, ...states);
}

export function clean(command: Command): void {
  const isKept = listing(command.values("e"));
  const entersNew = command.has("d") || command.operands.length > 0;
  for (const target of targets(command, command.operands)) {
    const ignoredAbove = (relative: string): boolean =>
      relative.includes("/") && isIgnored(relative.slice(0, relative.lastIndexOf("/")), true);
    const isIgnored: Filter = (relative, isFolder) =>
      target.isIgnored(relative, isFolder) || ignoredAbove(relative);
    const accepts: Filter = (relative, isFolder) => {
      if (!target.accepts(relative, isFolder) || isKept(relative, isFolder)) return false;
      if (isFolder) return command.has("x X") || !isIgnored(relative, true);
      if (target.stateOf(relative) !== "untracked" || (!entersNew && ignoredAbove(relative))) return false;
      return command.has("x") || isIgnored(relative, false) === command.has("X");
    };
    command.write(target.word, { tree: { accepts }, entry: true, folder: true });
  }
}

const NO_CONTENTS =
  "stat numstat shortstat dirstat name-only name-status summary compact-summary raw quiet s";

/** A diff shows a file that it names, and of a folder's files those that have changed. */
export function diff(command: Command): Text | undefined {
  const named = command.has("no-index") ? command.operands : pathsOf(command);
  const ofWorkTree = comparesWorkTree(command, named);
  if (command.has("name-only") && ofWorkTree) return listFiles(command, targets(command, named), changed);
  if (command.has(NO_CONTENTS) && !command.has("p")) return undefined;
  if (named.length === 0 && !ofWorkTree) {
    command.analysis.unsure("the files that are staged or changed by a commit are not known");
    return undefined;
  }
  const shown = targets(command, named.length > 0 ? named : [":/"]);
  for (const target of shown) command.read(target.word, { tree: { accepts: changed(target) }, folder: true });
  // The headers are what `git apply` needs, should this be piped to it.
  const files = listFiles(command, shown, named.length > 0 ? unignored : changed);
  const folder = command.locate(".");
  return printLines(command, () =>
    linesOf(files())
      .map((path) => below(folder, path) ?? path)
      .map((file) => `diff --git a/${file} b/${file}`),
  );
}

function comparesWorkTree(command: Command, paths: readonly string[]): boolean {
  const revisions = command.operands.slice(0, command.operands.length - paths.length);
  if (command.invocation.path[0] !== "diff" || command.has("cached")) return false;
  return revisions.length <= 1 && !revisions[0]?.includes("..");
}

/** The short form, in which the third column on is the path. */
export function status(command: Command): Text | undefined {
  if (!command.has("s")) return undefined;
  const files = listFiles(command, targets(command, command.operands), (target) =>
    target.inState("changed", "untracked"),
  );
  return printLines(command, () => linesOf(files()).map((file) => ` M ${file}`));
}

export function configure(command: Command): void {
  const { operands, analysis } = command;
  const [key, value] = operands[0] === "set" ? operands.slice(1) : operands;
  const file = command.has("global") ? `${analysis.host.home}/.gitconfig` : `${topOf(command)}/.git/config`;
  if (command.has("unset") || (value !== undefined && key !== "get" && !command.has("get")))
    command.write(command.value("f") ?? file);
  if (key?.startsWith("alias.") && value) analysis.made.gitAliases.set(key, value);
}

/** A subcommand that is not in the table may be an alias, given with `-c` or set earlier in the command line. */
export function expandAlias(command: Command): Text | undefined {
  const [name = ""] = command.operands;
  const { gitAliases } = command.analysis.made;
  const key = `alias.${name}`;
  const given = command.values("c").findLast((setting) => setting.startsWith(`${key}=`));
  const body = given?.slice(key.length + 1) ?? gitAliases.get(key);
  if (body === undefined) return undefined;
  const context = command.child();
  const { args } = command.invocation;
  context.scope.args = args.slice(args.indexOf(name));
  return command.analysis.once(key, () =>
    command.script(`${body.startsWith("!") ? body.slice(1) : `git ${body}`} "$@"`, context),
  );
}

export function showStash(command: Command): void {
  if (command.has("p")) command.analysis.unsure("the files in a stash are not known");
}

export function log(command: Command): void {
  if (command.has("p")) diff(command);
  for (const range of command.values("L")) command.read(range.slice(range.lastIndexOf(":") + 1));
}

/** Reads each `revision:path`, a file as it was then, and tells whether there was one. */
function readRevisions(command: Command): boolean {
  const paths = command.operands.flatMap((word) => /^(?::\d|[^:]*):([^/!^(].*)/.exec(word)?.[1] ?? []);
  for (const path of paths) command.read(/^\.\.?\//.test(path) ? path : childOf(topOf(command), path));
  return paths.length > 0;
}

export function show(command: Command): Text | undefined {
  return readRevisions(command) && pathsOf(command).length === 0 ? undefined : diff(command);
}

export function catFile(command: Command): void {
  if (!command.has("t s e")) readRevisions(command);
}

export function gitGrep(command: Command): Text | undefined {
  const paths = pathsOf(command, command.has("regexp file") ? command.operands : command.operands.slice(1));
  const outputs = targets(command, paths).flatMap(
    (target) => search(command, [target.word], () => target.unignored()) ?? [],
  );
  return outputs.length > 0 ? command.analysis.joined(outputs) : undefined;
}

export function archive(command: Command): void {
  for (const target of targets(command, command.operands.slice(1))) {
    command.read(target.word, { tree: { accepts: target.unignored() } });
  }
}

export function lsFiles(command: Command): Text {
  const states: FileState[] = [];
  if (command.has("m")) states.push("changed");
  if (command.has("o")) states.push("untracked");
  return listFiles(command, targets(command, command.operands), (target) =>
    states.length > 0 && !command.has("c") ? target.inState(...states) : target.unignored(),
  );
}

export function lsTree(command: Command): Text | undefined {
  return command.has("name-only")
    ? listFiles(command, targets(command, command.operands.slice(1)), unignored)
    : undefined;
}

export function revParse(command: Command): Text {
  const top = command.has("show-toplevel") ? topOf(command) : UNKNOWN;
  return () => `${top}\n`;
}

export function clone(command: Command): void {
  const [source = "", folder = nameOf(source).replace(/\.git$/, "")] = command.operands;
  command.write(folder, { folder: true });
}
