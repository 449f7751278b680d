/** Writes a level into a hook's source. */
import { hookName } from "../../../../pi-bridge/layout.ts";
import { blocks, type Level } from "../../../../pi-bridge/levels.ts";
import type { Offsets } from "../../finding.ts";
import { withoutSpareAdditions } from "../markers/additions.ts";
import { type Parts, writeForm } from "../markers/forms.ts";
import { CONDITION, type Extra, gapBefore, MESSAGE, writeMarker } from "../markers/marks.ts";
import { type Style, styleOf } from "../markers/style.ts";
import { writeSuspensions } from "../markers/suspensions.ts";
import { levelsOf, markOf, type Outline, suspenderOf, tryOutline } from "../reading/outline.ts";
import type { Passage } from "../reading/passages.ts";
import { covers, extentOf, indentAt, rangeOf, type Replacement, splice, textOf } from "../source/ranges.ts";
import { isReference, lookUp } from "../source/scope.ts";
import { statementsOf } from "../source/statements.ts";
import { type Node, nodesIn, parentOf } from "../source/syntax.ts";
import { endingOf } from "./ending.ts";
import { mayBeUndefined } from "./optional.ts";
import { Signature } from "./signature.ts";
import { silencersOf } from "./silence.ts";
import { type Spot, spotOf } from "./spot.ts";

/** The rewritten hook, or why its source cannot safely take the level. */
export type Rewrite = Outline | { obstacle: string };

/** Every result is read back, and stands only if it holds the same rules and going back would undo it exactly. */
export function rewrite(outline: Outline, passage: Passage, level: Level): Rewrite {
  const { index } = passage;
  const read = (text: string): Outline | undefined => tryOutline(outline.current.file, text);

  // Starting from the original makes the result the same whichever levels came between.
  if (markOf(outline, passage)) {
    const restored = read(assemble(outline, passage, []));
    const same = restored?.passages[index];
    return same && !markOf(restored, same) ? rewrite(restored, same, level) : UNSURE;
  }
  if (level === passage.level) return outline;

  const edits = editsFor(outline, passage, level);
  if ("obstacle" in edits) return edits;
  const expected = levelsOf(outline).with(index, level).join();
  for (const { replacements, isMarked } of edits) {
    const after = read(assemble(outline, passage, replacements));
    const moved = after?.passages[index];
    if (!moved || levelsOf(after).join() !== expected) continue;
    const back = isMarked ? [] : firstEdit(editsFor(after, moved, passage.level));
    if (assemble(after, moved, back) === assemble(outline, passage, [])) return after;
  }
  return UNSURE;
}

const UNSURE = { obstacle: "an edit here could not be undone exactly" };

interface Edit {
  replacements: Replacement[];
  isMarked: boolean;
}

function firstEdit(edits: Edit[] | { obstacle: string }): Replacement[] {
  return ("obstacle" in edits ? undefined : edits[0]?.replacements) ?? [];
}

/** The original with these replacements, and with every other rule's rewrite just as it stands now. */
function assemble(outline: Outline, passage: Passage, replacements: Replacement[]): string {
  const { original, current, marks, suspensions } = outline;
  const own = markOf(outline, passage);
  const others = [
    ...marks.filter((mark) => mark !== own),
    ...suspensions.filter(({ place }) => suspenderOf(outline, place) !== passage),
  ].map(({ place, start, end }) => ({ ...place, text: current.text.slice(start, end) }));
  return withoutSpareAdditions(current.file, splice(original.text, [...replacements, ...others]));
}

/** The ways to write a level, the best first. */
function editsFor(outline: Outline, passage: Passage, level: Level): Edit[] | { obstacle: string } {
  const spot = spotOf(outline, passage);
  if (!spot) return { obstacle: "no one statement of the handler decides it" };
  const silencers = silencersOf(outline, passage, spot, level);
  if ("obstacle" in silencers) return silencers;
  const ending = endingOf(outline, passage, spot, level);
  if ("obstacle" in ending) return ending;
  const suspensions = writeSuspensions(outline.original, [...silencers, ...(ending.elses ?? [])]);
  if (!suspensions) return UNSURE;

  const style = styleOf(outline.original, rangeOf(spot.first).start);
  const signature = new Signature(outline.tracer, spot, style);
  const fallback =
    spot.message !== undefined && mayBeUndefined(outline.tracer, passage.speaker, spot.message);
  const parts = partsFor(outline, spot, signature, level, { style, fallback });
  if (!parts || (blocks(level) && !blocks(passage.level) && !signature.allowVerdict()))
    return { obstacle: `its function cannot be given what ${level} needs` };

  const form = writeForm(level, parts, style);
  const elsewhere = [...signature.edits(), ...suspensions];
  const extras = [...(fallback ? ["fallback" as const] : []), ...(ending.exit ? [ending.exit] : [])];
  const marked = {
    replacements: [...elsewhere, markedForm(outline, spot, { level, form, extras, style })],
    isMarked: true,
  };

  // A lone warning and a lone block, each written as its form is, can be told apart again with no comment.
  const extent = extentOf(spot.first, spot.last);
  const isAlone = outline.passages.filter(({ handler }) => handler === passage.handler).length === 1;
  const ownParts = { ...parts, ui: signature.reach("ctx.ui") ?? "" };
  const isPlain =
    [level, passage.level].toSorted().join() === "hard-block,notify" &&
    writeForm(passage.level, ownParts, style).join() === textOf(spot.first);
  if (!isAlone || !isPlain || spot.first !== spot.last || elsewhere.length + extras.length > 0)
    return [marked];
  return [{ replacements: [{ ...extent, text: form.join() }], isMarked: false }, marked];
}

function partsFor(
  outline: Outline,
  spot: Spot,
  signature: Signature,
  level: Level,
  { style, fallback }: { style: Style; fallback: boolean },
): Parts | undefined {
  const unnamed = style.quote(`Stopped by ${hookName(outline.current.file)}.`);
  const isOperand =
    !spot.message || /^(Identifier|\w+Literal|(Optional)?(Member|Call)Expression)$/.test(spot.message.type);
  const given = spot.message ? textOf(spot.message) : unnamed;
  const parts = {
    message: fallback ? `${isOperand ? given : `(${given})`} ?? ${unnamed}` : given,
    isOperand: isOperand && !fallback,
    ui: "",
    signal: undefined,
    sendMessage: signature.reach("pi.sendMessage") ?? "",
    freeName: freeNames(outline, scopeAround(spot)),
  };
  if (level === "off" || level === "hard-block") return parts;
  if (level === "append-context" ? !parts.sendMessage : level === "soft-block" && !signature.makeAsync())
    return undefined;
  const ui = signature.reach("ctx.ui");
  const context = ui
    ? { ui, signal: signature.reach("ctx.signal") }
    : signature.addContext(freeNames(outline, spot.host.fn));
  return context && { ...parts, ...context };
}

/** The code in which a variable declared at the spot would be visible. */
function scopeAround({ first }: Spot): Node {
  const parent = parentOf(first);
  return (parent?.type === "SwitchCase" ? parentOf(parent) : statementsOf(parent) && parent) ?? first;
}

function freeNames({ marks, current }: Outline, scope: Node): (wanted: string) => string {
  const variables = nodesIn(scope).flatMap((node) =>
    node.type === "Identifier" && (isReference(node) || lookUp(node.name, node) === node) ? node.name : [],
  );
  const rewritten = marks
    .filter(({ place }) => covers(rangeOf(scope), place))
    .map(({ start, end }) => current.text.slice(start, end));
  return (wanted) => {
    for (let count = 1; ; count++) {
      const name = count > 1 ? `${wanted}${count}` : wanted;
      if (!variables.includes(name) && !rewritten.some((text) => text.includes(`const ${name} `)))
        return name;
    }
  };
}

interface Rendering {
  level: Level;
  form: string[];
  extras: Extra[];
  style: Style;
}

/** The form under its marker, inside whatever condition and braces it needs. */
function markedForm(
  { original }: Outline,
  spot: Spot,
  { level, form, extras, style }: Rendering,
): Replacement {
  const { text } = original;
  const { condition, message, first } = spot;
  const owner = parentOf(first) ?? first;
  const isBraced = statementsOf(owner) !== undefined;
  const extent = extentOf(first, spot.last);
  const start = isBraced ? extent.start : gapBefore(original, extent.start);
  const indent = indentAt(text, isBraced ? start : start - 1);

  const hole = (range: Offsets, name: string): Replacement => ({
    start: range.start - start,
    end: range.end - start,
    text: name,
  });
  const holes = [
    ...(message ? [hole(rangeOf(message), MESSAGE)] : []),
    ...(condition ? [hole(condition, CONDITION)] : []),
  ];
  const was = splice(text.slice(start, extent.end), holes);
  const allExtras: Extra[] = [
    ...(isBraced ? [] : ["braces" as const]),
    ...(condition?.negated ? ["negation" as const] : []),
    ...extras,
  ];

  const nested = (lines: string[]): string[] => lines.map((line) => style.step + line);
  const test = condition && text.slice(condition.start, condition.end);
  const exit = extras.find((extra) => extra !== "fallback");
  const lines = [
    ...writeMarker(level, allExtras, was, indent, style),
    ...(test ? [`if (${condition.negated ? `!(${test})` : test}) {`, ...nested(form), "}"] : form),
    ...(exit ? [exit + style.end] : []),
  ];
  const whole = isBraced ? lines : [/\s/.test(text.charAt(start - 1)) ? "{" : " {", ...nested(lines), "}"];
  return { start, end: extent.end, text: whole.join(style.eol + indent) };
}
