/** Tells when two rules can never meet the same call, as one for `bash` and one for `write` cannot. */
import type * as t from "@babel/types";
import { isCall, nameOf, termsOf, unwrap } from "../source/expressions.ts";
import type { Term } from "../source/frames.ts";
import { textOf } from "../source/ranges.ts";
import { expansionOf } from "../source/scope.ts";
import { entriesOf } from "../source/statements.ts";
import { type Node, nodesIn, parentOf } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import type { Guard } from "./guards.ts";

/** An expression that is known to be one of a few strings. */
export interface Choice {
  subject: string;
  options: string[];
  /** The expression, where it is written out. */
  node?: Node;
  /** A helper picks it, from among several that may all be true of a call. */
  isPicked?: boolean;
}

export function choicesIn(tracer: Tracer, guards: Guard[]): Choice[] {
  return guards.flatMap(({ node, holds, frame }) => {
    const choice = choiceIn(node, holds);
    const values = choice?.node ? tracer.values({ node: choice.node, frame }) : [];
    const picks = values.filter((value) => value.node.type === "StringLiteral" && value.frame?.call);
    return choice ? { ...choice, isPicked: picks.length > 1 } : [];
  });
}

export function excludes(these: Choice[], those: Choice[]): boolean {
  return these.some((own) =>
    those.some(
      ({ subject, options }) =>
        own.subject === subject && !options.some((option) => own.options.includes(option)),
    ),
  );
}

/** Whether a test goes by the tool alone, and so sets apart calls that later rules are not meant for. */
export function picksTool(tracer: Tracer, { node, frame }: Term): boolean {
  return termsOf(unwrap(node), "&&").every((term) => {
    const code = term.type === "Identifier" ? expansionOf(term) : nodesIn(term);
    const helpers = code.filter(isCall).flatMap((call) => tracer.runsOf(call, frame));
    return [...code, ...helpers.flatMap(({ fn }) => nodesIn(fn))].some((inner) =>
      /^(toolName|isToolCallEventType)$/.test(nameOf(inner)),
    );
  });
}

function choiceIn(test: Node, holds: boolean): Choice | undefined {
  const node = unwrap(test);
  if (node.type === "SwitchCase") {
    const { discriminant } = parentOf(node) as t.SwitchStatement;
    const tests = entriesOf(node).map((entry) => entry.test);
    const options = tests.flatMap((option) => (option?.type === "StringLiteral" ? option.value : []));
    return options.length === tests.length
      ? { subject: textOf(discriminant), options, node: discriminant }
      : undefined;
  }
  if (node.type === "LogicalExpression" && node.operator === (holds ? "||" : "&&")) {
    const [left, right] = [choiceIn(node.left, holds), choiceIn(node.right, holds)];
    return left && left.subject === right?.subject
      ? { ...left, options: [...left.options, ...right.options] }
      : undefined;
  }
  if (
    node.type === "BinaryExpression" &&
    node.right.type === "StringLiteral" &&
    node.operator.startsWith(holds ? "==" : "!=")
  )
    return { subject: textOf(node.left), options: [node.right.value], node: node.left };
  if (!holds || !isCall(node) || textOf(node.callee) !== "isToolCallEventType") return undefined;
  const [tool, event] = node.arguments;
  return tool?.type === "StringLiteral" && event
    ? { subject: `${textOf(event)}.toolName`, options: [tool.value] }
    : undefined;
}
