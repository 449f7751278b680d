import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { foldersUpFrom } from "../layout.ts";
import { readText } from "../shell/files/disk.ts";

/**
 * Whether a loaded hook outlasts /reload. Pi leaves CommonJS, and files that are marked as ES modules, to Node, which
 * keeps them until it exits. It compiles them itself only where Node fails, as on an import of Pi's own packages.
 */
export function isKeptByNode(file: string): boolean {
  if (!/\.[cm]?js$/.test(file)) return false;
  const require = createRequire(file);
  if (file in require.cache) return true;
  if (!isMarkedAsModule(file)) return false;
  try {
    // Node has tried this before, and either gives the module that it holds or fails again.
    require(file);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException | undefined)?.code === "ERR_REQUIRE_ASYNC_MODULE";
  }
}

function isMarkedAsModule(file: string): boolean {
  if (!file.endsWith(".js")) return file.endsWith(".mjs");
  const manifests = foldersUpFrom(dirname(file)).map((folder) => readText(join(folder, "package.json")));
  return /"type"\s*:\s*"module"/.test(manifests.find((text) => text !== undefined) ?? "");
}
