/** A best effort at PowerShell: plain commands and redirections, told as the POSIX commands that do the same. */
import { addRun, type Context } from "./context.ts";
import { UNKNOWN } from "./effects.ts";
import { expandGlob } from "./files/glob.ts";
import { expandHome } from "./files/paths.ts";
import { lookUp } from "./names.ts";
import { parseInvocation } from "./programs/invocation.ts";

/** Each cmdlet, with its aliases, and the command that it is like. `%` takes one operand, and `*` the rest. */
const CMDLETS: Record<string, string> = {
  "remove-item ri rm del erase rd rmdir": "rm *",
  "get-content gc cat type import-csv get-filehash": "cat *",
  "set-content add-content ac out-file clear-content clc tee-object export-csv new-item ni": "touch %",
  "copy-item cpi cp copy": "cp *",
  "move-item mi mv move": "mv *",
  "rename-item rni ren": "rm -r %",
  "select-string sls": "grep *",
  "set-location sl cd chdir push-location": "cd %",
  "write-output write-host echo get-childitem gci dir ls test-path get-item": "true",
};

const TOKEN =
  /#.*|@(["'])\r?\n[^]*?(?:\n\1@|$)|[\d*]?>>?(?:&\d)?|[;|&\n(){}]|(?:"[^"]*"?|'[^']*'?|[^\s;|&(){}>"',])+/g;
const SWITCHES =
  /^-(r|fo|whatif|append|raw|nonewline|passthru|confirm|verbose|simplematch|casesensitive|wait)/;

export function followPowerShell(source: string, context: Context): void {
  const { analysis, scope } = context;
  analysis.unsure("PowerShell is only partly understood");
  let words: string[] = [];
  let isRedirected = false;
  for (const [token] of `${source.replace(/`\r?\n/g, " ")}\n`.matchAll(TOKEN)) {
    analysis.spend("steps", 1);
    if (/^[;|&\n(){}]$/.test(token)) {
      followCommand(words, context);
      words = [];
    } else if (/^[\d*]?>/.test(token)) isRedirected = !token.includes("&");
    else if (isRedirected) {
      if (token !== "$null")
        analysis.record({ kind: "write", path: analysis.locate(scope.cwd, asPath(expand(token, context))) });
      isRedirected = false;
    } else if (!token.startsWith("#"))
      words.push(words.length === 0 && token.startsWith("$") ? token : expand(token, context));
  }
}

function expand(token: string, { scope, analysis }: Context): string {
  const valueOf = (_: string, name: string): string => scope.get(name.toUpperCase())?.[0] ?? UNKNOWN;
  const text = token.startsWith("'") ? token : token.replace(/\$(?:env:)?(\w+)/gi, valueOf);
  analysis.spend("text", text.length);
  return expandHome(analysis.host, text.replace(/["']/g, ""));
}

function asPath(word: string): string {
  return word.replaceAll("\\", "/");
}

function followCommand([name, ...args]: readonly string[], context: Context): void {
  const { shell, scope, analysis } = context;
  if (name === undefined) return;
  if (name.startsWith("$")) {
    if (args[0] !== "=") return;
    scope.set(name.slice(1).toUpperCase(), [args.length === 2 ? (args[1] ?? "") : UNKNOWN]);
    if (args.length > 2) analysis.nested(() => followCommand(args.slice(1), context));
    return;
  }
  const [program, ...template] = lookUp(CMDLETS, name.toLowerCase())?.split(" ") ?? [];
  if (program === undefined) shell.run([name, ...args.map(asPath)], context);
  else if (program !== name.toLowerCase())
    addRun(name.toLowerCase(), parseInvocation({ oneDash: true }, args), context);
  if (program === undefined || args.some((word) => /^-whatif$/i.test(word))) return;

  const paths = operandsOf(args).flatMap((word) => {
    const found = word.includes("*") ? expandGlob(word, scope.cwd, analysis) : [];
    return found.length > 0 ? found : word;
  });
  const flags = [
    ...(args.some((word) => /^(-r(?!aw)|\/s$)/i.test(word)) ? ["-r"] : []),
    ...(args.some((word) => /^-(fo|r?f$)/i.test(word)) ? ["-f"] : []),
  ];
  const words = template.flatMap((word) => (word === "*" ? paths : word === "%" ? paths.slice(0, 1) : word));
  shell.run([program, ...(program === "rm" || program === "cp" ? flags : []), ...words], context);
}

/** The operands in the order of the POSIX command: a pattern, the paths, a destination. */
function operandsOf(args: readonly string[]): string[] {
  const places: [string[], string[], string[], string[]] = [[], [], [], []];
  for (let index = 0; index < args.length; index++) {
    const word = args[index]?.toLowerCase() ?? "";
    if (SWITCHES.test(word) || /^(-f|\/[a-z])$/.test(word)) continue;
    const place = !word.startsWith("-")
      ? 2
      : ["-pattern", "path", "", "-dest"].findIndex((part) => part && word.includes(part));
    places[place]?.push(asPath(args[word.startsWith("-") ? index + 1 : index] ?? ""));
    if (word.startsWith("-")) index++;
  }
  return places.flat();
}
