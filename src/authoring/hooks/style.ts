/** An author's habits, so that new code looks like theirs. */
import type { Offsets } from "../finding.ts";
import { nodesIn, rangeOf, textOf, type Node, type Source } from "./syntax.ts";

export interface Style {
  quote: (text: string) => string;
  /** What ends a statement: a semicolon, or nothing. */
  end: string;
  /** One step of indentation. */
  step: string;
  eol: string;
}

/** Line ends can be mixed, so they are those at `offset`. */
export function styleOf({ program, text }: Source, offset: number): Style {
  const nodes = nodesIn(program);
  const mostly = (type: RegExp, test: (code: string) => boolean): boolean => {
    const samples = nodes.filter((node) => type.test(node.type)).map(textOf);
    return samples.filter(test).length * 2 > samples.length;
  };
  const mark = mostly(/^StringLiteral$/, (code) => code.startsWith("'")) ? "'" : '"';
  const ended = mostly(/^(ImportDeclaration|(Expression|Return)Statement)$/, (code) => code.endsWith(";"));
  return {
    quote: (value) => mark + value.replace(/['"\\]/g, "\\$&") + mark,
    end: ended ? ";" : "",
    step: /^(\t| +)[^\s*]/m.exec(text)?.[1] ?? "  ",
    eol: (/\r?\n/.exec(text.slice(offset)) ?? /\r?\n/.exec(text))?.[0] ?? "\n",
  };
}

/** The indentation of the line that holds an offset. */
export function indentAt(text: string, offset: number): string {
  const line = text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset);
  return line.slice(0, line.length - line.trimStart().length);
}

/** The extent of some statements. Without semicolons, one that opens the next line (`;[a, b].map`) is not theirs. */
export function extentOf(first: Node, last: Node): Offsets {
  const code = textOf(last);
  const before = code.slice(0, -1).trimEnd();
  const isNextLine = code.endsWith(";") && code.slice(before.length).includes("\n");
  return { start: rangeOf(first).start, end: rangeOf(last).start + (isNextLine ? before : code).length };
}
