/** An author's habits, so that new code looks like theirs. */
import { textOf } from "../source/ranges.ts";
import type { Source } from "../source/syntax.ts";

export interface Style {
  quote: (text: string) => string;
  /** What ends a statement: a semicolon, or nothing. */
  end: string;
  /** One step of indentation. */
  step: string;
  eol: string;
}

/** Line ends can be mixed, so they are those at `offset`. */
export function styleOf({ nodes, text }: Source, offset: number): Style {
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
