/** Splits Python, JavaScript and their like into tokens, so that a mention in a string or a comment stays one. */

/** `script` is Perl, Ruby and PHP, of which only the calls that look like Python's are understood. */
export type Language = "python" | "javascript" | "script";

export interface Token {
  kind: "name" | "string" | "mark";
  text: string;
  /** In a string, finds the expressions that are filled in. */
  holes?: RegExp;
}

const QUOTED = String.raw`"[^"\\\n]*(?:\\[^][^"\\\n]*)*"?|'[^'\\\n]*(?:\\[^][^'\\\n]*)*'?`;
const TEMPLATE = String.raw`\x60[^\x60\\]*(?:\\[^][^\x60\\]*)*\x60?`;
const REST = String.raw`(?<name>[\w$]+)|(?<mark>=>|[=!<>+*/|&:-]=+|\.\.\.|\S|\n)`;

const SOURCES: Record<Language, string> = {
  python: String.raw`#.*|(?<prefix>\b[rRbBfFuU]{1,2})?(?<string>"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)|${QUOTED})|${REST}`,
  javascript: String.raw`//.*|/\*[^]*?(?:\*/|$)|(?<=[(,=:] ?)(?<pattern>/(?:\\.|[^/\\\n]){1,200}/)|(?<string>${QUOTED}|${TEMPLATE})|${REST}`,
  script: String.raw`\bs/(?:(?:\\.|[^/\\\n]){0,200}/){2}|(?<string>${QUOTED}|${TEMPLATE})|${REST}`,
};

export function tokenise(code: string, language: Language): Token[] {
  const tokens: Token[] = [];
  for (const { groups = {} } of code.matchAll(new RegExp(SOURCES[language], "g"))) {
    const { prefix = "", string, pattern, name = pattern, mark } = groups;
    if (name) tokens.push({ kind: "name", text: name });
    else if (mark) tokens.push({ kind: "mark", text: mark });
    else if (string) tokens.push(stringToken(string, prefix));
  }
  return tokens;
}

function stringToken(quoted: string, prefix: string): Token {
  const quotes = /^("""|''')/.test(quoted) ? 3 : 1;
  const body = quoted.slice(quotes, -quotes);
  const text = /r/i.test(prefix)
    ? body
    : body.replace(/\\([n\\'"`])/g, (_, char: string) => (char === "n" ? "\n" : char));
  const holes = quoted.startsWith("`") ? /\$\{([^{}]*)\}/ : /f/i.test(prefix) ? /\{([^{}]*)\}/ : undefined;
  return { kind: "string", text, holes };
}
