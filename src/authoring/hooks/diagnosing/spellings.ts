/** Fields and values that other agents, or older releases of Pi, spell differently. */
import type { Finding } from "../../finding.ts";
import type { Handler } from "../reading/handler.ts";
import { isCall, isMember, keyOf, propertyOf, withWrappers } from "../source/expressions.ts";
import { contains, textOf } from "../source/ranges.ts";
import { type Node, nodesIn, parentOf, sourceOf } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import { findingAt, renaming, retyping } from "./findings.ts";

const CALL_FIELDS = {
  tool: "toolName",
  tool_name: "toolName",
  name: "toolName",
  arguments: "input",
  params: "input",
  tool_input: "input",
};

/** For each event, the fields that people expect of it and those that it has. */
const FIELDS = new Map<string, Map<string, string>>(
  Object.entries({
    tool_call: { ...CALL_FIELDS, args: "input" },
    tool_result: { ...CALL_FIELDS, args: "input" },
    tool_execution_start: { tool: "toolName", input: "args" },
    tool_execution_update: { tool: "toolName", input: "args" },
    tool_execution_end: { tool: "toolName" },
  }).map(([event, fields]) => [event, new Map(Object.entries(fields))]),
);

export function fieldFindings(tracer: Tracer, { event, runs }: Handler): Finding[] {
  const sources = [...new Set(runs.map(({ fn }) => sourceOf(fn)))];
  return [...(FIELDS.get(event) ?? [])].flatMap(([wrong, right]) => {
    const readsField = (node: Node): boolean =>
      runs.some(
        (frame) =>
          contains(frame.fn, node) && tracer.apiOf({ node: valueRead(node), frame }) === `event.${wrong}`,
      );
    const message = `A ${event} event has no "${wrong}", so this is always undefined. Use "${right}".`;
    return sources
      .flatMap((source) => (new RegExp(`\\b${wrong}\\b`).test(source.text) ? source.nodes : []))
      .filter((node) => keyOf(node) === wrong && readsField(node) && !hasFallback(node, right))
      .map((node) =>
        findingAt(node, "wrong-field", message, {
          title: `Change to ${right}`,
          replacements: [renaming(node, right)],
        }),
      );
  });
}

/** The variable that a property of a pattern declares, or else the node itself. */
function valueRead(node: Node): Node {
  if (node.type !== "ObjectProperty" || parentOf(node)?.type !== "ObjectPattern") return node;
  return node.value.type === "AssignmentPattern" ? node.value.left : node.value;
}

/** `event.input ?? event.args` is written to suit several releases. */
function hasFallback(node: Node, right: string): boolean {
  const around = parentOf(withWrappers(node));
  return (
    around?.type === "LogicalExpression" &&
    around.operator !== "&&" &&
    nodesIn(around).some((other) => keyOf(other) === right)
  );
}

const FLAGS = ["abort", "cancel", "blocked", "deny"];

export function verdictFindings({ event, results }: Handler): Finding[] {
  if (event !== "tool_call") return [];
  return results.flatMap(({ node }) => {
    const flag = propertyOf(node, "block")
      ? undefined
      : FLAGS.map((name) => propertyOf(node, name)).find(Boolean);
    const text = propertyOf(node, "reason") ? undefined : propertyOf(node, "message");
    if (flag ? textOf(flag.value) === "false" : !text || !propertyOf(node, "block")) return [];
    const replacements = [
      ...(flag ? [renaming(flag, "block")] : []),
      ...(text ? [renaming(text, "reason")] : []),
    ];
    const effect = flag
      ? `Pi ignores "${keyOf(flag)}", so the call runs`
      : 'Pi ignores "message", so the model is not told why';
    return findingAt(node, "wrong-verdict", `${effect}. Return { block: true, reason }.`, {
      title: "Change to { block, reason }",
      replacements,
    });
  });
}

/** Looks at the notices of commands and tools as well as those of handlers. */
export function severityFindings(tracer: Tracer, handlers: Handler[]): Finding[] {
  const names = [...tracer.modules.read.values()].flatMap((source) => source?.names.get("notify") ?? []);
  const spelled = names
    .map(parentOf)
    .flatMap((member) => (isMember(member) && /\bui$/.test(textOf(member.object)) && parentOf(member)) || []);
  const followed = handlers
    .flatMap(({ sites }) => sites.filter(({ voice }) => voice === "notify"))
    .map(({ node }) => node);
  const message = 'Pi knows "warning" but not "warn", so this shows as a plain notice.';
  return [...spelled, ...followed]
    .flatMap((call) => (isCall(call) ? call.arguments.slice(1, 2).flatMap(nodesIn) : []))
    .filter(
      (node) =>
        node.type === "StringLiteral" && node.value === "warn" && parentOf(node)?.type !== "BinaryExpression",
    )
    .map((typo) => ({
      ...findingAt(typo, "wrong-severity", message, retyping(typo, "warning")),
      severity: "warning",
    }));
}
