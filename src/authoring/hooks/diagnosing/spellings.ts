/** Fields and values that other agents, or older releases of Pi, spell differently. */
import type { Finding } from "../../finding.ts";
import type { Handler } from "../reading/handler.ts";
import { isCall, isMember, keyOf, propertyOf, withWrappers } from "../source/expressions.ts";
import type { Frame } from "../source/frames.ts";
import { textOf } from "../source/ranges.ts";
import { nodesIn, parentOf } from "../source/syntax.ts";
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
  const fields = FIELDS.get(event);
  if (!fields) return [];
  const inRun = (frame: Frame): Finding[] =>
    nodesIn(frame.fn).flatMap((node) => {
      const wrong = keyOf(node) ?? "";
      const right = fields.get(wrong);
      if (!right) return [];
      const isPattern = node.type === "ObjectProperty" && parentOf(node)?.type === "ObjectPattern";
      const read = isMember(node) ? node : isPattern ? node.value : undefined;
      if (
        !read ||
        tracer.apiOf({ node: read.type === "AssignmentPattern" ? read.left : read, frame }) !==
          `event.${wrong}`
      )
        return [];
      // `event.input ?? event.args` is written to suit several releases.
      const around = parentOf(withWrappers(node));
      if (
        around?.type === "LogicalExpression" &&
        around.operator !== "&&" &&
        nodesIn(around).some((other) => keyOf(other) === right)
      )
        return [];
      const fix = { title: `Change to ${right}`, replacements: [renaming(node, right)] };
      return findingAt(
        node,
        "wrong-field",
        `A ${event} event has no "${wrong}", so this is always undefined. Use "${right}".`,
        fix,
      );
    });
  return runs.flatMap(inRun);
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
