/** What the library calls and members of inline code give, where that is a path or a list of paths. */
import { posix } from "node:path";
import type { Command } from "../command.ts";
import { UNKNOWN } from "../effects.ts";
import { list } from "../files/disk.ts";
import { expandGlob } from "../files/glob.ts";
import { below, expandHome, nameOf } from "../files/paths.ts";
import { isListed, lookUp } from "../names.ts";
import { filesBy, listBelow } from "../programs/listing.ts";
import { folderOf } from "../programs/printing.ts";
import type { Call, Callee, Calls } from "./call.ts";
import {
  anyOf,
  concatenate,
  formatted,
  listOf,
  mapTexts,
  MAX_TEXTS,
  membersOf,
  NOTHING,
  testOf,
  textsOf,
  tupleOf,
  unnamed,
  type Value,
} from "./value.ts";

/** A longer text is a file's contents, and no path. */
const MAX_PATH = 200;

export function results(): Calls {
  return {
    "os.getenv environ.get": ([name, fallback = NOTHING], { command }) =>
      variable(name?.texts[0] ?? "", command) ?? fallback,

    "Path PurePath PosixPath Path.joinpath": (parts) => ({
      texts: parts.length > 0 ? concatenate(parts, "/") : ["."],
      isPath: true,
    }),
    "path.join path.resolve File.join": (parts) => ({ texts: concatenate(parts, "/") }),
    "abspath realpath normpath Path.resolve Path.absolute sorted list": ([value = NOTHING]) => value,
    "str String as_posix URL": ([value]) => mapTexts(value, String, false),
    expanduser: ([path], { command }) => mapTexts(path, (text) => expandHome(command.analysis.host, text)),
    "getcwd process.cwd Path.cwd": (_, { name, command }) => ({
      texts: [command.locate(".")],
      isPath: name.includes("Path"),
    }),
    "homedir Path.home": (_, { name, command }) => ({
      texts: [command.analysis.host.home],
      isPath: name.includes("Path"),
    }),
    dirname: ([path]) => mapTexts(path, folderOf),
    basename: ([path]) => mapTexts(path, nameOf),
    with_suffix: ([path, suffix]) => mapTexts(path, (text) => withoutSuffix(text) + textsOf(suffix).join("")),
    with_name: ([path, name]) => mapTexts(path, (text) => `${posix.dirname(text)}/${textsOf(name).join("")}`),

    "glob iglob globSync": (parts, call) => globbed(parts.slice(0, call.receiver?.isPath ? 2 : 1), call),
    rglob: ([path = NOTHING, pattern = NOTHING], call) => globbed([path, { texts: ["**"] }, pattern], call),
    iterdir: ([path = NOTHING], call) => globbed([path, { texts: ["*"] }], call),
    "os.walk": walked,
    "listdir readdirSync readdir": listed,

    "sort decode toString": (_, { receiver }) => receiver,
    slice: ([start], { receiver }) => tupleOf(receiver?.items?.slice(Number(start?.name) || 0) ?? []),
    "append push add": (parts, { receiver }) => extend(receiver, parts),
    extend: ([more], { receiver }) => extend(receiver, more?.items ?? []),
    "map flatMap forEach": ([callback], { receiver }) => tupleOf(callWithMembers(callback, receiver)),
    filter,
    enumerate: ([{ items = [] } = NOTHING]) => tupleOf(items.map((item) => tupleOf([NOTHING, item]))),
    "items entries": overDictionary((item) => tupleOf([{ texts: [item.key ?? UNKNOWN] }, unnamed(item)])),
    values: overDictionary(unnamed),
    keys: ([given], { receiver = NOTHING }) => tupleOf(membersOf(given ?? receiver)),

    "strip trim": (_, { receiver }) => mapTexts(printed(receiver), (text) => text.trim()),
    "split splitlines": split,
    "replace replaceAll": replaced,
    format: (_, { receiver = NOTHING, args }) => formatted(receiver, /\{\d*\}/, args),
    "endswith endsWith": ([end = NOTHING], { receiver = NOTHING }) => testOf(receiver, "endsWith", end),
    "startswith startsWith": ([start = NOTHING], { receiver = NOTHING }) =>
      testOf(receiver, "startsWith", start),
    includes: ([part = NOTHING], { receiver = NOTHING }) => isIn(part, receiver),
  };
}

export function isIn(part: Value, whole: Value): Value {
  return whole.items ? testOf(part, "equals", whole) : testOf(whole, "includes", part);
}

const PARTS_OF_PATH: Record<string, (path: string) => string> = {
  parent: folderOf,
  name: nameOf,
  stem: (path) => withoutSuffix(nameOf(path)),
  suffix: (path) => posix.extname(path),
};

export function memberOf(owner: Value, member: string, command: Command): Value {
  const { isPath, name, items } = owner;
  const part = owner.texts.length > 0 && lookUp(PARTS_OF_PATH, member);
  if (part) return mapTexts(owner, part, member === "parent");
  if (isListed("promises default stdout", member)) return owner;
  const module = isPath ? "Path" : name?.slice(name.lastIndexOf(".") + 1);
  const held =
    module === "env" || module === "environ" ? variable(member, command) : items && heldBy(items, member);
  return held ?? { texts: [], name: module && `${module}.${member}` };
}

/** What the key holds in a dictionary, or in any of several. */
function heldBy(items: readonly Value[], member: string): Value | undefined {
  const held = items.filter(({ key }) => key === member);
  return held.length > 0 ? anyOf(held) : undefined;
}

function variable(name: string, { context }: Command): Value | undefined {
  const texts = context.scope.get(name);
  return texts && { texts };
}

function withoutSuffix(path: string): string {
  return path.slice(0, path.length - posix.extname(path).length);
}

/** For both `d.items()` and `Object.entries(d)`. */
function overDictionary(change: (item: Value) => Value): Callee {
  return ([given], { receiver }) => ({ texts: [], items: (given ?? receiver)?.items?.map(change) });
}

function extend({ items }: Value = NOTHING, more: readonly Value[]): void {
  items?.push(...more.slice(0, Math.max(MAX_TEXTS - items.length, 0)));
}

/** Plain members go in together, as into a loop. Tuples and objects go in turn, so that their parts stay apart. */
function callWithMembers({ call } = NOTHING, { items = [] } = NOTHING): Value[] {
  const members = items.some((item) => item.items) ? items.map(unnamed) : [anyOf(items)];
  return call ? members.map((member) => call([member])) : [];
}

function filter([callback]: Value[], { receiver }: Call): Value | undefined {
  const member = anyOf(receiver?.items ?? []);
  const test = callback?.call?.([member]).test;
  return test?.subject === member ? listOf(member.texts.filter(test.passes)) : receiver;
}

function printed(value = NOTHING): Value {
  return value.output ? { texts: [value.output()] } : value;
}

function split([given]: Value[], { name, receiver, command }: Call): Value {
  const [text, separator] =
    name === "shlex.split" ? [given?.texts[0]] : [printed(receiver).texts[0], given?.texts[0]];
  command.analysis.spend("text", text?.length ?? 0);
  return text ? listOf(text.trim().split(separator || (name.endsWith("lines") ? "\n" : /\s+/))) : NOTHING;
}

function replaced([from, to]: Value[], { name, receiver, language }: Call): Value {
  const [pattern, replacement] = [from?.texts[0], to?.texts[0]];
  if (!pattern || replacement === undefined || replacement.length > MAX_PATH) return NOTHING;
  const how = language === "python" || name.endsWith("All") ? "replaceAll" : "replace";
  return mapTexts(receiver, (text) =>
    text.length > MAX_PATH ? UNKNOWN : text[how](pattern, () => replacement),
  );
}

function globbed(parts: readonly Value[], { command, receiver }: Call): Value {
  const matches = (pattern: string): string[] => {
    const found = expandGlob(pattern, command.locate("."), command.analysis);
    return found.length > 0 ? found : [pattern];
  };
  return listOf(concatenate(parts, "/").flatMap(matches), receiver?.isPath);
}

/** As one step whose file names carry their folders, so that joining the two gives only paths that exist. */
function walked([path]: Value[], { command }: Call): Value {
  const [start = "."] = textsOf(path);
  return tupleOf([tupleOf([{ texts: [start] }, NOTHING, listOf(filesBelow(start, command))])]);
}

function filesBelow(start: string, command: Command): string[] {
  const selection = filesBy((relative) => nameOf(relative) !== ".git");
  return listBelow(command, start, command.locate(start), selection).map(
    (file) => below(start, file) ?? file,
  );
}

function listed([path = { texts: ["."] }, options]: Value[], { command }: Call): Value {
  const isDeep = options?.items?.some(({ key }) => key === "recursive");
  const names = textsOf(path).flatMap((folder) =>
    isDeep ? filesBelow(folder, command) : list(command.locate(folder)).map(({ name }) => name),
  );
  command.analysis.spend("entries", names.length + 1);
  return listOf(names);
}
