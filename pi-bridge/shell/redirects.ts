import type { Redirect, Redirection } from "unbash";
import { fedSince, type Context } from "./context.ts";
import { linesOf, noText, type Text } from "./effects.ts";
import { expandHereDoc, expandText, expandWord } from "./words.ts";

/** Follows a command with its redirections in place, and gives what is left of its output. */
export function redirected(
  redirects: readonly Redirection[],
  context: Context,
  follow: (inner: Context) => Text,
): Text {
  const { analysis } = context;
  let { input } = context;
  const before = analysis.effects.runs.length;
  let output = noText;
  const sinks: { path: string; append: boolean }[] = [];

  for (const redirect of redirects) {
    if (redirect.type === "HereDoc") input = expandHereDoc(redirect, context);
    else if (redirect.type === "HereString") {
      const text = redirect.target ? expandText(redirect.target, context) : "";
      input = (): string => `${text}\n`;
    } else {
      const { operator, descriptor } = redirect;
      for (const path of filesOf(redirect, context)) {
        if (operator.startsWith("<")) {
          analysis.record({ kind: "read", path });
          input = analysis.contents(path);
        }
        if (!operator.includes(">")) continue;
        const takesOutput = !descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 1);
        analysis.record({ kind: "write", path, text: takesOutput ? () => output() : noText });
        if (takesOutput) sinks.push({ path, append: operator.endsWith(">>") });
      }
    }
  }

  output = follow(input === context.input ? context : fedSince(before, context, input));
  for (const { path, append } of sinks) analysis.store(path, output, append);
  return sinks.length > 0 ? noText : output;
}

function filesOf({ operator, target }: Redirect, context: Context): string[] {
  const namesStream = (word: string): boolean =>
    operator.endsWith("&") && Number.isInteger(Number(word.replace("-", "")));
  return (target ? expandWord(target, context) : [])
    .flatMap(linesOf)
    .filter((word) => !namesStream(word))
    .map((word) => context.analysis.locate(context.scope.cwd, word));
}
