// Builds into dist/. Name targets to build only those. It is plain JavaScript because `npm install` runs it on any Node.
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { bundle } from "./bundle.mjs";

const { version } = JSON.parse(await readFile("package.json", "utf8"));

/** The manifest is imported for its version alone, so the rest of it stays out of the bundles. */
const versionOnly = {
  name: "version-only",
  setup(bundler) {
    bundler.onLoad({ filter: /package\.json$/ }, () => ({
      contents: JSON.stringify({ version }),
      loader: "json",
    }));
  },
};

/** Left external, `vscode` would have its hundreds of members copied at activation for each file that imports it. */
const vscodeOnce = {
  name: "vscode-once",
  setup(bundler) {
    bundler.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === "once" ? { path, external: true } : { path, namespace: "once" },
    );
    bundler.onLoad({ filter: /^vscode$/, namespace: "once" }, () => ({
      contents: 'export * from "vscode";',
    }));
  },
};

const common = {
  bundle: true,
  platform: "node",
  target: "node22",
  format: "cjs",
  mainFields: ["module", "main"],
  minify: true,
  // The bundles run as plain scripts, which have `require` and no `import()`.
  supported: { "dynamic-import": false },
  plugins: [versionOnly],
  logLevel: "warning",
};

const targets = {
  async bridge() {
    const header = `// Hooklens bridge ${version}. Generated: \`hooklens init\` replaces this file.`;
    await bundle({
      ...common,
      entryPoints: ["pi-bridge/main.ts"],
      outfile: "dist/bridge/bridge.cjs",
      banner: { js: `${header}\n// This NUL keeps the file out of searches and diffs: \0` },
    });
    await build({
      ...common,
      entryPoints: ["pi-bridge/entry.ts"],
      outfile: "dist/bridge/index.ts",
      format: "esm",
      minify: false,
      packages: "external",
      banner: { js: `${header}\n// @ts-nocheck` },
    });
  },

  async extension() {
    const options = { ...common, plugins: [versionOnly, vscodeOnce] };
    await bundle({ ...options, entryPoints: ["src/extension.ts"], outfile: "dist/extension-main.cjs" });
    await build({ ...options, entryPoints: ["src/extension-entry.ts"], outfile: "dist/extension.cjs" });
  },

  async cli() {
    await bundle({ ...common, entryPoints: ["src/cli/main.ts"], outfile: "dist/cli-main.cjs" });
    await build({
      ...common,
      entryPoints: ["src/cli/entry.ts"],
      outfile: "dist/cli.cjs",
      banner: { js: "#!/usr/bin/env node" },
    });
  },

  /** The licences of the libraries in the bundles. The extension has them all. */
  async licences() {
    const options = {
      entryPoints: ["src/extension.ts", "pi-bridge/main.ts"],
      outdir: "dist",
      external: ["vscode"],
    };
    const { metafile } = await build({ ...common, ...options, metafile: true, write: false });
    const folders = Object.keys(metafile.inputs).flatMap(
      (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
    );
    const notices = [...new Set(folders)].sort().map(async (folder) => {
      const name = (await readdir(folder)).find((file) => /^licen[cs]e/i.test(file));
      return `${folder.split("node_modules/").at(-1)}\n\n${await readFile(`${folder}/${name}`, "utf8")}`;
    });
    await writeFile("dist/THIRD-PARTY.txt", (await Promise.all(notices)).join(`\n${"-".repeat(80)}\n\n`));
  },

  async schema() {
    const contents = `
      import { toJsonSchema } from "@valibot/to-json-schema";
      import { fileSchema } from "./pi-bridge/rules/schema.ts";
      export default toJsonSchema(fileSchema());`;
    const { outputFiles } = await build({
      ...common,
      stdin: { contents, resolveDir: "." },
      format: "esm",
      write: false,
    });
    const { default: schema } = await import(
      `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
    );
    const lenient = { ...schema, allowComments: true, allowTrailingCommas: true };
    await writeFile("dist/hooklens.schema.json", `${JSON.stringify(lenient)}\n`);
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(targets);
await mkdir("dist", { recursive: true });
await Promise.all(chosen.map((name) => targets[name]()));
