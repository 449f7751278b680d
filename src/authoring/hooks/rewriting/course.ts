/** What runs after a statement, and what that code takes for granted. */
import type * as t from "@babel/types";
import type { Guard } from "../reading/guards.ts";
import type { Guarded } from "../reading/passages.ts";
import { changedBy } from "../source/changes.ts";
import { isCall, isMember, isNothing, unwrap } from "../source/expressions.ts";
import { leadsThrough } from "../source/frames.ts";
import { textOf } from "../source/ranges.ts";
import { isReference } from "../source/scope.ts";
import { exits, isLoop, statementsOf } from "../source/statements.ts";
import { isFunction, type Node, nodesIn, outwards, parentOf } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";

export interface Course {
  /** The statements that control can go on to, within the function. */
  statements: Node[];
  /** The innermost loop that would go round again. */
  loop: Node | undefined;
  /** Control would run on into the next `case`. */
  entersCase: boolean;
  /** Control can run off the end of the function. */
  runsOff: boolean;
  /** Nothing more would happen. */
  isEmpty: boolean;
}

export function courseAfter(last: Node): Course {
  const course = {
    statements: [] as Node[],
    loop: undefined as Node | undefined,
    entersCase: false,
    runsOff: true,
  };
  for (const [child, parent] of outwards(last)) {
    const siblings: Node[] = statementsOf(parent) ?? [];
    const rest = siblings.slice(siblings.indexOf(child) + 1);
    course.statements.push(...rest);
    if (rest.some(({ type }) => type === "ReturnStatement" || type === "ThrowStatement")) {
      course.runsOff = false;
      break;
    }
    if (isLoop(parent)) course.loop ??= parent;
    if (parent.type === "SwitchCase" && course.statements.length === 0 && !course.loop)
      course.entersCase ||= exits(parent) && (parentOf(parent) as t.SwitchStatement).cases.at(-1) !== parent;
  }
  return { ...course, isEmpty: !course.loop && !course.entersCase && course.statements.every(isIdle) };
}

export function isIdle(statement: Node): boolean {
  return statement.type === "ReturnStatement" && (!statement.argument || isNothing(statement.argument));
}

/**
 * The statements that rely on a block having stopped the call: they use a value that its condition checked for, as in
 * `if (!path) return block`, or a variable that only the other branch sets.
 */
export function dependants(tracer: Tracer, lead: Guarded, statements: Node[]): Node[] {
  const sealed = lead.guards.filter((guard) => leadsThrough(guard.owner, lead) && sealsBranch(guard));
  const checked = sealed.flatMap((guard) => [...checkedBy(tracer, guard), ...assignedBeside(guard.owner)]);
  return using(checked, statements);
}

/** The statements that rely on a check which the type checker would no longer see, once they cannot be reached. */
export function narrowed(tracer: Tracer, lead: Guarded, statements: Node[]): Node[] {
  return using(
    lead.guards.flatMap((guard) => checkedBy(tracer, { ...guard, holds: !guard.holds })),
    statements,
  );
}

function using(expressions: string[], statements: Node[]): Node[] {
  const isUse = (node: Node): boolean =>
    (isReference(node) || isMember(node)) && expressions.includes(textOf(node));
  return expressions.length === 0 ? [] : statements.filter((statement) => nodesIn(statement).some(isUse));
}

function sealsBranch({ owner }: Guard): boolean {
  if (owner.type === "IfStatement") return exits(owner.consequent) || exits(owner.alternate);
  return exits(owner.type === "CatchClause" ? owner.body : owner);
}

function assignedBeside(owner: Node): string[] {
  const whole = owner.type === "IfStatement" ? owner : (parentOf(owner) ?? owner);
  return nodesIn(whole).flatMap(
    (node) => (node.type === "AssignmentExpression" && changedBy(node)?.name) || [],
  );
}

const TAG = /^(ok|success|valid|error|kind|type|tag|status)$/;
const TYPE_CHECK = /^(Array\.isArray|isToolCallEventType|is\w+ToolResult|(\w+\.)?existsSync)$/;

/** The expressions that are safe to use only where a guard does not hold. */
function checkedBy(tracer: Tracer, guard: Guard): string[] {
  const { holds, frame } = guard;
  const node = unwrap(guard.node);
  const inner = (part: Node, polarity = holds): string[] =>
    checkedBy(tracer, { ...guard, node: part, holds: polarity });
  /** A field can tell which of several shapes an object has, or which kind of row it is. */
  const discriminated = (part: Node): string[] => {
    if (!isMember(part) || part.object.type !== "Identifier" || tracer.apiOf({ node: part, frame }))
      return [];
    const isTag = TAG.test(textOf(part.property)) || tracer.values({ node: part.object, frame }).length > 1;
    return isTag ? [part.object.name] : [];
  };

  if (node.type === "UnaryExpression" && node.operator === "!") return inner(node.argument, !holds);
  if (node.type === "LogicalExpression") return [...inner(node.left), ...inner(node.right)];
  if (node.type === "Identifier" || isMember(node))
    return [...(holds ? [] : [textOf(node)]), ...discriminated(node)];
  if (isCall(node)) {
    const isPredicate = ({ node: fn }: { node: Node }): boolean =>
      isFunction(fn) && / is /.test(fn.returnType ? textOf(fn.returnType) : "");
    const narrows =
      TYPE_CHECK.test(textOf(node.callee)) || tracer.values({ node: node.callee, frame }).some(isPredicate);
    return narrows && !holds ? node.arguments.map(textOf) : [];
  }
  if (node.type !== "BinaryExpression") return [];

  const left = unwrap(node.left);
  const differs = node.operator.startsWith("!=") === holds;
  if (node.operator === "in") return [textOf(node.right)];
  if (node.operator === "instanceof") return [textOf(left)];
  if (left.type === "UnaryExpression" && left.operator === "typeof") return [textOf(left.argument)];
  if (isNothing(node.right)) return differs ? discriminated(left) : [textOf(left), ...discriminated(left)];
  if (!isMember(left)) return [];
  if (textOf(left.property) === "length") return [`${textOf(left.object)}[0]`];
  if (textOf(left.property) === "toolName") return differs ? [`${textOf(left.object)}.input`] : [];
  return /^[=!]=/.test(node.operator) ? discriminated(left) : [];
}
