/** A hook's entry file and the files of its own that it imports. */
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { statOf, withoutBom } from "../../files.ts";
import { keyOf, nameOf } from "./expressions.ts";
import { textOf } from "./ranges.ts";
import { type Node, parseSource, type Source } from "./syntax.ts";

/** An import above this is a bundle. Parsing it would hold up every listing, and its rules could not be told apart. */
const MAX_IMPORT_LENGTH = 200_000;

export class Modules {
  /** Each file that was looked at. One that cannot be read or parsed has no source. */
  readonly read = new Map<string, Source | undefined>();
  readonly failures: { file: string; text: string; error: unknown }[] = [];
  /** A bundle that was passed over registers a `tool_call` handler. */
  mayHideHandler = false;
  /** An import names a file that is not there. */
  lacksImport = false;

  constructor(entry: Source) {
    this.read.set(entry.file, entry);
  }

  /** The source that a relative import names. Packages are not followed. */
  imported(from: Source, specifier: string): Source | undefined {
    if (!specifier.startsWith(".")) return undefined;
    const path = resolve(dirname(from.file), specifier);
    const spellings = ["", ".ts", ".js", ".mjs", ".cjs", "/index.ts", "/index.js"].map((end) =>
      resolve(path + end),
    );
    const file = [...spellings, path.replace(/js$/, "ts")].find(
      (candidate) =>
        /\.[cm]?[jt]s$/.test(candidate) && (this.read.has(candidate) || statOf(candidate)?.isFile()),
    );
    if (file && !this.read.has(file)) this.read.set(file, this.#load(file));
    this.lacksImport ||= !file;
    return file === undefined ? undefined : this.read.get(file);
  }

  #load(file: string): Source | undefined {
    let text = "";
    try {
      text = withoutBom(readFileSync(file, "utf8"));
      if (text.length <= MAX_IMPORT_LENGTH) return parseSource(file, text);
      this.mayHideHandler ||= /\.on\(\s*["'`]tool_call["'`]/.test(text);
    } catch (error) {
      this.failures.push({ file, text, error });
    }
    return undefined;
  }
}

/** Where an export comes from: a node of the module itself, or an export of another. */
export type Export = { node: Node } | { from: string; name: string };

/** The candidates for one export, in ES or CommonJS form. `module.exports` itself counts as the default. */
export function exportsNamed({ program }: Source, name: string): Export[] {
  return program.body.flatMap((statement): Export | Export[] => {
    switch (statement.type) {
      case "ExportDefaultDeclaration":
        return name === "default" ? { node: statement.declaration } : [];
      case "TSExportAssignment":
        return name === "default" ? { node: statement.expression } : [];
      case "ExportAllDeclaration":
        return name === "default" ? [] : { from: statement.source.value, name };
      case "ExportNamedDeclaration": {
        const { declaration, specifiers, source } = statement;
        const declared =
          declaration?.type === "VariableDeclaration" ? declaration.declarations : [declaration];
        const ids = declared.flatMap((node) => (node && "id" in node && node.id) || []);
        const listed = specifiers.flatMap((item) =>
          item.type === "ExportSpecifier" && nameOf(item.exported) === name ? item.local : [],
        );
        if (source) return listed.map((local) => ({ from: source.value, name: nameOf(local) }));
        return [...ids.filter((id) => nameOf(id) === name), ...listed].map((node) => ({ node }));
      }
      case "ExpressionStatement":
        return commonJsExport(statement.expression, name).map((node) => ({ node }));
      default:
        return [];
    }
  });
}

function commonJsExport(node: Node, name: string): Node[] {
  if (node.type !== "AssignmentExpression") return [];
  const target = textOf(node.left);
  if (target === `exports.${name}` || target === `module.exports.${name}`) return [node.right];
  if (target !== "module.exports") return [];
  const properties = node.right.type === "ObjectExpression" ? node.right.properties : [];
  const property = properties.find((item) => keyOf(item) === name);
  if (property) return [property.type === "ObjectProperty" ? property.value : property];
  return name === "default" ? [node.right] : [];
}
