import type { AndOr, CompoundList, ParsedScript, PipelineNode } from "unbash";
import type { Analysis } from "./analysis.ts";
import type { Run, Text } from "./effects.ts";
import type { Invocation } from "./programs/invocation.ts";
import { Scope } from "./scope.ts";

const MAX_FEEDERS = 16;

export type Node = PipelineNode | AndOr | CompoundList;

/** The ways to follow a command. Each gives what it prints. */
export interface Shell {
  script(source: string | ParsedScript, context: Context): Text;
  follow(node: Node, context: Context): Text;
  run(words: readonly string[], context: Context): Text;
  /** Does to files what this command would, without counting as a run of its program. */
  imitate(words: readonly string[], context: Context): Text;
}

/** Where in a command line the analysis stands. */
export interface Context {
  analysis: Analysis;
  shell: Shell;
  scope: Scope;
  input: Text;
  /** The runs whose output comes here. */
  feeders: readonly Run[];
  /** The run that is answerable for what happens here. */
  by: Run | undefined;
}

/** A subshell has a scope of its own. */
export function inSubshell({ analysis, shell, scope, input, feeders, by }: Context): Context {
  return { analysis, shell, scope: new Scope(scope), input, feeders, by };
}

export function withInput(context: Context, input: Text, feeders = context.feeders): Context {
  const { analysis, shell, scope, by } = context;
  return { analysis, shell, scope, input, feeders, by };
}

/** The context of what takes the output of the runs from `start` on. */
export function fedSince(start: number, context: Context, input: Text): Context {
  const { runs } = context.analysis.effects;
  const feeders = runs.slice(Math.max(start, runs.length - MAX_FEEDERS));
  return withInput(context, input, feeders.length > 0 ? feeders : context.feeders);
}

/** Notes that a program runs here. */
export function addRun(program: string, invocation: Invocation, context: Context): Run {
  const { analysis, scope, input, feeders } = context;
  const run = { program, invocation, cwd: scope.cwd, input, feeders };
  analysis.effects.runs.push(run);
  return run;
}
