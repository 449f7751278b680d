/** The rules that one site speaks for, which are several where its message comes from a table, and what to call each. */
import type { Voice } from "../../../../pi-bridge/hit.ts";
import { pushedOnto } from "../source/changes.ts";
import type { Term, Value } from "../source/frames.ts";
import { textOf } from "../source/ranges.ts";
import { expansionOf } from "../source/scope.ts";
import { type Node, nodesIn, parentOf } from "../source/syntax.ts";
import { hasWords, HOLE, readable, textsOf } from "../source/texts.ts";
import type { Tracer } from "../source/tracer.ts";
import { fails, type Guard } from "./guards.ts";
import type { Site } from "./handler.ts";

export interface Row {
  /** For people: the words that say the most, whichever site has them. Empty where there are none at all. */
  message: string;
  /** What is said in each voice. The lead's own text comes first. */
  texts: Partial<Record<Voice, string[]>>;
  /** Its row in a table, or else the code that decides it. */
  place: Term;
}

export function rowsOf(
  tracer: Tracer,
  lead: Site & { guards: Guard[] },
  companions: Site[],
  place: Term,
): Row[] {
  const table = tracer.tables.rowsRead(() =>
    [lead.message, lead.title].forEach((term) => textsOf(tracer, term)),
  );
  const rows = table.some(({ node }) => isRecord(node)) ? table : [undefined];
  return rows.flatMap((row: Value | undefined) =>
    tracer.tables.withRow(row, () => {
      if (row && lead.guards.some((guard) => fails(tracer, guard))) return [];
      const shared: Row["texts"] = {};
      for (const site of companions) (shared[site.voice] ??= []).push(...saidAt(tracer, site));
      return alternatives(saidAt(tracer, lead)).map((own) => ({
        message: messageOf(tracer, lead, own[0], [...(shared.notify ?? []), ...(shared.block ?? [])]),
        texts: { ...shared, [lead.voice]: [...own, ...(shared[lead.voice] ?? [])] },
        place: row ?? place,
      }));
    }),
  );
}

/** A list of words or patterns is one rule's condition; a list of records is a table of rules. */
function isRecord(node: Node): boolean {
  return parentOf(node)?.type === "ObjectExpression" || /^(Object|Array|Call)Expression$/.test(node.type);
}

function saidAt(tracer: Tracer, { message }: Site): string[] {
  const texts = textsOf(tracer, message);
  return texts.length > 0 ? texts : [HOLE];
}

/** Each text is a rule of its own, unless it only stands in for one that is unknown, as in `stderr || "Failed."`. */
function alternatives(texts: string[]): [string, ...string[]][] {
  const [only, other] = texts.filter((text) => text !== HOLE);
  return only && !other && texts.length > 1 ? [[only, HOLE]] : texts.map((text) => [text]);
}

/** The words that any question might have. */
const STOCK = /\b(a|allow|anyway|are|command|continue|do|it|proceed|run|sure|the|this|to|want|you)\b/gi;

function messageOf(tracer: Tracer, { message, title }: Site, text: string, beside: string[]): string {
  const heading = title && textsOf(tracer, title).find(hasWords);
  if (heading && !hasWords(text)) return readable(heading);
  if (heading && !hasWords(text.replace(STOCK, "")))
    return readable(`${heading.replace(/[\p{L}\p{N}]$/u, "$&:")} ${text}`);
  if (hasWords(text)) return readable(text).trim();
  const gist = message ? sentencesIn(message.node).join(` ${HOLE} `) : "";
  return readable(gist || (beside.find(hasWords) ?? (message ? `\${${textOf(message.node)}}` : "")));
}

/** The sentences that go into a text which is put together in a way that cannot be followed. */
function sentencesIn(message: Node): string[] {
  const code = expansionOf(message).flatMap((node) => [node, ...pushedOnto(node).flatMap(nodesIn)]);
  return [...new Set(code)].flatMap((node) => {
    const parts = node.type === "TemplateLiteral" ? node.quasis.map(({ value }) => value.cooked) : [];
    const text = node.type === "StringLiteral" ? node.value : parts.join(HOLE);
    return /\p{Lu}\p{Ll}.* \S/u.test(text) ? text.trim() : [];
  });
}
