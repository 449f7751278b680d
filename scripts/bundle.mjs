// Makes a CommonJS bundle whose heavy parts can be compiled apart, as `pi-bridge/warm-load.ts` does at their first use.
// They stay in the one file, so that a running Pi has them all when a branch switch or an upgrade replaces it.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { build } from "esbuild";

/** A part exports only functions. It has its own copy of whatever it imports, so that must hold no state. */
const PARTS = {
  shell: "pi-bridge/shell/index.ts",
  rulesParser: "pi-bridge/rules/parse.ts",
  channel: "pi-bridge/link/channel.ts",
  rules: "src/window/deferred.ts",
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
    sections.push(`//# part $${name}\nfunction $${name}() { return $${name}.exports ??= ${body} }\n`);
  }
  await mkdir(dirname(outfile), { recursive: true });
  await writeFile(outfile, sections.join(""));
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
          const standIn = (key) => `export const ${key} = (...args) => $${name}().${key}(...args);`;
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
