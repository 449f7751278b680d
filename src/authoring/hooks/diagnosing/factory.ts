/** A file with no default export that Pi can call. */
import { lineEndOf } from "../../files.ts";
import type { Finding } from "../../finding.ts";
import { exportsNamed } from "../source/modules.ts";
import { textOf } from "../source/ranges.ts";
import { isFunction, type Node, type Source } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import { findingAt } from "./findings.ts";

export function factoryFindings(tracer: Tracer, source: Source): Finding[] {
  const [exported] = exportsNamed(source, "default");
  const message =
    "This file has no default export that is a function. Pi will not start while it is among the extensions.";
  if (exported) {
    const isData = ({ node }: { node: Node }): boolean =>
      /Literal$|^(Object|Array)Expression$/.test(node.type);
    const values = tracer.exported(source, "default");
    return "node" in exported && values.length > 0 && values.every(isData)
      ? [findingAt(exported.node, "no-factory", message)]
      : [];
  }
  // A bundler's CommonJS output exports in ways that cannot be followed.
  if (source.names.has("exports") && /\bdefault\b|module\.exports\s*=/.test(source.text)) return [];
  const [factory, other] = source.program.body.flatMap((statement) => factoryNameIn(statement) ?? []);
  const end = source.text.trimEnd().length;
  const eol = lineEndOf(source.text);
  const text = `${eol}${eol}export default ${factory}${/;\s*$/m.test(source.text) ? ";" : ""}`;
  const fix = factory &&
    !other && { title: `Export ${factory} as the default`, replacements: [{ start: end, end, text }] };
  return [
    { file: source.file, line: 1, code: "no-factory", severity: "error", message, ...(fix && { fix }) },
  ];
}

/** The name of a top-level function that takes Pi's API. */
function factoryNameIn(statement: Node): string | undefined {
  const declared = (statement.type === "ExportNamedDeclaration" && statement.declaration) || statement;
  const [declarator] = declared.type === "VariableDeclaration" ? declared.declarations : [];
  const fn = declarator?.init ?? declared;
  const id = declarator?.id ?? (declared.type === "FunctionDeclaration" ? declared.id : undefined);
  const takesPi =
    isFunction(fn) && fn.params.length === 1 && /^pi\b|ExtensionAPI/.test(fn.params.map(textOf).join());
  return takesPi && id?.type === "Identifier" ? id.name : undefined;
}
