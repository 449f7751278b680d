/** Checks one entry of a rules file against its schema, and says where and why it fails. */
import { findNodeAtLocation, type Node } from "jsonc-parser";
import * as v from "valibot";
import { parseLevel } from "../levels.ts";

/** What is wrong, and the offset of the text that it is wrong with. */
export interface Fault {
  offset: number;
  message: string;
}

type Path = (string | number)[];

/** What is wrong, and the keys that lead to it within its entry. */
export interface Flaw {
  path: Path;
  message: string;
}

const CAMEL_CASE_KEYS = [
  "includeUser",
  "whileActive",
  "needsUI",
  "speaksOnce",
  "selfGuard",
  "askSeconds",
  "commandSeconds",
];

/** Keys are read in any letter case. This gives the one that the schema knows. */
export function canonicalKey(key: string): string {
  const lower = key.toLowerCase();
  return CAMEL_CASE_KEYS.find((known) => known.toLowerCase() === lower) ?? lower;
}

export interface Property {
  key: string;
  offset: number;
  value: Node;
}

export function propertiesOf(object: Node): Property[] {
  return (object.children ?? []).flatMap(({ children: [key, value] = [], offset }) =>
    key && value ? { key: String(key.value), offset, value } : [],
  );
}

/** The plain value of `node`, which stands under `key`. A key given twice is a fault: one of the two would be lost. */
export function valueOf(node: Node, key: string, faults: Fault[]): unknown {
  if (node.type === "array") return (node.children ?? []).map((child) => valueOf(child, key, faults));
  if (node.type === "string") {
    const text = String(node.value);
    if (key === "level" || key === "selfGuard") return parseLevel(text) ?? text;
    return key === "override" ? text.toLowerCase() : text;
  }
  if (node.type !== "object") return node.value;

  const values = new Map<string, unknown>();
  for (const property of propertiesOf(node)) {
    const name = canonicalKey(property.key);
    if (values.has(name)) faults.push({ offset: property.offset, message: `"${name}" is given twice` });
    values.set(name, valueOf(property.value, name, faults));
  }
  return Object.fromEntries(values);
}

/** `value`, typed, if it fits the schema. Otherwise its first fault is added to `faults`. */
export function check<T>(
  schema: v.GenericSchema<T>,
  value: unknown,
  node: Node,
  faults: Fault[],
): T | undefined {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;

  const { issue, path } = deepest(result.issues, []);
  const key = path.findLast((step) => typeof step === "string");
  faults.push(faultAt(node, { path, message: explain(issue, key) }));
  return undefined;
}

export function faultAt(node: Node, { path, message }: Flaw): Fault {
  const at = findNodeAtLocation(node, path) ?? node;
  return { offset: at.parent?.type === "property" ? at.parent.offset : at.offset, message };
}

/** The issue nearest to the cause. A union fails as a whole, but the option that got furthest says why. */
function deepest(issues: v.BaseIssue<unknown>[], above: Path): { issue: v.BaseIssue<unknown>; path: Path } {
  return issues
    .map((issue) => {
      const path = [...above, ...(issue.path ?? []).map(({ key }) => key as string | number)];
      const inner = issue.issues && deepest(issue.issues, path);
      return inner && inner.path.length > path.length ? inner : { issue, path };
    })
    .reduce((best, next) => (weight(next) > weight(best) ? next : best));
}

/** A misspelt key is both unknown and missing, and the unknown one is the cause. */
function weight({ issue, path }: { issue: v.BaseIssue<unknown>; path: Path }): number {
  if (Array.isArray(issue.path?.at(-1)?.input) && issue.type === "strict_object") return -1;
  return path.length * 2 + (issue.expected === "never" ? 1 : 0);
}

function explain(issue: v.BaseIssue<unknown>, key: string | undefined): string {
  const subject = key === undefined ? "it" : `"${key}"`;
  if (issue.type !== "strict_object") return `${subject} ${issue.message}`;
  if (issue.expected === "never") return `${subject} is not a known key`;
  return issue.expected === "Object" ? `${subject} must be an object` : `${subject} is missing`;
}
