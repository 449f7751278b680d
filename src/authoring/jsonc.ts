/**
 * Edits to JSON with comments that leave every other byte alone. The `modify` of jsonc-parser would reformat the
 * neighbouring lines, and drop or displace their comments.
 */
import { createScanner, type Node, parseTree } from "jsonc-parser";
import { lineEndOf } from "./files.ts";

/** The keys that lead to a member, the member's own last. */
export type Path = readonly [...string[], string];

/** Sets a member, creating the objects that lead to it. */
export function setMember(text: string, path: Path, value: unknown): string {
  const node = nodeAt(text, path);
  const rendered = render(value, indentUnit(text));
  if (!node) return pasteMember(text, path.slice(0, -1), `${JSON.stringify(path.at(-1))}: ${rendered}`);
  return splice(text, node.offset, endOf(node), indent(text, rendered, indentAt(text, node.offset)));
}

/** Removes a member and leaves the comments around it. */
export function removeMember(text: string, path: Path): string {
  const property = nodeAt(text, path)?.parent;
  return property ? excise(text, property, property.offset) : text;
}

/** Removes an object member that holds nothing, not even a comment. */
export function removeIfEmpty(text: string, path: Path): string {
  const node = nodeAt(text, path);
  return node && /^\{\s*\}$/.test(text.slice(node.offset, endOf(node))) ? removeMember(text, path) : text;
}

/** Takes a member out as it is written, with the comments directly above it, in the form that `pasteMember` takes. */
export function cutMember(text: string, path: Path): { rest: string; member: string } | undefined {
  const property = nodeAt(text, path)?.parent;
  if (!property) return undefined;
  const start = startOfComments(text, property);
  const margin = indentAt(text, property.offset);
  const lines = text.slice(start, endOf(property)).split(/\r\n?|\n/);
  const member = lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line)).join("\n");
  return { rest: excise(text, property, start), member };
}

/** Adds a member, given as unindented text, at the end of the object at `path`, in that object's layout. */
export function pasteMember(text: string, path: readonly string[], member: string): string {
  const parent = nodeAt(text, path);
  if (!parent) {
    const unit = indentUnit(text);
    const nested = `${JSON.stringify(path.at(-1))}: {\n${unit}${member.replaceAll("\n", `\n${unit}`)}\n}`;
    return pasteMember(text, path.slice(0, -1), nested);
  }
  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const tail = text.slice(0, close).trimEnd().length;
  if (!last) {
    const outer = indentAt(text, parent.offset);
    const inner = indent(text, `\n${member}`, outer + indentUnit(text));
    return splice(text, tail, close, inner + lineEndOf(text) + outer);
  }
  const margin = indentAt(text, last.offset);
  if (!startsLine(text, last.offset))
    return splice(text, endOf(last), endOf(last), `, ${indent(text, member, margin)}`);
  const line = indent(text, `\n${member}`, margin);
  if (commaAfter(text, last) !== undefined) return splice(text, tail, tail, `${line},`);
  return splice(splice(text, tail, tail, line), endOf(last), endOf(last), ",");
}

/** As in the rules file's reader, keys match in any letter case, except an entry's name: the second of a path. */
function nodeAt(text: string, path: readonly string[]): Node | undefined {
  let node = parseTree(text.replace(/^\uFEFF/, " "), [], { allowTrailingComma: true });
  for (const [depth, key] of path.entries()) {
    const fold = (name: unknown): string => (depth === 1 ? String(name) : String(name).toLowerCase());
    node = node?.children?.find(({ children }) => fold(children?.[0]?.value) === fold(key))?.children?.[1];
  }
  return node;
}

/** Removes the text from `start` to the property's end, with one comma and any line that this leaves blank. */
function excise(text: string, property: Node, start: number): string {
  const comma = commaAfter(text, property);
  if (comma !== undefined) return removeSpan(splice(text, comma, comma + 1, ""), start, endOf(property));
  const rest = removeSpan(text, start, endOf(property));
  const previous = previousOf(property);
  const before = previous && commaAfter(text, previous);
  return before === undefined ? rest : splice(rest, before, before + 1, "");
}

function removeSpan(text: string, start: number, end: number): string {
  const [gap = "", lineEnd] = /^[ \t]*(\r\n?|\n)?/.exec(text.slice(end)) ?? [];
  if (startsLine(text, start))
    return splice(text, lineEnd ? lineStart(text, start) : start, end + gap.length, "");
  return splice(text, text.slice(0, start).trimEnd().length, end, "");
}

/** Where the comments begin that stand on their own lines above a property, with no blank line between. */
function startOfComments(text: string, property: Node): number {
  const previous = previousOf(property);
  const from = previous ? (commaAfter(text, previous) ?? endOf(previous)) : (property.parent?.offset ?? 0);
  const between = text.slice(from + 1, property.offset);
  let start = property.offset;
  for (const { 0: comment, index } of [...between.matchAll(/\/\/.*|\/\*[^]*?\*\//g)].reverse()) {
    const offset = from + 1 + index;
    if (!startsLine(text, offset) || /\n\s*\n/.test(text.slice(offset + comment.length, start))) break;
    start = offset;
  }
  return start;
}

function previousOf(property: Node): Node | undefined {
  const siblings = property.parent?.children ?? [];
  return siblings[siblings.indexOf(property) - 1];
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** An object gets a line for each key; whatever is nested deeper stays on that line. */
function render(value: unknown, unit: string): string {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return inline(value);
  return `{\n${unit}${members(value).join(`,\n${unit}`)}\n}`;
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  return typeof value === "object" && value ? `{ ${members(value).join(", ")} }` : JSON.stringify(value);
}

function members(object: object): string[] {
  return Object.entries(object)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${JSON.stringify(key)}: ${inline(value)}`);
}

/** Indents all lines of `piece` but the first, and gives it the line ends of `text`. */
function indent(text: string, piece: string, margin: string): string {
  return piece.replace(/\n(?!\n)/g, `\n${margin}`).replaceAll("\n", lineEndOf(text));
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? "";
}

function startsLine(text: string, offset: number): boolean {
  return text.slice(lineStart(text, offset), offset).trim() === "";
}

function lineStart(text: string, offset: number): number {
  return Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, start: number, end: number, insert: string): string {
  return text.slice(0, start) + insert + text.slice(end);
}
