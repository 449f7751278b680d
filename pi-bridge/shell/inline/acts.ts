/** What the library calls of inline code do, mostly told as the shell command that does the same. */
import type { Command } from "../command.ts";
import { withInput } from "../context.ts";
import { UNKNOWN } from "../effects.ts";
import type { Call, Callee, Calls } from "./call.ts";
import { anyOf, moduleNamed, NOTHING, textsOf, type Value } from "./value.ts";

const MAX_VAGUE = 20;

export function acts(): Calls {
  return {
    "readFile readFileSync createReadStream readTextFile readTextFileSync readJsonSync file_get_contents read_csv read_json read_excel read_parquet loadtxt File.read File.readlines IO.read Bun.file Path.read_text Path.read_bytes":
      like("cat %"),
    "writeFile writeFileSync appendFile appendFileSync createWriteStream writeTextFile writeTextFileSync outputFileSync writeJsonSync file_put_contents File.write IO.write Bun.write Path.write_text Path.write_bytes truncateSync fs.truncate os.truncate Path.touch FileUtils.touch chmodSync os.chmod fs.chmod Path.chmod":
      like("touch %"),
    "read load": givenPath(like("cat %")),
    "save savefig savetxt toFile to_csv to_json to_excel to_parquet": givenPath(like("touch %")),
    "unlink unlinkSync os.remove File.delete FileUtils.rm FileUtils.rm_f": like("rm %"),
    "rmtree rmSync fs.rm rmdirSync fs.rmdir removeSync emptyDirSync rm_rf rm_r Deno.remove": like("rm -r %"),
    "os.rmdir os.removedirs Path.rmdir": like("rmdir %"),
    "mkdir mkdirSync makedirs mkdir_p": like("mkdir %"),
    "copyfile copyFile copyFileSync": like("cp -T % %"),
    "shutil.copy copy2 FileUtils.cp": like("cp % %"),
    "copytree cpSync fs.cp copySync": like("cp -rT % %"),
    "renameSync os.rename os.replace fs.rename File.rename Path.rename Path.replace": like("mv -T % %"),
    "shutil.move moveSync FileUtils.mv": like("mv % %"),
    "symlinkSync fs.symlink os.symlink os.link linkSync": like("ln -sT % %"),
    "os.chdir process.chdir": like("cd %"),
    "fs.open io.open codecs.open gzip.open File.open Path.open Image.open tarfile.open fopen openSync ZipFile":
      open,
    "os.system os.popen subprocess.run subprocess.call check_call check_output Popen getoutput getstatusoutput child_process.exec execSync execFile execFileSync child_process.spawn spawnSync shell_exec":
      start,
    "loadEnvFile load_dotenv dotenv_values dotenv.config": ([path = { texts: [".env"] }], call) =>
      imitate("cat %", [option(call, "path") ?? path], call.command),
    "require import __import__": load,
    "fileinput.input fileinput.FileInput": ([files = NOTHING], call) =>
      imitate(
        option(call, "inplace") ? "touch %" : "cat %",
        [files.items ? anyOf(files.items) : files],
        call.command,
      ),
    "sqlite3 sqlite3.connect better-sqlite3 Database DatabaseSync": connect,
  };
}

/** Each `%` takes the next argument. */
function like(template: string): Callee {
  return (parts, { command }) => imitate(template, parts, command);
}

/** For a name so common that the call counts only if its argument is known to be text. */
function givenPath(does: Callee): Callee {
  return (parts, call) => {
    if (parts[0]?.texts.length) does(parts, call);
  };
}

function load(parts: Value[], { command }: Call): Value {
  const specifier = parts[0]?.texts[0];
  if (specifier?.startsWith(".")) imitate("cat %", parts, command);
  return moduleNamed(specifier);
}

/** To open a database from code is to run its client, with the code as the statements. */
function connect([file]: Value[], { command }: Call): void {
  const { by, input } = command.context;
  const code = (): string => [...(by?.invocation.args ?? []), input()].join("\n");
  for (const path of textsOf(file)) command.run(["sqlite3", path], withInput(command.context, code));
}

function option({ args }: Call, name: string): Value | undefined {
  return args.flatMap((arg) => [arg, ...(arg.items ?? [])]).find(({ key }) => key === name);
}

function imitate(template: string, [first, second]: Value[], { context }: Command): void {
  const words = template.slice(0, template.indexOf(" %")).split(" ");
  const paths = template.endsWith("% %") ? [first, second] : [first];
  for (const round of roundsOf(paths)) context.shell.imitate([...words, "--", ...round], context);
}

/** Values that have several texts are taken to go round one loop together. */
function roundsOf(values: readonly (Value | undefined)[]): string[][] {
  const texts = values.map(textsOf);
  const longest = texts.reduce((most, one) => (one.length > most.length ? one : most), []);
  return longest.map((_, round) => texts.map((one) => one[round] ?? one[0] ?? UNKNOWN));
}

function open(parts: Value[], call: Call): void {
  const { command, language } = call;
  // Perl has a handle first, and the mode before the path.
  const perl =
    language === "script" &&
    /^(\+?[<>]+)\s*(.*)/s.exec(
      parts
        .slice(1)
        .flatMap(({ texts }) => texts)
        .join(""),
    );
  const modes = perl ? perl.slice(1, 2) : ((option(call, "mode") ?? parts[1])?.texts ?? []);
  // What follows a colon is an encoding or a compression.
  const letters = modes.map((mode) => mode.split(":")[0]).join("") || "r";
  const has = (marks: string): boolean => marks.split("").some((mark) => letters.includes(mark));
  for (const path of perl ? perl.slice(2) : textsOf(parts[0])) {
    if (has("wax+>")) command.write(path);
    if (has("r<")) command.read(path);
  }
}

function start([first = NOTHING, second]: Value[], call: Call): Value {
  const { command } = call;
  const context = command.child(option(call, "cwd")?.texts[0]);
  const listed = second?.items?.every(({ key }) => key === undefined)
    ? [first, ...second.items]
    : first.items;
  const outputs = listed
    ? roundsOf(listed).map((words) => command.run(words, context))
    : commandLines(first).map((line) => command.script(line, context));
  return { texts: [], output: command.analysis.joined(outputs) };
}

/** A line that is built up in branches has thousands of forms, and a few will do of those with several unknown parts. */
function commandLines(value: Value): string[] {
  let vague = 0;
  return textsOf(value).filter(
    (line) => line.indexOf(UNKNOWN) === line.lastIndexOf(UNKNOWN) || vague++ < MAX_VAGUE,
  );
}
