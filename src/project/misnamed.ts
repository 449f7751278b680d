import { dirname, join } from "node:path";
import { bridgeDir, extensionsDir, type Layout, rulesFile, type Scope } from "../../pi-bridge/layout.ts";
import { namesIn } from "../authoring/files.ts";

/** The right name, and what people type or an editor saves in its place. */
const NEAR_MISS = /^\.?hook[-_]?lense?([-_.](rules|config))?\.(json[c5]?|ya?ml)(\.(txt|jsonc?))?$/i;

/** Files that were meant as a scope's rules file, and that nothing reads. */
export function misnamedRulesFiles(layout: Layout, scope: Scope): string[] {
  const extensions = extensionsDir(layout, scope);
  const config = dirname(extensions);
  const folders = [dirname(config), config, join(config, "extension"), extensions, bridgeDir(layout, scope)];
  const read = [rulesFile(layout, "project"), rulesFile(layout, "personal")];
  return folders
    .flatMap((folder) =>
      namesIn(folder).flatMap((name) => (NEAR_MISS.test(name) ? [join(folder, name)] : [])),
    )
    .filter((file) => !read.includes(file));
}
