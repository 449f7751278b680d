/** Programs that take sources and a destination. */
import type { Command } from "../command.ts";
import type { Reach, Tree } from "../effects.ts";
import { realPath, targetAt } from "../files/disk.ts";
import { listing } from "../files/ignore.ts";
import { childOf, nameOf, parentOf } from "../files/paths.ts";

interface Transfer {
  source: string;
  target: string;
}

/** Where each source lands: at the destination, or inside it if that is a folder. */
function transfers(command: Command, operands = command.operands): Transfer[] {
  const folder = command.value("target-directory");
  const sources = folder === undefined ? operands.slice(0, -1) : operands;
  const destination = folder ?? operands.at(-1) ?? "";
  const isInto =
    !command.has("no-target-directory") &&
    (folder !== undefined ||
      sources.length > 1 ||
      destination.endsWith("/") ||
      command.analysis.isFolder(command.locate(destination)));
  return sources.map((source) => ({
    source,
    target: isInto ? childOf(destination, command.has("parents") ? source : nameOf(source)) : destination,
  }));
}

/** What arrives from `source`. If that cannot be looked at yet, any file at the destination may be replaced. */
function arrival(command: Command, source: string | undefined, accepts?: Tree["accepts"]): Reach {
  const path = source === undefined ? undefined : command.locate(source);
  const found = path !== undefined && targetAt(path);
  if (!found)
    return { tree: { accepts }, folder: true, spares: (file) => nameOf(file) !== nameOf(source ?? "") };
  if (!found.isDirectory()) return { text: command.analysis.contents(path) };
  return { tree: { like: realPath(command.analysis.host, path), accepts }, folder: true };
}

export function copy(command: Command): void {
  const { analysis } = command;
  const isDeep = command.has("r a");
  for (const { source, target } of transfers(command)) {
    if (command.has("n") && targetAt(command.locate(target))?.isFile()) continue;
    const text = command.contents([source]);
    command.read(source, isDeep ? { tree: {} } : {});
    command.write(target, isDeep ? arrival(command, source) : { text });
    if (!isDeep) analysis.store(command.locate(target), text, false);
  }
}

export function install(command: Command): void {
  if (command.has("d")) makeFolders(command);
  else copy(command);
}

export function move(command: Command): void {
  for (const { source, target } of transfers(command)) {
    command.write(source, { entry: true, tree: {}, inPlace: true });
    command.write(target, { ...arrival(command, source), entry: true });
    command.analysis.made.move(command.locate(source), command.locate(target));
  }
}

export function link(command: Command): void {
  const { operands, analysis } = command;
  const isLone = operands.length === 1 && !command.has("t");
  for (const { source, target } of transfers(command, isLone ? [...operands, "."] : operands)) {
    const path = command.locate(target);
    command.write(target, { entry: true, folder: true });
    analysis.made.links.set(
      path,
      command.has("s") && !command.has("r")
        ? analysis.locate(parentOf(path), source)
        : command.locate(source),
    );
  }
}

export function makeFolders(command: Command): void {
  for (const word of command.operands) {
    const path = command.locate(word);
    if (command.analysis.isFolder(path)) continue;
    command.write(word, { folder: true, hollow: true });
    command.analysis.made.folders.add(path);
  }
}

function isRemote(word: string): boolean {
  return /^[^/]{2,}:/.test(word);
}

/** For rsync and the other programs that copy to or from `host:path`, where a source that ends in a slash stands for what is in it. */
export function synchronise(command: Command): void {
  const { operands } = command;
  const isDeep = command.has("r a") || command.invocation.program.recursive === true;
  const accepts = command.has("exclude include") ? rsyncFilter(command) : undefined;
  const spelled = operands.map((word, index) =>
    index < operands.length - 1 ? word.replace(/\/$/, "/.") : word,
  );
  for (const { source, target } of transfers(command, spelled)) {
    const local = isRemote(source) ? undefined : source;
    if (local) command.read(local, isDeep ? { tree: { accepts } } : {});
    if (local && command.has("remove-source-files")) command.write(local, { tree: { accepts } });
    if (isRemote(operands.at(-1) ?? "")) continue;
    const landing = local ? target : target.replace(/[^/]*:(?=[^/]*$)/, "");
    command.write(landing, isDeep ? arrival(command, local, accepts) : {});
    if (command.has("delete")) command.write(landing, { tree: { accepts } });
  }
}

/** In rsync the first pattern that matches decides. */
function rsyncFilter({ invocation }: Command): Tree["accepts"] {
  const patterns = invocation.options.flatMap(({ names: [name], value = "" }) => {
    const pattern = /^[^/].*\/./.test(value) ? `**/${value}` : value;
    return name === "exclude" ? pattern : name === "include" ? `!${pattern}` : [];
  });
  const excluded = listing(patterns.reverse());
  return (relative, isFolder) => !excluded(relative, isFolder);
}

/** `rename 's/a/b/' files` and `rename a b files`. */
export function rename(command: Command): void {
  const [first = "", ...rest] = command.operands;
  for (const word of /^(s|y|tr)\W/.test(first) ? rest : rest.slice(1))
    command.write(word, { entry: true, tree: {} });
}

export function dd(command: Command): void {
  for (const word of command.operands) {
    if (word.startsWith("if=")) command.read(word.slice(3));
    if (word.startsWith("of=")) command.write(word.slice(3));
  }
}

/** The last word is the result, and any other may be a source. */
export function converter(command: Command): void {
  const { operands } = command;
  for (const word of operands.slice(0, -1)) command.read(word, { ifPresent: true });
  if (operands.length > 1) command.write(operands.at(-1) ?? "");
}
