/** Expressions together with the calls that led to them. */
import type * as t from "@babel/types";
import { contains } from "./ranges.ts";
import { functionOf, isFunction, type Node } from "./syntax.ts";

/** An expression, with the run of the function that it stands in. */
export interface Term {
  node: Node;
  frame: Frame | undefined;
}

/** A literal, a function, a part of Pi's API, or else the expression at which following had to stop. */
export interface Value extends Term {
  /** A path from `pi`, `ctx` or `event`, such as `ctx.ui.notify`, whatever the hook calls them. */
  api?: string;
}

/** One run of a function. */
export interface Frame {
  fn: t.Function;
  argument: (index: number) => Value[];
  /** The run in which the function was made. */
  outer: Frame | undefined;
  /** The call that started it. Pi's own calls, of the factory and of handlers, have none. */
  call: Term | undefined;
}

/** A run of the value, if it is a function. */
export function runOf({ node, frame }: Value, call: Term | undefined, argument: Frame["argument"]): Frame[] {
  return isFunction(node) ? [{ fn: node, outer: frame, call, argument }] : [];
}

/** The run that a node stands in, among those that `from` can see. */
export function frameAt(node: Node, from: Frame | undefined): Frame | undefined {
  for (let fn = functionOf(node); fn; fn = functionOf(fn))
    for (let frame = from; frame; frame = frame.outer) if (frame.fn === fn) return frame;
  return undefined;
}

/** The term and the calls that led to it, innermost first. */
export function chainOf(term: Term): Term[] {
  return term.frame?.call ? [term, ...chainOf(term.frame.call)] : [term];
}

/** Whether a term, or a call that led to it, stands in a node. */
export function leadsThrough(outer: Node, term: Term): boolean {
  return chainOf(term).some(({ node }) => contains(outer, node));
}

/** Equal for two terms that stand in the same run of the same function. */
export function runKey({ frame }: Term): string {
  return frame?.call ? `${runKey(frame.call)}/${frame.call.node.end}:${frame.fn.start}` : "";
}

export function isRecursive({ fn, call }: Frame): boolean {
  return call !== undefined && chainOf(call).some(({ frame }) => frame?.fn === fn);
}

const MAX_CALL_DEPTH = 10;

export function isTooDeep({ call }: Frame): boolean {
  return call !== undefined && chainOf(call).length >= MAX_CALL_DEPTH;
}
