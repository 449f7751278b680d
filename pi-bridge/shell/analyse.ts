/** From a command line to the programs that it runs and the files that it reads and writes. Nothing is executed. */
import { messageOf } from "../text.ts";
import { Analysis, type Surroundings } from "./analysis.ts";
import type { Context } from "./context.ts";
import { LimitError, LIMITS, refusalFor, noText, type Effects, type Text } from "./effects.ts";
import { Interpreter } from "./interpreter.ts";
import { followPowerShell } from "./powershell.ts";
import { Scope } from "./scope.ts";

export function analyseBash(source: string, around: Surroundings): Effects {
  return analyse(source, around, (context) => context.shell.script(source, context));
}

export function analysePowerShell(source: string, around: Surroundings): Effects {
  return analyse(source, around, (context) => followPowerShell(source, context));
}

/** Something that a tool does: it runs a command line or a program's words, or does to files what a program would. */
export type Deed = { runs: string | string[] } | { like: string[]; input: Text };

export function analyseDeeds(deeds: readonly Deed[], around: Surroundings): Effects {
  return analyse("", around, (context) => {
    const { shell } = context;
    for (const deed of deeds) {
      if ("like" in deed) shell.imitate(deed.like, { ...context, input: deed.input });
      else if (typeof deed.runs === "string") shell.script(deed.runs, context);
      else shell.run(deed.runs, context);
    }
  });
}

function analyse(source: string, around: Surroundings, follow: (context: Context) => void): Effects {
  const analysis = new Analysis(around);
  try {
    if (source.length > LIMITS.size) throw new LimitError("size");
    const scope = new Scope(around);
    follow({ analysis, shell: new Interpreter(), scope, input: noText, feeders: [], by: undefined });
  } catch (error) {
    analysis.effects.refusal = refusalOf(error);
  }
  return analysis.effects;
}

/** Whatever stops the analysis becomes a refusal, so that it neither fails the call nor lets it by unchecked. */
function refusalOf(error: unknown): string {
  if (error instanceof LimitError) return error.message;
  if (error instanceof RangeError) return refusalFor("nesting");
  return `the analysis failed (${messageOf(error)}); write the command in another way`;
}
