/** A loop goes round once for each value that is known. */
import type { CompoundList, For, Select, While } from "unbash";
import { inSubshell, withInput, type Context } from "./context.ts";
import { linesOf, noText, UNKNOWN, type Text } from "./effects.ts";
import { endsRound } from "./filters.ts";
import { expandWord } from "./words.ts";

/** A loop over a long file is working through data and not through paths, so its start is enough to go by. */
const MAX_LINES = 4500;

export function followFor({ name, wordlist, body }: For | Select, context: Context): Text {
  const values = wordlist?.flatMap((word) => expandWord(word, context)) ?? context.scope.args.slice(1);
  return rounds(values, context, (value) => round(name.value, value, body, context));
}

export function followWhile({ clause, body }: While, context: Context): Text {
  const { analysis, scope, shell } = context;
  const first = clause.commands[0]?.command;
  const test = first?.type === "AndOr" ? first.commands[0] : first;
  if (test?.type !== "Command" || test.name?.value !== "read")
    return analysis.joined([shell.follow(clause, context), shell.follow(body, context)]);
  const name = test.args.at(-1)?.text ?? "REPLY";
  const lines = linesOf(context.input());
  if (lines.length > MAX_LINES) lines.splice(MAX_LINES, Infinity, UNKNOWN);
  return rounds(lines, context, (line) => {
    const fed = withInput(context, () => line);
    shell.follow(clause, fed);
    return round(name, scope.get(name)?.[0] ?? UNKNOWN, body, withInput(context, noText));
  });
}

/** A loop with nothing to go over here and now still shows what its body would do. */
function rounds(values: readonly string[], { analysis }: Context, follow: (value: string) => Text): Text {
  analysis.spend("steps", values.length);
  return analysis.joined((values.length > 0 ? values : [UNKNOWN]).map(follow));
}

function round(name: string, value: string, { commands }: CompoundList, context: Context): Text {
  const { analysis, scope, shell } = context;
  scope.setForRound(name, value);
  const outputs: Text[] = [];
  analysis.nested(() =>
    commands.some(({ command, background }) => {
      const isLast = !background && endsRound(command, context);
      outputs.push(shell.follow(command, background ? inSubshell(context) : context));
      return isLast;
    }),
  );
  // After the loop, which round was the last is not certain.
  if (scope.roundValue(name) !== undefined) scope.set(name, [value]);
  return analysis.joined(outputs);
}
