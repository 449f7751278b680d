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
  /** For a line break, how far the next line is indented. */
  indent?: number;
  /** For an opening bracket, the place of the one that closes it. */
  closer?: number;
}

const NAME = "abcdefghijklmnopqrstuvwxyz_$0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const PREFIXES = ["r", "b", "f", "u", "rb", "br", "rf", "fr"];
const PAIRS = ["=>", "->", "||", "&&", "??", "?."];
const PATTERN = /\/(?:\\.|\[[^\]\n]{0,40}\]|[^/\\\n[]){1,200}\//y;
const SUBSTITUTION = /s\/(?:(?:\\.|[^/\\\n]){0,200}\/){2}/y;

export function tokenise(code: string, language: Language): Token[] {
  return new Tokeniser(code, language).all();
}

class Tokeniser {
  readonly #code: string;
  readonly #language: Language;
  readonly #tokens: Token[] = [];
  /** The brackets that are not yet closed. */
  readonly #open: Token[] = [];
  #at = 0;

  constructor(code: string, language: Language) {
    this.#code = code;
    this.#language = language;
  }

  all(): Token[] {
    for (let char = this.#code[0]; char !== undefined; char = this.#code[this.#at]) {
      if (char === " " || char === "\t" || char === "\r") this.#at++;
      else if (char === "\n") this.#lineBreak();
      else if (!this.#skips(char)) this.#token(char);
    }
    for (const bracket of this.#open) bracket.closer = this.#tokens.length;
    return this.#tokens;
  }

  #add(kind: Token["kind"], text: string): Token {
    const token: Token = { kind, text, holes: undefined, indent: undefined, closer: undefined };
    this.#tokens.push(token);
    return token;
  }

  /** Blank lines and lines of comment are part of one break. In Python's brackets there is none. */
  #lineBreak(): void {
    const start = ++this.#at;
    while (this.#code[this.#at] === " " || this.#code[this.#at] === "\t") this.#at++;
    if (this.#language === "python" && this.#open.length > 0) return;
    const last = this.#tokens.at(-1);
    (last?.indent === undefined ? this.#add("mark", "\n") : last).indent = this.#at - start;
  }

  /** Passes a comment, a regular expression or the mark that joins two lines. */
  #skips(char: string): boolean {
    const next = this.#code[this.#at + 1];
    if (char === "\\" && next === "\n") return this.#skipTo("\n", 1);
    if (this.#language === "python") return char === "#" && this.#skipTo("\n", 0);
    if (this.#language === "script") return char === "s" && next === "/" && this.#skipMatch(SUBSTITUTION);
    if (char !== "/") return false;
    if (next === "/") return this.#skipTo("\n", 0);
    if (next === "*") return this.#skipTo("*/", 2);
    const last = this.#tokens.at(-1);
    const divides = last && (last.kind === "mark" ? ")]".includes(last.text) : last.text !== "return");
    return !divides && this.#skipMatch(PATTERN);
  }

  #skipTo(text: string, beyond: number): true {
    const end = this.#code.indexOf(text, this.#at + 1);
    this.#at = end < 0 ? this.#code.length : end + beyond;
    return true;
  }

  #skipMatch(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    if (!pattern.test(this.#code)) return false;
    this.#at = pattern.lastIndex;
    this.#add("name", "RegExp");
    return true;
  }

  #token(char: string): void {
    const code = this.#code;
    const start = this.#at;
    while (NAME.includes(code[this.#at] ?? " ")) this.#at++;
    const name = code.slice(start, this.#at);
    const isQuote = "\"'`".includes(code[this.#at] ?? " ");
    if (isQuote && (name === "" || (this.#language === "python" && PREFIXES.includes(name.toLowerCase()))))
      this.#string(name.toLowerCase());
    else if (name === "") this.#mark(char);
    else this.#add("name", name);
  }

  #mark(char: string): void {
    const start = this.#at++;
    if (this.#code.startsWith("...", start)) this.#at += 2;
    else if (PAIRS.includes(this.#code.slice(start, start + 2))) this.#at++;
    else if ("=!<>+*/|&:-".includes(char)) while (this.#code[this.#at] === "=") this.#at++;
    const closed = ")]}".includes(char) && this.#open.pop();
    if (closed) closed.closer = this.#tokens.length;
    const token = this.#add("mark", this.#code.slice(start, this.#at));
    if ("([{".includes(char)) this.#open.push(token);
  }

  #string(prefix: string): void {
    const code = this.#code;
    const mark = code.charAt(this.#at);
    const quote =
      this.#language === "python" && code.startsWith(mark.repeat(3), this.#at) ? mark.repeat(3) : mark;
    const endsWithLine = quote === mark && mark !== "`";
    const start = this.#at + quote.length;
    let end = start;
    for (let char = code[end]; char !== undefined; char = code[end]) {
      if ((char === mark && code.startsWith(quote, end)) || (char === "\n" && endsWithLine)) break;
      end += char === "\\" ? 2 : 1;
    }
    this.#at = code[end] === mark ? end + quote.length : end;
    const body = code.slice(start, end);
    const token = this.#add("string", prefix.includes("r") || !body.includes("\\") ? body : unescaped(body));
    token.holes = mark === "`" ? /\$\{([^{}]*)\}/ : prefix.includes("f") ? /\{([^{}]*)\}/ : undefined;
  }
}

function unescaped(body: string): string {
  return body.replace(/\\([n\\'"`])/g, (_, char: string) => (char === "n" ? "\n" : char));
}
