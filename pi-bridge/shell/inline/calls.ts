/** What the library calls of inline code do, mostly told as the shell command that does the same. */
import { posix } from "node:path";
import type { Command } from "../command.ts";
import { UNKNOWN } from "../effects.ts";
import { list } from "../files/disk.ts";
import { expandGlob } from "../files/glob.ts";
import { below } from "../files/paths.ts";
import { lookUp } from "../names.ts";
import { filesBy, listBelow } from "../programs/listing.ts";
import type { Language } from "./tokens.ts";
import { concatenate, formatted, listOf, NOTHING, textsOf, type Value } from "./value.ts";

export interface LibraryCall {
  /** With its module, as in `os.remove`. A method of something unknown starts with the dot. */
  name: string;
  receiver: Value | undefined;
  args: Value[];
  /** Whether it takes effect, or is only asked for its value. */
  isLive: boolean;
  language: Language;
  command: Command;
}

/**
 * Each `%` takes the next argument. A name with a module counts with that module or with none, as after
 * `from os import remove`; any other is distinct enough to count on anything. A path's methods are under `Path`.
 */
const FILE_CALLS: Record<string, string> = {
  "readFile readFileSync createReadStream readTextFile readTextFileSync file_get_contents read_csv read_json File.read File.readlines IO.read Bun.file Path.read_text Path.read_bytes":
    "cat %",
  "writeFile writeFileSync appendFile appendFileSync createWriteStream writeTextFile writeTextFileSync outputFileSync writeJsonSync file_put_contents to_csv File.write IO.write Bun.write Path.write_text Path.write_bytes truncateSync fs.truncate os.truncate Path.touch FileUtils.touch chmodSync os.chmod fs.chmod Path.chmod":
    "touch %",
  "unlink unlinkSync os.remove File.delete FileUtils.rm FileUtils.rm_f": "rm %",
  "rmtree rmSync fs.rm rmdirSync fs.rmdir removeSync emptyDirSync rm_rf rm_r Deno.remove": "rm -r %",
  "os.rmdir os.removedirs Path.rmdir": "rmdir %",
  "mkdir mkdirSync makedirs mkdir_p": "mkdir %",
  "copyfile copyFile copyFileSync": "cp -T % %",
  "shutil.copy copy2 FileUtils.cp": "cp % %",
  "copytree cpSync fs.cp copySync": "cp -rT % %",
  "renameSync os.rename os.replace fs.rename File.rename Path.rename Path.replace": "mv -T % %",
  "shutil.move moveSync FileUtils.mv": "mv % %",
  "symlinkSync fs.symlink os.symlink os.link linkSync": "ln -sT % %",
  "os.chdir process.chdir": "cd %",
};

const SHELL_CALLS = {
  "os.system os.popen subprocess.run subprocess.call check_call check_output Popen getoutput getstatusoutput child_process.exec execSync execFile execFileSync child_process.spawn spawnSync shell_exec": true,
};

/** The calls that give a path or a list of paths. `parts` are the arguments, after the path whose method it is. */
const VALUE_CALLS: Record<string, (parts: Value[], call: LibraryCall) => Value> = {
  "require import __import__": ([module]) => ({
    texts: [],
    name: module?.texts[0]?.replace(/^node:|\/promises$|-extra$/g, ""),
  }),
  "Path PurePath PosixPath Path.joinpath": (parts) => ({
    texts: parts.length > 0 ? concatenate(parts, "/") : ["."],
    isPath: true,
  }),
  "path.join path.resolve File.join": (parts) => ({ texts: concatenate(parts, "/") }),
  "abspath realpath normpath Path.resolve Path.absolute sorted list": ([value = NOTHING]) => value,
  "str String as_posix shlex.split": ([value = NOTHING]) => ({ texts: value.texts }),
  expanduser: ([path], { command }) =>
    mapTexts(path, (text) => text.replace(/^~/, () => command.analysis.host.home)),
  "getcwd process.cwd Path.cwd": (_, { name, command }) => ({
    texts: [command.locate(".")],
    isPath: name.includes("Path"),
  }),
  "homedir Path.home": (_, { name, command }) => ({
    texts: [command.analysis.host.home],
    isPath: name.includes("Path"),
  }),
  dirname: ([path]) => folderOf(path),
  basename: ([path]) => mapTexts(path, (text) => posix.basename(text)),
  with_suffix: ([path, suffix]) =>
    mapTexts(path, (text) => text.replace(/(?<=[^/])\.\w+$|$/, () => textsOf(suffix).join(""))),
  with_name: ([path, name]) => mapTexts(path, (text) => `${posix.dirname(text)}/${textsOf(name).join("")}`),
  "glob iglob globSync": (parts, call) =>
    globbed(concatenate(parts.slice(0, call.receiver?.isPath ? 2 : 1), "/"), call),
  rglob: ([path = NOTHING, pattern = NOTHING], call) =>
    globbed(concatenate([path, { texts: ["**"] }, pattern], "/"), call),
  iterdir: ([path = NOTHING], call) => globbed(concatenate([path, { texts: ["*"] }], "/"), call),
  "os.walk": ([path], { command }) => {
    const [start = "."] = textsOf(path);
    const files = listBelow(
      command,
      start,
      command.locate(start),
      filesBy((relative) => !/(^|\/)\.git$/.test(relative)),
    );
    // As one step whose file names carry their folders, so that joining the two gives only paths that exist.
    const names = listOf(files.map((file) => below(start, file) ?? file));
    return { texts: [], items: [{ texts: [], items: [{ texts: [start] }, NOTHING, names] }] };
  },
  "listdir readdirSync readdir": ([path], { command }) => {
    const names = textsOf(path ?? { texts: ["."] }).flatMap((folder) =>
      list(command.locate(folder)).map(({ name }) => name),
    );
    command.analysis.spend("entries", names.length + 1);
    return listOf(names);
  },
};

function mapTexts(value: Value | undefined, change: (text: string) => string): Value {
  return { texts: value?.texts.map(change) ?? [], isPath: value?.isPath };
}

function folderOf(path: Value | undefined): Value {
  return mapTexts(path, (text) => (text.startsWith(UNKNOWN) ? UNKNOWN : posix.dirname(text)));
}

function globbed(patterns: readonly string[], { command, receiver }: LibraryCall): Value {
  const matches = (pattern: string): string[] => {
    const found = expandGlob(pattern, command.locate("."), command.analysis);
    return found.length > 0 ? found : [pattern];
  };
  return listOf(patterns.flatMap(matches), receiver?.isPath);
}

export function memberOf(owner: Value, member: string): Value {
  if (owner.isPath && member === "parent") return folderOf(owner);
  if (owner.isPath && member === "name") return { texts: owner.texts.map((text) => posix.basename(text)) };
  if (member === "promises" || member === "default") return owner;
  return {
    texts: [],
    name: owner.isPath ? `Path.${member}` : owner.name && `${owner.name.split(".").at(-1)}.${member}`,
  };
}

function entryFor<T>(table: Record<string, T>, name: string): T | undefined {
  const [last = "", module] = name.split(".").reverse();
  const spellings =
    module === undefined ? BARE_MODULES.map((known) => `${known}.${last}`) : [`${module}.${last}`];
  return [last, ...spellings].map((spelling) => lookUp(table, spelling)).find((entry) => entry !== undefined);
}

/** The modules whose functions are often imported by name. */
const BARE_MODULES = ["os", "shutil", "subprocess", "fs", "path", "child_process"];

export function applyCall(call: LibraryCall): Value {
  const { name, receiver, args, command } = call;
  const positional = args.filter(
    ({ key }) => key === undefined || /^(file|path|src|dst|args|dotenv_path)$/.test(key),
  );
  const parts = receiver?.isPath ? [receiver, ...positional] : positional;
  command.analysis.spend(
    "text",
    parts.reduce((sum, { texts }) => sum + texts.length * 16, 0),
  );
  if (call.isLive) takeEffect(call, parts);
  if (receiver?.items && /\.(filter|sort|slice)$/.test(name)) return receiver;
  if (receiver?.texts[0] && name.endsWith(".split")) return listOf(receiver.texts[0].split(" "));
  if (receiver && name.endsWith(".format")) return formatted(receiver, /\{\d*\}/, args);
  if (receiver && /\.ends[wW]ith$/.test(name)) keepEndingIn(receiver, args[0]);
  return entryFor(VALUE_CALLS, name)?.(parts, call) ?? NOTHING;
}

/** A loop that asks for an extension is taken to act only on the files that have it. */
function keepEndingIn(names: Value, suffixes: Value | undefined): void {
  const wanted = [suffixes, ...(suffixes?.items ?? [])].flatMap((value) => value?.texts ?? []).slice(0, 20);
  if (names.texts.length > 1)
    names.texts = names.texts.filter((text) => wanted.some((suffix) => text.endsWith(suffix)));
}

function takeEffect(call: LibraryCall, parts: Value[]): void {
  const { name, command } = call;
  const template = entryFor(FILE_CALLS, name);
  if (/\b(load_dotenv|dotenv_values|dotenv\.config)$/.test(name))
    return imitate("cat %", [option(call, "path") ?? parts[0] ?? { texts: [".env"] }], command);
  if (name === "require" && parts[0]?.texts[0]?.startsWith(".")) return imitate("cat %", parts, command);
  if (template) return imitate(template, parts, command);
  if (/^((io|codecs|gzip|fs|File|Path|tarfile)\.)?f?open$|\bopenSync$|\bZipFile$/.test(name))
    return open(call, parts);
  if (entryFor(SHELL_CALLS, name)) return start(call, parts);
  if (name === "fileinput.input")
    return imitate(option(call, "inplace") ? "touch %" : "cat %", parts, command);
  if (!/\bsqlite3(\.connect)?$|\bDatabase(Sync)?$/.test(name)) return;
  // To open a database from code is to run its client, with the code as the statements.
  const { by, input } = command.context;
  const code = (): string => [...(by?.invocation.args ?? []), input()].join("\n");
  for (const file of textsOf(parts[0])) command.run(["sqlite3", file], { ...command.context, input: code });
}

function option({ args }: LibraryCall, name: string): Value | undefined {
  return args.flatMap((arg) => [arg, ...(arg.items ?? [])]).find(({ key }) => key === name);
}

function imitate(template: string, [first, second]: Value[], { context }: Command): void {
  const [program = "", ...words] = template.split(" ");
  const options = words.filter((word) => word !== "%");
  const seconds = template.endsWith("% %") ? textsOf(second) : [];
  const firsts = textsOf(first);
  for (let index = 0; index < Math.max(firsts.length, seconds.length); index++) {
    const paths = [firsts, seconds].flatMap((texts) => texts[index] ?? texts[0] ?? []);
    context.shell.imitate([program, ...options, "--", ...paths], context);
  }
}

function open(call: LibraryCall, parts: Value[]): void {
  // Perl has a handle first, and the mode before the path.
  const [, perlMode, perlPath] =
    /^(\+?[<>]+)\s*(.*)/s.exec(
      parts
        .slice(1)
        .flatMap(({ texts }) => texts)
        .join(""),
    ) ?? [];
  const isPerl = call.language === "script" && perlMode !== undefined;
  const mode = isPerl ? perlMode : ((option(call, "mode") ?? parts[1])?.texts[0] ?? "r");
  for (const path of isPerl ? [perlPath ?? ""] : textsOf(parts[0])) {
    if (/[wax+>]/.test(mode.replace(/:.*/, ""))) call.command.write(path);
    if (/^[r<]/.test(mode)) call.command.read(path);
  }
}

function start(call: LibraryCall, [first = NOTHING, second]: Value[]): void {
  const { command } = call;
  const context = command.child(option(call, "cwd")?.texts[0]);
  const listed = second?.items?.every(({ key }) => key === undefined)
    ? [first, ...second.items]
    : first.items;
  if (!listed) {
    for (const line of textsOf(first)) command.script(line, context);
    return;
  }
  const rounds = listed.reduce((most, { texts }) => Math.max(most, texts.length), 1);
  for (let round = 0; round < rounds; round++) {
    command.run(
      listed.map(({ texts }) => texts[round] ?? texts[0] ?? UNKNOWN),
      context,
    );
  }
}
