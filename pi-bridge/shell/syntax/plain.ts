/**
 * Most command lines are only plain words and redirections, joined by `|`, `&&`, `||` and `;`. These are read here,
 * since loading the full parser and running it cold takes longer than all the rest of the analysis.
 */
import type {
  AndOr,
  Command,
  LogicalOperator,
  ParsedScript,
  PipelineNode,
  Redirect,
  Statement,
  Word,
} from "unbash";
import { isListed } from "../names.ts";

/** An operator or a word, with the spaces after it. A word is bare or in one pair of quotes, and expands only by `*`. */
const TOKENS =
  /(?:&&|\|\|?|[;\n]|2>&1(?![^ |;\n])|2?>>?|(?:[\w./:,=@%+^*-][\w./:,=@%+^*~-]*|'[^'\r]*'|"[^\\"$`\r]*")(?![^ |;&\n])) */gy;
/** The words that start some other syntax, or take assignments. */
const KEYWORDS =
  "if then elif else fi for while until do done case esac select in function time coproc export declare typeset local readonly alias";

/** The script as the full parser would give it, less what the analysis never reads, or undefined if it is not plain. */
export function parsePlain(source: string): ParsedScript | undefined {
  const tokens = source.match(TOKENS);
  if (tokens?.join("").length !== source.length) return undefined;
  const rest = tokens.map((token) => token.trimEnd() || "\n").reverse();
  const commands: Statement[] = [];
  while (rest.length > 0) {
    const command = chain(rest);
    if (!command) return undefined;
    commands.push({ type: "Statement", pos: 0, end: 0, command, background: undefined });
    while (rest.at(-1) === "\n") rest.pop();
  }
  return { type: "Script", pos: 0, end: 0, shebang: undefined, commands };
}

/** Here and below, `rest` holds the tokens still to be read, last first. */
function chain(rest: string[]): AndOr | PipelineNode | undefined {
  const commands: PipelineNode[] = [];
  const operators: LogicalOperator[] = [];
  for (let next = pipeline(rest); next; next = pipeline(rest)) {
    commands.push(next);
    const operator = rest.pop();
    if (operator === "&&" || operator === "||") operators.push(operator);
    else return commands.length === 1 ? next : { type: "AndOr", pos: 0, end: 0, commands, operators };
  }
  return undefined;
}

function pipeline(rest: string[]): PipelineNode | undefined {
  const commands: Command[] = [];
  for (let next = command(rest); next; next = command(rest)) {
    commands.push(next);
    if (rest.at(-1) === "|") rest.pop();
    else
      return commands.length === 1
        ? next
        : { type: "Pipeline", pos: 0, end: 0, prefixes: [], commands, operators: [] };
  }
  return undefined;
}

function command(rest: string[]): Command | undefined {
  const name = word(rest);
  if (!name || name.text.includes("=") || isListed(KEYWORDS, name.text)) return undefined;
  const args: Word[] = [];
  const redirects: Redirect[] = [];
  for (;;) {
    const next = word(rest);
    if (next) args.push(next);
    else if (!rest.at(-1)?.includes(">")) break;
    else if (!redirect(rest, redirects)) return undefined;
  }
  return { type: "Command", pos: 0, end: 0, name, prefix: [], suffix: args, args, redirects };
}

/** Adds the next redirection, and tells whether it was whole. Joining errors to the output touches no file. */
function redirect(rest: string[], redirects: Redirect[]): boolean {
  const token = rest.pop() ?? "";
  if (token === "2>&1") return true;
  const descriptor = token.startsWith("2")
    ? { type: "FileDescriptor" as const, pos: 0, end: 0, value: 2 }
    : undefined;
  const target = word(rest);
  redirects.push({
    type: "Redirect",
    pos: 0,
    end: 0,
    operator: token.endsWith(">>") ? ">>" : ">",
    descriptor,
    target,
  });
  return target !== undefined;
}

function word(rest: string[]): Word | undefined {
  const text = rest.at(-1) ?? ";";
  const isQuoted = text.startsWith("'") || text.startsWith('"');
  if (!isQuoted && ("&|;\n".includes(text.charAt(0)) || text.includes(">"))) return undefined;
  rest.pop();
  const value = isQuoted ? text.slice(1, -1) : text;
  const parts: Word["parts"] =
    isQuoted || !text.includes("*")
      ? undefined
      : [{ type: "Glob", kind: "star", pos: 0, end: 0, text, value }];
  return { type: "Word", pos: 0, end: 0, text, value, parts };
}
