/**
 * What a tool from an extension or an MCP server does, going by its name and the keys of its input. Such tools often
 * replace Pi's own, as `apply_patch` does, and the rules must not lapse then. Each is put as the command it stands for.
 */
import type { Deed } from "../shell/index.ts";
import { alternatives } from "./model.ts";

type Input = Record<string, unknown>;
type Verb = keyof typeof VERBS;

interface Step {
  verb: Verb;
  /** The texts under the keys that match. */
  under: (keys: RegExp) => string[];
}

/** The words for each thing that a tool may do. The first that fits is taken. */
const VERBS = {
  move: /\b(move|rename|mv)\b/,
  copy: /\b(copy|cp)\b/,
  remove: /\b(delete|remove|rm|trash)\b/,
  makeFolder: /\b(mkdir|(create|make) (directory|dir|folder))\b/,
  replace: /\b(replace|rewrite|substitute)\b/,
  write:
    /\b((over)?write(file)?|(multi)?edit|patch|append|insert|apply diff)\b|^create$|^(?=.*\bfiles?\b).*\b(create|update|modify|save)\b/,
  search: /grep\b|\b(rg|search)\b/,
  read: /\b(read(file)?|view|cat|get file contents?)\b/,
};
const SHELL = /\b(bash|z?sh|shell|exec|execute|run|terminal|command|process|spawn|bg|background)\b/;
/** Tools that name files without touching them. */
const ONLY_TALK = /\b(todos?|tasks?|plans?|preview)\b/;

/** Keys are compared as words, so `file path` is also `file_path` and `filePath`. */
const PATH_KEY = /^((file|relative|absolute|notebook|target) )?(paths?|files?)( in project)?$|^file ?names?$/;
const SOURCE_KEY = /^(source|src|from|old)( path| file)?$|^((file|relative) )?(paths?|files?)$/;
const TARGET_KEY = /^(destination|dest|to|new|target)( path| file)?$/;
const FOLDER_KEY = /^(dir|directory|directories|folders?|root)( path)?$/;
const GLOB_KEY = /^(globs?|includes?|(file|include|paths include) (pattern|glob)s?)$/;
const SOUGHT_KEY = /^(pattern|regex|search|find|from|query|needle|old( text| string| str)?)$/;
const ACTION_KEY = /^(command|action|operation|op|type)$/;
const PATCH_KEY = /^(patch|patch text|diff|input)$/;

/** `resolve` gives the places that a path in the input may mean, and `text` all the text that the call carries. */
export function deedsOf(
  tool: string,
  input: Input,
  resolve: (path: string) => string[],
  text: () => string,
): Deed[] {
  const name = wordsIn(tool.replace(/^mcp__.+?__/, ""));
  const isElsewhere = "owner" in input && "repo" in input;
  if (isElsewhere || input["dryRun"] === true || input["dry_run"] === true) return [];
  const command = input["command"] ?? input["cmd"];
  if (SHELL.test(name) && command !== undefined) {
    const args = textsIn(input["args"]);
    return [
      { runs: typeof command === "string" && args.length === 0 ? command : [...textsIn(command), ...args] },
    ];
  }

  const isAboutFiles = verbIn(name) !== undefined || /\b(files?|filesystem|fs|editor)\b/.test(name);
  if (!isAboutFiles || ONLY_TALK.test(name)) return [];
  return [...stepsIn(input, verbIn(name))].flatMap(({ verb, under }, _, steps): Deed[] => {
    const paths = under(verb === "move" || verb === "copy" ? SOURCE_KEY : PATH_KEY).flatMap(resolve);
    const like = (words: string[]): Deed[] => [{ like: words, input: text }];
    if (verb === "search") {
      // A search of names takes a `pattern` too, and one of the web a `query`.
      const readsFiles = under(/grep\b|\brg\b/.test(name) ? /^(patterns?|regex)$/ : /^regex$/).length > 0;
      return readsFiles ? like(["rg", "-e", "", ...(paths.length > 0 ? paths : ["."])]) : [];
    }
    if (verb === "replace") {
      const places = paths.length > 0 ? paths : under(FOLDER_KEY).flatMap(resolve);
      // With no place it goes through the project, if it is about files at all.
      const isEverywhere =
        steps.length === 1 && (under(GLOB_KEY).length > 0 || /\b(files|grep|project)\b/.test(name));
      return places.length > 0 || isEverywhere
        ? like(replacing(under, places))
        : under(PATCH_KEY).map(patching);
    }
    if (paths.length > 0) return like(commandFor(verb, paths, under(TARGET_KEY).flatMap(resolve)));
    return verb === "write" ? under(PATCH_KEY).map(patching) : [];
  });
}

/** The input and each object in it. One may name its own verb: `{ "command": "view" }`, `{ "type": "delete_file" }`. */
function* stepsIn(input: Input, usual: Verb | undefined): Generator<Step> {
  const objects = new Map<object, Verb | undefined>([[input, usual]]);
  for (const [object, inherited] of objects) {
    const entries = Object.entries(object).map(([key, value]) => ({
      key: wordsIn(key),
      values: alternatives<unknown>(value),
    }));
    const under = (keys: RegExp): string[] =>
      entries.flatMap(({ key, values }) => (keys.test(key) ? textsIn(values) : []));
    const verb = verbIn(wordsIn(under(ACTION_KEY)[0] ?? "")) ?? inherited;
    if (verb) yield { verb, under };
    for (const inner of entries.flatMap(({ values }) => values))
      if (typeof inner === "object" && inner !== null) objects.set(inner, verb);
  }
}

function commandFor(verb: Exclude<Verb, "search" | "replace">, paths: string[], targets: string[]): string[] {
  switch (verb) {
    case "move":
      // With no target it renames something inside the file.
      return targets.length > 0 ? ["mv", ...paths, ...targets] : ["tee", ...paths];
    case "copy":
      return targets.length > 0 ? ["cp", "-r", ...paths, ...targets] : [];
    case "remove":
      return ["rm", "-r", ...paths];
    case "makeFolder":
      return ["mkdir", ...paths];
    case "write":
      return ["tee", ...paths];
    case "read":
      return ["cat", ...paths];
  }
}

function replacing(under: Step["under"], paths: string[]): string[] {
  const [sought] = under(SOUGHT_KEY);
  const globs = under(GLOB_KEY).flatMap((glob) => ["-g", glob]);
  return ["fastmod", ...globs, "--", sought ?? "", "", ...paths];
}

function patching(patch: string): Deed {
  return { like: /^\*\*\* \w+ File: /m.test(patch) ? ["apply_patch"] : ["git", "apply"], input: () => patch };
}

function verbIn(words: string): Verb | undefined {
  return (Object.keys(VERBS) as Verb[]).find((verb) => VERBS[verb].test(words));
}

function wordsIn(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])|[\W_]+/g, " ").toLowerCase();
}

function textsIn(value: unknown): string[] {
  return alternatives(value).filter((item) => typeof item === "string");
}
