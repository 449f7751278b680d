// Makes a CommonJS bundle whose heavy parts can be compiled apart, as `pi-bridge/warm-load.ts` does at their first use.
// They stay in the one file, so that a running Pi has them all when a branch switch or an upgrade replaces it.
import { mkdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { runInThisContext } from "node:vm";
import { build } from "esbuild";

/**
 * A part exports only functions. It has its own copy of whatever it imports, so it shares no state and no classes with
 * the rest. Loading one costs about as much as 20 KB more in the main code.
 */
const PARTS = {
  shell: "pi-bridge/shell/index.ts",
  rulesParser: "pi-bridge/rules/parse.ts",
  otherTools: "pi-bridge/rules/other-tools.ts",
  weakening: "pi-bridge/policy/weakening.ts",
  places: "pi-bridge/ladder/places.ts",
  gitStatus: "pi-bridge/commands/git-status.ts",
  channel: "pi-bridge/link/channel.ts",
  afterActivation: "src/window/deferred.ts",
  babel: "src/authoring/hooks/source/parser.ts",
};

/** `options` are esbuild's, with one entry point. */
export async function bundle({ outfile, banner, ...options }) {
  const used = new Set();
  const compile = async (entryPoints) => {
    const plugins = [...options.plugins, deferring(used)];
    const { outputFiles } = await build({ ...options, entryPoints, plugins, write: false });
    return outputFiles[0].text;
  };

  const sections = [await compile(options.entryPoints)];
  if (banner) sections.unshift(`${banner.js}\n`);
  for (const name of used) {
    const body = `(function (module) {${await compile([PARTS[name]])}return module.exports})({})`;
    requireFunctions(name, runInThisContext(`(require) => ${body}`)(createRequire(import.meta.url)));
    sections.push(`//# part ${name};\nfunction $${name}() { return $${name}.exports ??= ${body} }\n`);
  }
  // The loader gives its own `$part`. This one serves where Node loads the file whole.
  const loaders = [...used].map((name) => `${name}: $${name}`).join(", ");
  sections.push(`//# part loader;\nfunction $part(name) { return { ${loaders} }[name]() }\n`);
  await mkdir(dirname(outfile), { recursive: true });
  await writeFile(outfile, sections.join(""));
}

function requireFunctions(name, exports) {
  const other = Object.keys(exports).find(
    (key) => typeof exports[key] !== "function" || /^class\b/.test(exports[key]),
  );
  if (other) throw new Error(`${PARTS[name]} is a part, so it cannot export ${other}, which is no function.`);
}

/** Gives whoever imports a part stand-ins for its functions, and adds its name to `used`. */
function deferring(used) {
  return {
    name: "deferring",
    setup(bundler) {
      for (const [name, file] of Object.entries(PARTS)) {
        if (bundler.initialOptions.entryPoints[0] === file) continue;
        bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
          if (path !== resolve(file)) return undefined;
          used.add(name);
          const standIn = (key) => `export const ${key} = (...args) => $part("${name}").${key}(...args);`;
          return { contents: (await exportsOf(file)).map(standIn).join("\n") };
        });
      }
    },
  };
}

async function exportsOf(file) {
  const { metafile } = await build({ entryPoints: [file], format: "esm", metafile: true, write: false });
  return Object.values(metafile.outputs)[0].exports;
}
