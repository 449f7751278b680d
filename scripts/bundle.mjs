// Makes a CommonJS bundle whose parts can be compiled apart, as `pi-bridge/warm-load.ts` does at their first use.
// They stay in the one file, so that a running Pi has them all when a branch switch or an upgrade replaces it.
import { mkdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { runInThisContext } from "node:vm";
import { build } from "esbuild";

/**
 * The files of each part. They export only functions to call and classes to construct. A part has its own copy of
 * whatever else it imports, so it shares no module's state with the rest. Loading one costs about as much as 20 KB more
 * in the main code.
 */
const PARTS = {
  shell: ["pi-bridge/shell/index.ts"],
  rarePrograms: [
    "pi-bridge/shell/inline/follow.ts",
    "pi-bridge/shell/powershell.ts",
    "pi-bridge/shell/programs/archives.ts",
    "pi-bridge/shell/programs/clients.ts",
    "pi-bridge/shell/programs/patching.ts",
  ],
  rulesParser: ["pi-bridge/rules/parse.ts"],
  otherTools: ["pi-bridge/rules/other-tools.ts", "pi-bridge/rules/grep-tool.ts"],
  hit: [
    "pi-bridge/rules/trial.ts",
    "pi-bridge/rules/blocking-hooks.ts",
    "pi-bridge/declared/enforcer.ts",
    "pi-bridge/ladder/ladder.ts",
    "pi-bridge/ladder/places.ts",
  ],
  hooks: ["pi-bridge/hooks/handler-run.ts"],
  automations: ["pi-bridge/automations/automations.ts"],
  commands: ["pi-bridge/commands/commands.ts"],
  afterStart: [
    "pi-bridge/link/listener.ts",
    "pi-bridge/policy/weakening.ts",
    "pi-bridge/trace/public-events.ts",
    "pi-bridge/lapses.ts",
    "pi-bridge/hooks/kept.ts",
  ],
  link: ["pi-bridge/link/channel.ts", "pi-bridge/link/client.ts", "pi-bridge/service.ts"],
  afterActivation: ["src/window/deferred.ts"],
  babel: ["src/authoring/hooks/source/parser.ts"],
};

/** `options` are esbuild's, with one entry point. */
export async function bundle({ outfile, banner, entryPoints, ...options }) {
  const parts = await partsIn({ ...options, entryPoints });
  const compile = async (entry, others) => {
    const plugins = [...options.plugins, ...others.flat().map(deferring)];
    const { outputFiles } = await build({ ...options, ...entry, plugins, write: false });
    return outputFiles[0].text;
  };

  const sections = [await compile({ entryPoints }, parts)];
  if (banner) sections.unshift(`${banner.js}\n`);
  for (const files of parts) {
    const { part } = files[0];
    const contents = files.map(
      ({ path, names }) => `export { ${names.join()} } from ${JSON.stringify(path)};`,
    );
    const stdin = { contents: contents.join("\n"), resolveDir: "." };
    const code = await compile({ stdin }, parts.toSpliced(parts.indexOf(files), 1));
    const body = `(function (module) {${code}return module.exports})({})`;
    requireFunctions(part, runInThisContext(`(require) => ${body}`)(createRequire(import.meta.url)));
    sections.push(`//# part ${part};\nfunction $${part}() { return $${part}.exports ??= ${body} }\n`);
  }
  // The loader gives its own `$part`. This one serves where Node loads the file whole.
  const loaders = parts.map(([{ part }]) => `${part}: $${part}`).join(", ");
  sections.push(`//# part loader;\nfunction $part(name) { return { ${loaders} }[name]() }\n`);
  await mkdir(dirname(outfile), { recursive: true });
  await writeFile(outfile, sections.join(""));
}

/** The parts that a program reaches, each as a list of those of its files, with the names that they export. */
async function partsIn(options) {
  const { outputs } = (await build({ ...options, metafile: true, write: false })).metafile;
  const { inputs } = Object.values(outputs)[0];
  const parts = Object.entries(PARTS).map(([part, files]) =>
    Promise.all(
      files
        .filter((file) => file in inputs)
        .map(async (file) => ({ part, path: resolve(file), names: await exportsOf(file) })),
    ),
  );
  return (await Promise.all(parts)).filter((files) => files.length > 0);
}

async function exportsOf(file) {
  const { metafile } = await build({ entryPoints: [file], format: "esm", metafile: true, write: false });
  return Object.values(metafile.outputs)[0].exports;
}

function requireFunctions(part, exports) {
  const other = Object.keys(exports).find((name) => typeof exports[name] !== "function");
  if (other) throw new Error(`The part "${part}" cannot export ${other}, which is no function or class.`);
}

/** Gives whoever imports a part's file stand-ins for what it exports. A name with a capital is a class. */
function deferring({ part, path, names }) {
  const standIn = (name) =>
    `export function ${name}(...args) { return ${/^[A-Z]/.test(name) ? "new " : ""}($part("${part}").${name})(...args) }`;
  return {
    name: "deferring",
    setup(bundler) {
      bundler.onLoad({ filter: /\.ts$/ }, (file) =>
        file.path === path ? { contents: names.map(standIn).join("\n") } : undefined,
      );
    },
  };
}
