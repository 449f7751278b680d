/** `name=value` in its forms: alone, before a command, appended, at an index, or of a whole array. */
import type { Assignment, Command, Word } from "unbash";
import type { Context } from "./context.ts";
import { expandText, expandWord } from "./words.ts";

/** The assignments before a command hold for it alone, so this gives the ways to undo them. */
export function assignAll({ name, prefix }: Command, context: Context): (() => void)[] {
  const undo: (() => void)[] = [];
  for (const assignment of prefix) {
    if (assignment.type !== "Assignment") continue;
    if (name) undo.push(context.scope.save(assignment.name));
    assign(assignment, context);
  }
  return undo.reverse();
}

export function assign({ name, value, append, index }: Assignment, context: Context): void {
  const { scope, analysis } = context;
  const before = append || index ? (scope.get(name) ?? []) : [];
  analysis.spend("text", before.length);
  if (value.type === "ArrayValue") {
    scope.set(name, [...before, ...value.elements.flatMap((word) => elementsOf(word, context))]);
    return;
  }
  const text = expandText(value, context);
  const at = Math.min(index ? Number(expandText(index, context)) : 0, before.length);
  const place = at >= 0 ? at : before.length;
  scope.set(name, before.toSpliced(place, 1, append ? (before[place] ?? "") + text : text));
}

/** Of `[key]=value` only the value is kept, since an index that is not a number gives every element. */
function elementsOf(word: Word, context: Context): string[] {
  const isKeyed = word.text.startsWith("[") && word.text.includes("]=");
  if (!isKeyed) return expandWord(word, context);
  const text = expandText(word, context);
  return [text.slice(text.indexOf("]=") + 2)];
}
