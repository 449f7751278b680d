/** Whether a hook would still load from another place. */
import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { foldersUpFrom } from "../../pi-bridge/layout.ts";
import { liesIn } from "../sessions/workspace.ts";
import type { Move } from "./change.ts";
import { readText, withoutBom } from "./files.ts";
import { nameOf } from "./hooks/source/expressions.ts";
import { Modules } from "./hooks/source/modules.ts";
import { type Node, tryParse } from "./hooks/source/syntax.ts";

/** The packages that Pi itself gives to every extension. */
const FROM_PI =
  /^((@sinclair\/)?typebox|@(earendil-works|mariozechner)\/pi-(agent-core|ai|coding-agent|tui))(\/|$)/;

/** The first import, of the entry file or of what it imports in turn, that the move would leave behind. */
export function strandedImport(entry: string, move: Move): { file: string; specifier: string } | undefined {
  const first = tryParse(entry, withoutBom(readText(entry) ?? ""));
  if (!first) return undefined;
  const modules = new Modules(first);
  // The map grows as imports are followed, and the loop sees each addition.
  for (const [file, source] of modules.read) {
    if (!source) continue;
    for (const specifier of source.nodes.map(specifierOf).filter(Boolean)) {
      if (!comesAlong(file, specifier, move)) return { file, specifier };
      modules.imported(source, specifier);
    }
  }
  return undefined;
}

/** What a node loads at run time, or else "". */
function specifierOf(node: Node): string {
  if (node.type === "CallExpression") {
    const [argument] = node.arguments;
    return nameOf(node.callee) === "require" && argument?.type === "StringLiteral" ? argument.value : "";
  }
  if (node.type === "ImportExpression") return node.source.type === "StringLiteral" ? node.source.value : "";
  if (node.type === "ImportDeclaration") return node.importKind === "type" ? "" : node.source.value;
  const exported = node.type === "ExportNamedDeclaration" || node.type === "ExportAllDeclaration";
  return (exported && node.exportKind !== "type" && node.source?.value) || "";
}

function comesAlong(file: string, specifier: string, { from, to }: Move): boolean {
  if (specifier.startsWith(".")) return liesIn(from, resolve(dirname(file), specifier));
  if (isBuiltin(specifier) || isAbsolute(specifier) || FROM_PI.test(specifier)) return true;
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  const folders = [
    ...foldersUpFrom(dirname(file)).filter((folder) => liesIn(from, folder)),
    ...foldersUpFrom(dirname(to)),
  ];
  return folders.some((folder) => existsSync(join(folder, "node_modules", name)));
}
