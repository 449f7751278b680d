/** grep and its kin. */
import type { Command } from "../command.ts";
import { noText, UNKNOWN, type Text } from "../effects.ts";
import { readText } from "../files/disk.ts";
import { onDemand, searchFilter, type Filter, type Search } from "../files/ignore.ts";
import { nameOf } from "../files/paths.ts";
import { matchesWildcard } from "../files/wildcard.ts";
import { lookUp } from "../names.ts";
import { filesBy, listBelow, MAX_TESTED, plainRegExp, splitAtGlob } from "./listing.ts";
import { inputLines, printLines } from "./printing.ts";

/** The types of ripgrep whose extensions are not just their name. */
const TYPES: Record<string, string> = {
  "ts typescript": "ts,tsx,cts,mts",
  js: "js,jsx,cjs,mjs,vue",
  "py python": "py,pyi",
  rust: "rs",
  ruby: "rb",
  "md markdown": "md,mdx,markdown",
  yaml: "yaml,yml",
  c: "c,h",
  cpp: "cpp,cc,cxx,hpp,hh,h",
  sh: "sh,bash,zsh,env",
};

function patternsAndPaths(command: Command): { patterns: string[]; paths: readonly string[] } {
  const { operands } = command;
  if (command.has("regexp file files")) return { patterns: command.values("regexp"), paths: operands };
  return { patterns: operands.slice(0, 1), paths: operands.slice(1) };
}

export function grep(command: Command): Text | undefined {
  const isDeep = command.has("r") || command.value("d") === "recurse";
  const { paths } = patternsAndPaths(command);
  const starts = paths.length === 0 && isDeep ? ["."] : paths;
  const accepts = command.has("include exclude exclude-dir") ? grepFilter(command) : undefined;
  const chosen = accepts
    ? starts.filter((path) => accepts(path, command.analysis.isFolder(command.locate(path))))
    : starts;
  return search(command, chosen, isDeep ? () => accepts ?? (() => true) : undefined);
}

function grepFilter(command: Command): Filter {
  const [includes = [], excludes = [], skipped = []] = ["include", "exclude", "exclude-dir"].map((name) =>
    command.values(name),
  );
  const named = (patterns: string[], path: string): boolean =>
    patterns.some((pattern) => matchesWildcard(nameOf(pattern), nameOf(path)));
  return (path, isFolder) =>
    isFolder
      ? !named(skipped, path)
      : !named(excludes, path) && (includes.length === 0 || named(includes, path));
}

export function ripgrep(command: Command): Text | undefined {
  const globOf = (type: string): string => `*.{${lookUp(TYPES, type) ?? type},${type}}`;
  const options = (): Search => {
    const excluded = [...command.values("T").map(globOf), ...command.values("ignore-dir")];
    const unrestricted = command.invocation.options.filter(({ names }) => names.includes("u")).length;
    return {
      globs: [
        ...command.values("t").map(globOf),
        ...command.values("g"),
        ...excluded.map((glob) => `!${glob}`),
      ],
      hidden: command.has("hidden") || unrestricted > 1,
      ignored: command.has("no-ignore") || unrestricted > 0,
    };
  };
  const { patterns, paths } = patternsAndPaths(command);
  const searchesHere =
    paths.length === 0 &&
    (command.has("files") ||
      (command.context.input === noText && (patterns.length > 0 || command.has("file"))));
  return search(command, searchesHere ? ["."] : paths, (folder) =>
    onDemand(() => searchFilter(folder, options())),
  );
}

/** Takes a pattern and its replacement, and then files, folders or globs. */
export function replaceInFiles(command: Command): void {
  const paths = command.operands.slice(2);
  for (const word of paths.length > 0 ? paths : ["."]) {
    // A file's own name may have brackets in it.
    const { start, glob } = word.includes("*") ? splitAtGlob(word) : { start: word, glob: [] };
    const globs = glob.length > 0 ? [`/${glob.join("/")}`] : command.values("g");
    const accepts = searchFilter(command.locate(start), { globs, hidden: false, ignored: false });
    const spares = (file: string): boolean => lacksMatch(command, file);
    const isFolder = command.analysis.isFolder(command.locate(start));
    command.write(start, { text: command.context.input, ...(isFolder && { tree: { accepts }, spares }) });
  }
}

/** Reads `paths`, and with `filterFor` the folders among them too. */
export function search(
  command: Command,
  paths: readonly string[],
  filterFor?: (folder: string) => Filter,
): Text | undefined {
  const places = paths.map((word) => {
    const path = command.locate(word);
    return { word, path, accepts: filterFor?.(path) };
  });
  if (!command.has("files"))
    places.forEach(({ word, accepts }) => command.read(word, { tree: accepts && { accepts } }));

  // Which files hold the pattern can change before the command runs, so any that is searched may be listed.
  const files = (): string[] => {
    const spares = command.has("files files-without-match v")
      ? undefined
      : (file: string): boolean => lacksMatch(command, file);
    return places.flatMap(({ word, path, accepts }) =>
      accepts && command.analysis.isFolder(path)
        ? listBelow(command, word, path, filesBy(accepts, spares))
        : word,
    );
  };
  if (command.has("files files-with-matches files-without-match")) return printLines(command, files);
  if (paths.length > 1 || (filterFor && paths.length > 0))
    return command.has("h q")
      ? undefined
      : printLines(command, () => files().map((file) => `${file}:${UNKNOWN}`));
  if (command.has("o c q n")) return undefined;
  return printLines(command, () => {
    const matches = matcherOf(command);
    const isKept = (line: string): boolean => line.includes(UNKNOWN) || matches(line) !== command.has("v");
    return inputLines(command, paths).filter(isKept);
  });
}

/** Tells whether a line matches, and gives undefined where that is not known. */
function matcherOf(command: Command): (line: string) => boolean | undefined {
  const isBasic = /^[fz]?grep$|^git$/.test(command.name) && !command.has("E P");
  const dialect = command.has("F") || command.name === "fgrep" ? "fixed" : isBasic ? "basic" : "extended";
  const { patterns } = patternsAndPaths(command);
  const flags = command.has("i smart-case") ? "i" : "";
  const tests = patterns.flatMap((pattern) => plainRegExp(pattern, dialect, flags) ?? []);
  if (tests.length < patterns.length || command.has("file")) return () => undefined;
  const isLoose = command.has("w x");
  return (line) => {
    if (line.length > MAX_TESTED) return undefined;
    if (/[*+{]/.test(patterns.join(""))) command.analysis.budget.text -= line.length ** 2 / 16;
    if (command.analysis.budget.text < 0) return undefined;
    return tests.some((test) => test.test(line)) && (isLoose ? undefined : true);
  };
}

function lacksMatch(command: Command, file: string): boolean {
  const matches = matcherOf(command);
  const words = patternsAndPaths(command).patterns.flatMap(
    (pattern) => pattern.toLowerCase().match(/(?<!\\)\w+/g) ?? [],
  );
  const lacks = (line: string): boolean =>
    (matches(line) ?? words.some((word) => line.toLowerCase().includes(word))) === false;
  return (readText(file) ?? "").split("\n").every(lacks);
}
