/** fd, which is find with other customs. */
import type { Command } from "../command.ts";
import type { Text } from "../effects.ts";
import { searchFilter } from "../files/ignore.ts";
import { nameOf } from "../files/paths.ts";
import { matchesWildcard } from "../files/wildcard.ts";
import { execute, orAny } from "./find.ts";
import { listBelow, plainRegExp, type Selection } from "./listing.ts";
import { printLines } from "./printing.ts";

export function fd(command: Command): Text {
  const { args } = command.invocation;
  const cut = args.findIndex((word) => /^(-[xX]|--exec(-batch)?)$/.test(word));
  if (cut < 0) return printLines(command, () => fdFiles(command));
  const listed = command.context.shell.imitate(["fd", ...args.slice(0, cut)], command.context);
  const words = args.slice(cut + 1).filter((word) => word !== ";");
  const action = {
    name: "-exec",
    words: words.some((word) => word.includes("{}")) ? words : [...words, "{}"],
  };
  return execute(command, action, listed().trimEnd().split("\n"));
}

function fdFiles(command: Command): string[] {
  const [pattern = "", ...starts] = command.operands;
  const expression = plainRegExp(pattern, command.has("F") ? "fixed" : "extended", "i");
  const [extensions = [], kinds = [], excluded = []] = ["e", "t", "E"].map((name) => command.values(name));
  const options = {
    globs: excluded.map((glob) => `!${glob}`),
    hidden: command.has("H u"),
    ignored: command.has("I u"),
  };
  const isWanted = (name: string, kind: string): boolean =>
    (command.has("g") ? matchesWildcard(pattern, name) : expression?.test(name) !== false) &&
    (extensions.length === 0 || extensions.some((extension) => name.endsWith(`.${extension}`))) &&
    (kinds.length === 0 || kinds.some((wanted) => wanted.startsWith(kind)));
  return (starts.length > 0 ? starts : ["."]).flatMap((start) => {
    const folder = command.locate(start);
    const accepts = searchFilter(folder, options);
    const selection: Selection = {
      enters: (relative) => accepts(relative, true),
      lists: (relative, kind) => isWanted(nameOf(relative), kind) && accepts(relative, kind === "d"),
    };
    return orAny(start, listBelow(command, start, folder, selection));
  });
}
