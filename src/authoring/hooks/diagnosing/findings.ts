/** Makes findings, and their fixes, for places in a source. */
import { messageOf } from "../../../../pi-bridge/text.ts";
import type { Finding } from "../../finding.ts";
import { isMember } from "../source/expressions.ts";
import { lineFinder, rangeOf, type Replacement, textOf } from "../source/ranges.ts";
import { type Node, sourceOf } from "../source/syntax.ts";

/** The finding for a file that could not be read or parsed. */
export function failureFinding(file: string, text: string, error: unknown): Finding {
  if (!(error instanceof SyntaxError && "pos" in error)) {
    const message = `The rules of this hook cannot be listed: ${messageOf(error)}.`;
    return { file, line: 1, code: "unreadable", severity: "warning", message };
  }
  const start = Math.min(Number(error.pos), text.trimEnd().length);
  const problem = messageOf(error).replace(/\.? \(\d+:\d+\)$/, "");
  const message = `Syntax error: ${problem}. Pi will not start until it is fixed.`;
  return {
    file,
    line: lineFinder(text)(start),
    code: "syntax-error",
    severity: "error",
    message,
    range: { start, end: Math.min(start + 1, text.length) },
  };
}

export function findingAt(node: Node, code: string, message: string, fix?: Finding["fix"]): Finding {
  const { file, text } = sourceOf(node);
  const range = rangeOf(node);
  return {
    file,
    line: lineFinder(text)(range.start),
    code,
    severity: "error",
    message,
    range,
    ...(fix && { fix }),
  };
}

/** A fix that changes a string's content and keeps its quotes. */
export function retyping(literal: Node, content: string): Finding["fix"] {
  const { start, end } = rangeOf(literal);
  return {
    title: `Change to "${content}"`,
    replacements: [{ start: start + 1, end: end - 1, text: content }],
  };
}

/** The edit that gives a member or a property another name, and keeps any variable that it stands for. */
export function renaming(node: Node, name: string): Replacement {
  const key = isMember(node) ? node.property : "key" in node ? node.key : node;
  const { start, end } = rangeOf(key);
  if (key.type === "StringLiteral") return { start: start + 1, end: end - 1, text: name };
  return {
    start,
    end,
    text: node.type === "ObjectProperty" && node.shorthand ? `${name}: ${textOf(key)}` : name,
  };
}
