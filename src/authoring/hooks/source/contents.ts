/** What lists and objects hold. */
import { isFieldAssigned, pushedOnto } from "./changes.ts";
import { isCall, keyOf, methodOf, unwrap } from "./expressions.ts";
import { frameAt, type Term, type Value } from "./frames.ts";
import { textOf } from "./ranges.ts";
import { type Node, sourceOf } from "./syntax.ts";
import type { Tracer } from "./tracer.ts";

/** Members that only Pi's objects have, by which they are known wherever they have been kept. */
const TELLTALES = new Map<string | undefined, string>([
  ["ui", "ctx.ui"],
  ["hasUI", "ctx.hasUI"],
  ["pi", "pi"],
  ["sendUserMessage", "pi.sendUserMessage"],
]);

/** The values of a member of any of these owners. `stop` stands for one that cannot be followed. */
export function membersOf(tracer: Tracer, owners: Value[], key: string | undefined, stop: Value): Value[] {
  return tracer.tables.among(owners).flatMap((owner) => memberOf(tracer, owner, key, stop));
}

export function memberOf(tracer: Tracer, owner: Value, key: string | undefined, stop: Value): Value[] {
  const { node, frame, api } = owner;
  if (api) return [{ ...stop, api: `${api}.${key}` }];
  if (node.type === "Program" && key) return tracer.exported(sourceOf(node), key);
  // A property stands for the pair that `Object.entries` makes of it.
  if (node.type === "ObjectProperty" || node.type === "ObjectMethod")
    return key === "1" ? tracer.values({ node: heldBy(node), frame }) : [stop];
  if (node.type === "ArrayExpression") {
    if (key === undefined) return itemsOf(tracer, owner);
    const item = node.elements[Number(key)];
    return item ? tracer.values({ node: item, frame }) : [stop];
  }
  const found = propertiesOf(tracer, owner, key).flatMap((term) => tracer.values(term));
  const later = key && isFieldAssigned(node, key) ? [stop] : [];
  const telltale = TELLTALES.get(key);
  if (telltale && (found.length === 0 || later.length > 0)) return [{ ...stop, api: telltale }];
  if (found.length + later.length > 0) return [...found, ...later];
  return /^(ObjectExpression|NullLiteral)$/.test(node.type) || textOf(node) === "undefined" ? [] : [stop];
}

/** What an object's own source gives for a property, or for any property where `key` is not known. */
export function propertiesOf(tracer: Tracer, { node, frame }: Value, key: string | undefined): Term[] {
  const members = declaredIn(node);
  const candidates = key === undefined ? tracer.tables.rows(members, frame).map((row) => row.node) : members;
  const found = candidates.flatMap((member): Term | Term[] => {
    if (member.type !== "SpreadElement")
      return key === undefined || keyOf(member) === key ? { node: heldBy(member), frame } : [];
    return tracer.once(member, () =>
      tracer.values({ node: member.argument, frame }).flatMap((spread) => propertiesOf(tracer, spread, key)),
    );
  });
  return key === undefined ? found : found.slice(-1);
}

function declaredIn(node: Node): Node[] {
  if (node.type === "ObjectExpression") return node.properties;
  if (node.type === "TSEnumDeclaration") return node.body.members;
  return node.type === "ClassDeclaration" ? node.body.body : [];
}

/** A method, and a member of an enum, is its own value. */
function heldBy(member: Node): Node {
  return ("value" in member && (member.value as Node | null)) || member;
}

/** What iterating over an expression gives. */
export function itemsOf(tracer: Tracer, list: Term): Value[] {
  const pushed = pushedOnto(unwrap(list.node)).flatMap((node) =>
    tracer.once(node, () => itemsAt(tracer, { node, frame: frameAt(node, list.frame) })),
  );
  const values = tracer.values(list);
  if (pushed.length > 0 && values.every(({ node }) => textOf(node) === "[]")) return pushed;
  return [
    ...values.flatMap((value) => initialItems(tracer, value) ?? { node: list.node, frame: list.frame }),
    ...pushed,
  ];
}

/** The items that a list is made with, where its source shows them. */
function initialItems(tracer: Tracer, { node, frame }: Value): Value[] | undefined {
  const itemsIn = (...lists: Node[]): Value[] =>
    tracer.once(node, () => lists.flatMap((list) => itemsOf(tracer, { node: list, frame })));
  if (node.type === "ArrayExpression" && node.elements.length > 0)
    return tracer.tables.rows(node.elements, frame).flatMap((row) => itemsAt(tracer, row));
  if (node.type === "ObjectExpression") return [{ node, frame }];
  const first = "arguments" in node ? node.arguments[0] : undefined;
  if (first && node.type === "NewExpression") return itemsIn(first);
  if (!first || !isCall(node)) return undefined;
  const method = methodOf(node);
  if (method?.name === "map") return tracer.returned(tracer.callbacksOf(node, frame));
  if (method?.name === "concat") return itemsIn(method.receiver, first);
  const callee = textOf(node.callee);
  return tracer.values({ node: first, frame }).flatMap((table) => {
    if (table.node.type !== "ObjectExpression") return { node, frame };
    if (callee === "Object.entries") return tracer.tables.rows(table.node.properties, table.frame);
    if (callee !== "Object.values") return { node, frame };
    return propertiesOf(tracer, table, undefined).flatMap((term) => tracer.values(term));
  });
}

/** What one element adds to its list. */
function itemsAt(tracer: Tracer, { node, frame }: Term): Value[] {
  if (node.type !== "SpreadElement") return tracer.values({ node, frame });
  return tracer.once(node.argument, () => itemsOf(tracer, { node: node.argument, frame }));
}
