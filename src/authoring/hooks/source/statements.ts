/** How control moves through statements. */
import type * as t from "@babel/types";
import type { Offsets } from "../../finding.ts";
import { rootOf } from "./expressions.ts";
import { covers, rangeOf, textOf } from "./ranges.ts";
import { type Node, parentOf } from "./syntax.ts";

export function isLoop(node: Node): node is t.Loop {
  return /^(For|While|DoWhile)/.test(node.type);
}

/** The list of statements that a node holds, if it holds one. */
export function statementsOf(node: Node | undefined): t.Statement[] | undefined {
  if (node?.type === "SwitchCase") return node.consequent;
  return node?.type === "BlockStatement" ? node.body : undefined;
}

/** The statements of a branch, whether or not it has braces. */
export function bodyOf(branch: Node): Node[] {
  return statementsOf(branch) ?? [branch];
}

/** Whether control never reaches the end of a statement. */
export function exits(node: Node | null | undefined): boolean {
  return exitsWithout(undefined, node);
}

/** The same, if a stretch of its code were gone. */
export function exitsWithout(gone: Offsets | undefined, node: Node | null | undefined): boolean {
  if (!node || (gone && covers(gone, rangeOf(node)))) return false;
  const leaves = (inner: Node | null | undefined): boolean => exitsWithout(gone, inner);
  if (node.type === "IfStatement") return leaves(node.consequent) && leaves(node.alternate);
  if (node.type === "TryStatement") return leaves(node.block) && (!node.handler || leaves(node.handler.body));
  return statementsOf(node)?.some(leaves) ?? /^(Return|Throw|Break|Continue)Statement$/.test(node.type);
}

/** The cases from which control gets to a `case`: itself, and those that run on into it. */
export function entriesOf(node: t.SwitchCase): t.SwitchCase[] {
  const { cases } = parentOf(node) as t.SwitchStatement;
  const before = cases.slice(0, cases.indexOf(node));
  return [...before.slice(before.findLastIndex(exits) + 1), node];
}

export function isLog(statement: Node): boolean {
  return statement.type === "ExpressionStatement" && textOf(rootOf(statement.expression)) === "console";
}
