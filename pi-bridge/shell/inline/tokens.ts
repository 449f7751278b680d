/**
 * Splits Python, JavaScript and their like into tokens, so that a mention in a string or a comment stays one. It is
 * written out because a regular expression for it takes longer to compile than most code takes to read.
 */

/** `script` is Perl, Ruby and PHP, of which only the calls that look like Python's are understood. */
export type Language = "python" | "javascript" | "script";

export interface Token {
  kind: "name" | "string" | "mark";
  text: string;
  /** In a string, finds the expressions that are filled in. */
  holes?: RegExp;
}

const NAME = "abcdefghijklmnopqrstuvwxyz_$0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const PATTERN = /\/(?:\\.|\[[^\]\n]{0,40}\]|[^/\\\n[]){1,200}\//y;
const SUBSTITUTION = /s\/(?:(?:\\.|[^/\\\n]){0,200}\/){2}/y;

export function tokenise(code: string, language: Language): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < code.length;) {
    const char = code.charAt(at);
    if (char === " " || char === "\t" || char === "\r") at++;
    else at = skipped(code, at, language, tokens) ?? readToken(code, at, language, tokens);
  }
  return tokens;
}

/** Where a comment or a regular expression that starts here ends. */
function skipped(code: string, at: number, language: Language, tokens: Token[]): number | undefined {
  if (language === "python") return code[at] === "#" ? endOf(code, "\n", at) : undefined;
  if (language === "script") return code.startsWith("s/", at) ? past(SUBSTITUTION, code, at) : undefined;
  if (code[at] !== "/") return undefined;
  if (code[at + 1] === "/") return endOf(code, "\n", at);
  if (code[at + 1] === "*") return endOf(code, "*/", at + 2) + 2;
  const last = tokens.at(-1);
  const isDivision = last && (last.kind === "mark" ? ")]".includes(last.text) : last.text !== "return");
  const end = isDivision ? undefined : past(PATTERN, code, at);
  if (end) tokens.push({ kind: "name", text: "RegExp" });
  return end;
}

function endOf(code: string, closer: string, from: number): number {
  const end = code.indexOf(closer, from);
  return end < 0 ? code.length : end;
}

function past(pattern: RegExp, code: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(code) ? pattern.lastIndex : undefined;
}

/** Adds the token that starts here, and gives its end. */
function readToken(code: string, at: number, language: Language, tokens: Token[]): number {
  let end = at;
  while (NAME.includes(code[end] ?? " ")) end++;
  const name = code.slice(at, end);
  const isPrefix =
    name === "" ||
    (language === "python" && name.length <= 2 && "r b f u rb br rf fr".includes(name.toLowerCase()));
  if (isPrefix && "\"'`".includes(code[end] ?? " "))
    return readString(code, end, name.toLowerCase(), language, tokens);
  if (name === "") end = endOfMark(code, at);
  tokens.push({ kind: name === "" ? "mark" : "name", text: code.slice(at, end) });
  return end;
}

function endOfMark(code: string, at: number): number {
  if (code.startsWith("...", at)) return at + 3;
  if (code.startsWith("=>", at)) return at + 2;
  let end = at + 1;
  if ("=!<>+*/|&:-".includes(code.charAt(at))) while (code[end] === "=") end++;
  return end;
}

function readString(code: string, at: number, prefix: string, language: Language, tokens: Token[]): number {
  const mark = code.charAt(at);
  const quote = language === "python" && code.startsWith(mark.repeat(3), at) ? mark.repeat(3) : mark;
  const endsWithLine = quote === mark && mark !== "`";
  let end = at + quote.length;
  for (let char = code[end]; char !== undefined; char = code[end]) {
    if ((char === mark && code.startsWith(quote, end)) || (char === "\n" && endsWithLine)) break;
    end += char === "\\" ? 2 : 1;
  }
  const body = code.slice(at + quote.length, end);
  const text = prefix.includes("r") || !body.includes("\\") ? body : unescaped(body);
  const holes = mark === "`" ? /\$\{([^{}]*)\}/ : prefix.includes("f") ? /\{([^{}]*)\}/ : undefined;
  tokens.push({ kind: "string", text, holes });
  return code[end] === mark ? end + quote.length : end;
}

function unescaped(body: string): string {
  return body.replace(/\\([n\\'"`])/g, (_, char: string) => (char === "n" ? "\n" : char));
}
