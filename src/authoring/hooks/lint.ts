/** The mistakes that make a hook do nothing, or stop Pi from starting. */

import { EVENTS, isEventName } from "../../../pi-bridge/events.ts";
import { messageOf } from "../../../pi-bridge/text.ts";
import type { Finding } from "../finding.ts";
import type { Frame } from "./frames.ts";
import type { Handler } from "./handler.ts";
import { exportsNamed } from "./modules.ts";
import { plainOutline, type Outline } from "./outline.ts";
import {
  isCall,
  isFunction,
  isMember,
  keyOf,
  lineFinder,
  nodesIn,
  parentOf,
  propertyOf,
  rangeOf,
  sourceOf,
  textOf,
  withWrappers,
  type Node,
  type Replacement,
  type Source,
} from "./syntax.ts";
import type { Tracer } from "./tracer.ts";

export function lint(outline: Outline): Finding[] {
  // Positions must be those of the file as it stands.
  const { current, tracer, handlers } = outline.marks.length > 0 ? plainOutline(outline.current) : outline;
  const findings = [
    ...factoryFindings(tracer, current),
    ...handlers.flatMap((handler) => [
      ...eventFindings(tracer, handler),
      ...fieldFindings(tracer, handler),
      ...verdictFindings(handler),
    ]),
    ...severityFindings(tracer, handlers),
    ...tracer.modules.failures.map(({ file, text, error }) => failureFinding(file, text, error)),
  ];
  return [
    ...new Map(
      findings.map((finding) => [`${finding.file} ${finding.range?.start} ${finding.code}`, finding]),
    ).values(),
  ];
}

/** The finding for a file that could not be read or parsed. */
export function failureFinding(file: string, text: string, error: unknown): Finding {
  if (!(error instanceof SyntaxError && "pos" in error)) {
    const message = `The rules of this hook cannot be listed: ${messageOf(error)}.`;
    return { file, line: 1, code: "unreadable", severity: "warning", message };
  }
  const start = Math.min(Number(error.pos), text.trimEnd().length);
  const problem = messageOf(error).replace(/\.? \(\d+:\d+\)$/, "");
  const message = `Syntax error: ${problem}. Pi will not start until it is fixed.`;
  return {
    file,
    line: lineFinder(text)(start),
    code: "syntax-error",
    severity: "error",
    message,
    range: { start, end: Math.min(start + 1, text.length) },
  };
}

function findingAt(node: Node, code: string, message: string, fix?: Finding["fix"]): Finding {
  const { file, text } = sourceOf(node);
  const range = rangeOf(node);
  return {
    file,
    line: lineFinder(text)(range.start),
    code,
    severity: "error",
    message,
    range,
    ...(fix && { fix }),
  };
}

/** A fix that changes a string's content and keeps its quotes. */
function retyping(literal: Node, content: string): Finding["fix"] {
  const { start, end } = rangeOf(literal);
  return {
    title: `Change to "${content}"`,
    replacements: [{ start: start + 1, end: end - 1, text: content }],
  };
}

/** The edit that gives a member or a property another name, and keeps any variable that it stands for. */
function renaming(node: Node, name: string): Replacement {
  const key = isMember(node) ? node.property : "key" in node ? node.key : node;
  const { start, end } = rangeOf(key);
  if (key.type === "StringLiteral") return { start: start + 1, end: end - 1, text: name };
  return {
    start,
    end,
    text: node.type === "ObjectProperty" && node.shorthand ? `${name}: ${textOf(key)}` : name,
  };
}

function factoryFindings(tracer: Tracer, source: Source): Finding[] {
  const [exported] = exportsNamed(source, "default");
  const message =
    "This file has no default export that is a function. Pi will not start while it is among the extensions.";
  if (exported) {
    const isData = ({ node }: { node: Node }): boolean =>
      /Literal$|^(Object|Array)Expression$/.test(node.type);
    const values = tracer.exported(source, "default");
    return "node" in exported && values.length > 0 && values.every(isData)
      ? [findingAt(exported.node, "no-factory", message)]
      : [];
  }
  // A bundler's CommonJS output exports in ways that cannot be followed.
  if (source.names.has("exports") && /\bdefault\b|module\.exports\s*=/.test(source.text)) return [];
  const [factory, other] = source.program.body.flatMap((statement) => factoryNameIn(statement) ?? []);
  const end = source.text.trimEnd().length;
  const eol = source.text.includes("\r\n") ? "\r\n" : "\n";
  const text = `${eol}${eol}export default ${factory}${/;\s*$/m.test(source.text) ? ";" : ""}`;
  const fix = factory &&
    !other && { title: `Export ${factory} as the default`, replacements: [{ start: end, end, text }] };
  return [
    { file: source.file, line: 1, code: "no-factory", severity: "error", message, ...(fix && { fix }) },
  ];
}

/** The name of a top-level function that takes Pi's API. */
function factoryNameIn(statement: Node): string | undefined {
  const declared = (statement.type === "ExportNamedDeclaration" && statement.declaration) || statement;
  const [declarator] = declared.type === "VariableDeclaration" ? declared.declarations : [];
  const fn = declarator?.init ?? declared;
  const id = declarator?.id ?? (declared.type === "FunctionDeclaration" ? declared.id : undefined);
  const takesPi =
    isFunction(fn) && fn.params.length === 1 && /^pi\b|ExtensionAPI/.test(fn.params.map(textOf).join());
  return takesPi && id?.type === "Identifier" ? id.name : undefined;
}

/** Names from older releases of Pi, and from other agents' hooks, in lower case and letters alone. */
const FORMER_EVENTS: Partial<Record<string, string>> = {
  sessionfork: "session_start",
  sessionswitch: "session_start",
  sessionbeforebranch: "session_before_fork",
  sessionend: "session_shutdown",
  pretooluse: "tool_call",
  beforetoolcall: "tool_call",
  tooluse: "tool_call",
  posttooluse: "tool_result",
  aftertoolcall: "tool_result",
  userpromptsubmit: "input",
  stop: "agent_end",
};

function eventFindings(tracer: Tracer, { event, registration }: Handler): Finding[] {
  const [argument] = isCall(registration.node) ? registration.node.arguments : [];
  if (isEventName(event) || !argument) return [];
  const literal = tracer
    .values({ ...registration, node: argument })
    .find(({ node }) => textOf(node).slice(1, -1) === event)?.node;
  if (!literal) return [];
  const meant = eventMeantBy(event);
  const message = `Pi has no "${event}" event, so this handler never runs.${meant ? ` Did you mean "${meant}"?` : ""}`;
  return [
    findingAt(literal, "unknown-event", message, meant === undefined ? undefined : retyping(literal, meant)),
  ];
}

function eventMeantBy(name: string): string | undefined {
  const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");
  const typed = lettersOf(name);
  if (Object.hasOwn(FORMER_EVENTS, typed)) return FORMER_EVENTS[typed];
  const tests = [
    (known: string) => known === typed,
    (known: string) => typed.length > 5 && (known.endsWith(typed) || typed === `on${known}`),
    (known: string) => isOneSlipApart(known, typed),
  ];
  const candidates = tests.map((test) => Object.keys(EVENTS).filter((event) => test(lettersOf(event))));
  return candidates.find((events) => events.length === 1)?.[0];
}

/** One letter added, dropped or changed, or two swapped. */
function isOneSlipApart(a: string, b: string): boolean {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const skips = [
    [1, 0],
    [0, 1],
    [1, 1],
    ...(a[same] === b[same + 1] && a[same + 1] === b[same] ? [[2, 2]] : []),
  ];
  return skips.some(([inA = 0, inB = 0]) => a.slice(same + inA) === b.slice(same + inB));
}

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

function fieldFindings(tracer: Tracer, { event, runs }: Handler): Finding[] {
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

function verdictFindings({ event, results }: Handler): Finding[] {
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
function severityFindings(tracer: Tracer, handlers: Handler[]): Finding[] {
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
