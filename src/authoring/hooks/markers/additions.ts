/**
 * A comment among a handler's parameters lists what a rewrite added to its signature, so that each addition can go once
 * no code needs it. It is a stored format, described in docs/hooks.md.
 */
import type * as t from "@babel/types";
import type { Offsets } from "../../finding.ts";
import { propertyOf } from "../source/expressions.ts";
import { annotationOf, parametersEnd, resultType } from "../source/functions.ts";
import { rangeOf, type Replacement, splice, textOf } from "../source/ranges.ts";
import { declarerOf, referencesTo } from "../source/scope.ts";
import { isFunction, type Node, ownNodes, sourceOf, tryParse } from "../source/syntax.ts";

const ADDITIONS = ["async", "parentheses", "event", "ctx", "ui", "verdict"] as const;

export type Addition = (typeof ADDITIONS)[number];

const NOTE = /^ hooklens: added ([a-z, ]+) $/;

export function noteText(added: Addition[]): string {
  return ` /* hooklens: added ${ADDITIONS.filter((addition) => added.includes(addition)).join(", ")} */`;
}

/** The note, with the space before it. */
export function noteIn(fn: t.Function): (Offsets & { added: Addition[] }) | undefined {
  const { comments, text } = sourceOf(fn);
  const comment = comments.find(
    ({ start = 0, value }) => start > rangeOf(fn).start && start < rangeOf(fn.body).start && NOTE.test(value),
  );
  if (!comment) return undefined;
  const { start, end } = rangeOf(comment);
  const listed = NOTE.exec(comment.value)?.[1]?.split(", ");
  return {
    start: text[start - 1] === " " ? start - 1 : start,
    end,
    added: ADDITIONS.filter((addition) => listed?.includes(addition)),
  };
}

/** The text without those additions that its code no longer needs. */
export function withoutSpareAdditions(file: string, text: string): string {
  const source = text.includes("hooklens: added") ? tryParse(file, text) : undefined;
  return splice(text, source?.nodes.filter(isFunction).flatMap(spareAdditions) ?? []);
}

function spareAdditions(fn: t.Function): Replacement[] {
  const note = noteIn(fn);
  if (!note) return [];
  const removals = new Map(note.added.map((addition) => [addition, removalOf(addition, fn, note.added)]));
  const kept = note.added.filter((addition) => !removals.get(addition));
  // The parentheses also hold the note, so they are the last to go.
  const spare = note.added.filter((addition) => addition !== "parentheses" || kept.length === 0);
  const left = note.added.filter((addition) => kept.includes(addition) || !spare.includes(addition));
  return [
    ...spare.flatMap((addition) => removals.get(addition) ?? []).map((range) => ({ ...range, text: "" })),
    { ...note, text: left.length > 0 ? noteText(left) : "" },
  ];
}

/** The text to delete for an addition, or nothing while the code needs it. */
function removalOf(addition: Addition, fn: t.Function, added: Addition[]): Offsets[] | undefined {
  const { text } = sourceOf(fn);
  const [event, context] = fn.params;
  const code = ownNodes(fn.body);
  const isUnused = (node: Node | undefined): node is t.Identifier =>
    node?.type === "Identifier" && declarerOf(node) === fn && referencesTo(node).length === 0;
  const lastOf = (list: Node[]): Offsets[] => [{ start: list.at(-2)?.end ?? 0, end: list.at(-1)?.end ?? 0 }];
  const type = resultType(fn);

  switch (addition) {
    case "async": {
      if (
        code.some((node) => node.type === "AwaitExpression" || (node.type === "ForOfStatement" && node.await))
      )
        return undefined;
      const { start } = rangeOf(fn);
      const keyword = { start, end: start + (/^async\s*/.exec(textOf(fn))?.[0].length ?? 0) };
      if (!type || fn.returnType?.type !== "TSTypeAnnotation") return [keyword];
      const promise = rangeOf(fn.returnType.typeAnnotation);
      return [
        keyword,
        { start: promise.start, end: rangeOf(type).start },
        { start: rangeOf(type).end, end: promise.end },
      ];
    }
    case "event": {
      if (!isUnused(event) || !isUnused(context)) return undefined;
      // A formatter may have put a comma after the last parameter.
      const comma = text.indexOf(",", Math.max(parametersEnd(fn), noteIn(fn)?.end ?? 0));
      const isTrailing = comma >= 0 && comma < text.indexOf(")", parametersEnd(fn));
      return [rangeOf(event), ...(isTrailing ? [{ start: comma, end: comma + 1 }] : [])];
    }
    case "ctx":
      return isUnused(context) ? lastOf(fn.params) : undefined;
    case "ui": {
      const properties = context?.type === "ObjectPattern" ? context.properties : [];
      const last = properties.at(-1);
      return properties.length > 1 && last?.type === "ObjectProperty" && isUnused(last.value)
        ? lastOf(properties)
        : undefined;
    }
    case "verdict":
      return type?.type === "TSUnionType" && !code.some((node) => propertyOf(node, "block"))
        ? lastOf(type.types)
        : undefined;
    case "parentheses": {
      const [open, close] = [text.lastIndexOf("(", event?.start ?? 0), text.indexOf(")", parametersEnd(fn))];
      const canBeBare =
        event &&
        !annotationOf(event) &&
        !fn.returnType &&
        fn.params.length === (added.includes("ctx") ? 2 : 1);
      const isAsWritten = open + 1 === event?.start && noteIn(fn)?.end === close;
      return canBeBare && isAsWritten ? [open, close].map((start) => ({ start, end: start + 1 })) : [];
    }
  }
}
