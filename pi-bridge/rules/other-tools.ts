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
  makeFolder: /\b(mkdir|create (directory|dir|folder))\b/,
  write:
    /\b(write|(multi)?edit|patch|replace|append|insert|(create|update|save) files?|apply diff)\b|^create$/,
  search: /grep\b|\brg\b/,
  read: /\b(read|view|cat|get file contents?)\b/,
};
const SHELL = /\b(bash|z?sh|shell|exec|execute|run|terminal|command|process|spawn|bg|background)\b/;

/** Keys are compared as words, so `file path` is also `file_path` and `filePath`. */
const PATH_KEY = /^((file|relative|absolute|notebook|target) )?(paths?|files?)$|^file ?names?$/;
const SOURCE_KEY = /^(source|src|from|old)( path)?$|^((file|relative) )?paths?$/;
const TARGET_KEY = /^(destination|dest|to|new|target)( path)?$/;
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
  if (input["dryRun"] === true || input["dry_run"] === true) return [];
  const command = input["command"] ?? input["cmd"];
  if (SHELL.test(name) && command !== undefined)
    return [{ runs: typeof command === "string" ? command : textsIn(command) }];

  const isAboutFiles = verbIn(name) !== undefined || /\b(files?|filesystem|fs|editor)\b/.test(name);
  if (!isAboutFiles) return [];
  return [...stepsIn(input, verbIn(name))].flatMap(({ verb, under }): Deed[] => {
    const paths = under(verb === "move" || verb === "copy" ? SOURCE_KEY : PATH_KEY).flatMap(resolve);
    if (paths.length > 0)
      return [{ like: commandFor(verb, paths, under(TARGET_KEY).flatMap(resolve)), input: text }];
    if (verb === "search" && under(/^patterns?$/).length > 0)
      return [{ like: commandFor(verb, ["."], []), input: text }];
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

function commandFor(verb: Verb, paths: string[], targets: string[]): string[] {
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
    case "search":
      return ["rg", "-e", "", ...paths];
    case "read":
      return ["cat", ...paths];
  }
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
