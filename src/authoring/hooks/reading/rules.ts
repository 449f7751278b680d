/** The rules of a hook as its source gives them, before any stored level. */
import { fits, type Says } from "../../../../pi-bridge/adjustment.ts";
import { isEventName, isStreaming } from "../../../../pi-bridge/events.ts";
import { LEVEL_OF_VOICE, type Voice, VOICES } from "../../../../pi-bridge/hit.ts";
import { blocks, type Level, LEVELS } from "../../../../pi-bridge/levels.ts";
import { unique } from "../../rule.ts";
import { spotOf } from "../rewriting/spot.ts";
import { propertyOf } from "../source/expressions.ts";
import { chainOf, type Term } from "../source/frames.ts";
import { lineFinder, rangeOf } from "../source/ranges.ts";
import { nodesIn, sourceOf } from "../source/syntax.ts";
import { HOLE, patternOf, readable, textsOf, wordsIn } from "../source/texts.ts";
import type { Handler } from "./handler.ts";
import { currentOffset, markOf, type Outline, writtenLevel } from "./outline.ts";
import { followersOf, type Passage } from "./passages.ts";
import type { Row } from "./rows.ts";

/** The passage of all code that cannot be followed. */
export const UNSEEN = -1;

export interface SourceRule {
  name: string;
  message: string;
  /** In the entry file, from 1. */
  line: number;
  levels: Level[];
  event: string;
  /** Which of the hook's handlers for the event, from 0, and whether that is sure to be so at run time. */
  handler: number;
  handlerHolds: boolean;
  /** What it says as the source stands. */
  says: Says;
  sourceLevel: Level;
  /** Which of the hook's passages holds it. Rules of one passage move together. */
  passage: number;
  /** The passages that a block of this rule may keep from speaking. */
  followers: number[];
  needsUI: boolean;
  speaksOnce: boolean;
}

export function rulesOf(outline: Outline, hook: string): SourceRule[] {
  const lineOf = lineLocator(outline);
  const found = outline.handlers.flatMap((handler) => {
    const { passages, unseen } = partsOf(outline, handler);
    const rules = passages.flatMap((passage) => passageRules(outline, passage, lineOf));
    if (unseen === "block") for (const rule of rules) rule.followers = [...rule.followers, UNSEEN];
    if (unseen)
      rules.push(unseenRule(unseenMessage(outline, handler, unseen), unseen, lineOf(handler.registration)));
    return rules.map((rule) => ({
      ...rule,
      event: handler.event,
      handler: handler.index,
      handlerHolds: handler.indexHolds,
    }));
  });
  const taken = new Set<string>();
  return found.map(({ slug, ...rule }) => ({
    ...rule,
    name: found.length === 1 ? hook : unique(`${hook}/${slug || rule.event}`, taken),
    levels: levelsFor(rule.event, outline.passages[rule.passage]?.level),
  }));
}

/** The passages to list, and the voice of one more rule for all else that the handler may say. */
function partsOf(outline: Outline, handler: Handler): { passages: Passage[]; unseen?: Voice | undefined } {
  const passages = outline.passages.filter((passage) => passage.handler === handler);
  if (handler.event !== "tool_call") return { passages };
  // Verdicts that can be neither edited nor known by their words cannot be told apart.
  const vague = passages.filter(
    (passage) =>
      passage.level === "hard-block" &&
      passage.rows.every((row) => leadText(row, passage) === HOLE) &&
      !spotOf(outline, passage),
  );
  if (handler.unseen === "block" || vague.length > 1)
    return { passages: passages.filter((passage) => !vague.includes(passage)), unseen: "block" };
  return { passages, unseen: passages.length === 0 ? handler.unseen : undefined };
}

type Found = Omit<SourceRule, "name" | "levels" | "event" | "handler" | "handlerHolds"> & { slug: string };

function passageRules(outline: Outline, passage: Passage, lineOf: (term: Term) => number): Found[] {
  const mark = markOf(outline, passage);
  const spot = mark && spotOf(outline, passage);
  const written = spot && textsOf(outline.tracer, spot.message && { node: spot.message, frame: spot.host });
  const followers = followersOf(passage, outline.passages).map(({ index }) => index);
  return passage.rows.map((row) => ({
    slug: slugOf(row.message),
    message: row.message || `Stops ${passage.handler.event} with no reason given.`,
    line: lineOf(row.place),
    says: mark
      ? saysOfForm(mark.level, writtenTexts(leadText(row, passage), written))
      : saysOf(asHeard(row, passage)),
    sourceLevel: writtenLevel(outline, passage),
    passage: passage.index,
    followers,
    needsUI: passage.needsUI,
    speaksOnce: !mark && passage.latches.length > 0,
  }));
}

/** A reason that the handler spells out, and that no other rule has, is the best guide to what it does. */
function unseenMessage({ tracer }: Outline, { runs, sites }: Handler, voice: Voice): string {
  const known = new Set(sites.map(({ message }) => message?.node));
  const reasons = runs.flatMap((frame) =>
    nodesIn(frame.fn).flatMap((inner) => {
      const node = propertyOf(inner, "block") && propertyOf(inner, "reason")?.value;
      return node && !known.has(node) ? textsOf(tracer, { node, frame }) : [];
    }),
  );
  const spelt = [...new Set(reasons)].filter((text) => text !== HOLE);
  if (spelt.length > 0) return spelt.map(readable).join(" / ");
  return `May ${voice === "block" ? "block" : "warn about"} a call, with a message that is known only when it runs.`;
}

function unseenRule(message: string, voice: Voice, line: number): Found {
  return {
    slug: "other",
    message,
    line,
    says: Object.fromEntries(VOICES.map((each) => [each, ["*"]])),
    sourceLevel: LEVEL_OF_VOICE[voice],
    passage: UNSEEN,
    followers: [UNSEEN],
    needsUI: false,
    speaksOnce: false,
  };
}

/** A form says a helper's argument without whatever the helper put around it. */
function writtenTexts(message: string, written: string[] | undefined): string[] {
  if (!written || written.includes(message) || written.every((text) => text === HOLE)) return [message];
  const parts = written.filter((text) => fits(`*${patternOf(text)}*`, message));
  return parts.length > 0 ? parts : written;
}

function saysOfForm(level: Level, texts: string[]): Says {
  if (level === "soft-block") return saysOf({ ask: texts, block: texts.map((text) => `${text} (${HOLE}.)`) });
  if (level === "append-context") return saysOf({ notify: texts, tell: texts });
  return level === "off" ? {} : saysOf({ [level === "notify" ? "notify" : "block"]: texts });
}

function saysOf(texts: Row["texts"]): Says {
  return Object.fromEntries(
    Object.entries(texts).map(([voice, list]) => [voice, [...new Set(list.map(patternOf))]]),
  );
}

/** What is added to a tool's result is heard without the white space that sets it off, or the result beside it. */
function asHeard({ texts }: Row, { handler }: Passage): Row["texts"] {
  if (handler.event !== "tool_result" || !texts.tell) return texts;
  const spellings = (text: string): string[] => [
    text.replace(/^\s+|\s+$/g, HOLE),
    text.replace(/^[\s\0]*\s|\s[\s\0]*$/g, HOLE),
  ];
  return { ...texts, tell: texts.tell.flatMap(spellings) };
}

function leadText({ texts }: Row, { speaker }: Passage): string {
  return texts[speaker.voice]?.[0] ?? HOLE;
}

/** Only a call that has not run yet can be blocked, and a stream's every chunk cannot become a message. `own` is the author's level. */
function levelsFor(event: string, own: Level | undefined): Level[] {
  if (event === "tool_call") return [...LEVELS];
  const canTell = isEventName(event) && !isStreaming(event) && event !== "project_trust";
  return LEVELS.filter(
    (level) => level === own || (!blocks(level) && (level !== "append-context" || canTell)),
  );
}

const FILLER = /^(a|an|and|are|as|at|be|by|for|in|is|it|of|on|or|so|the|this|to|was|with)$/;

function slugOf(message: string): string {
  const isCode = message.startsWith("${");
  const words = wordsIn((isCode ? message.replace(/\B[A-Z]/g, " $&") : message).toLowerCase());
  return words
    .filter((word) => !FILLER.test(word))
    .slice(0, 3)
    .join("-")
    .slice(0, 40);
}

/** The line of the entry file that stands for a term: its own, or that of the call which leads to it. */
export function lineLocator(outline: Outline): (term: Term) => number {
  const lineAt = lineFinder(outline.current.text);
  return (term) => {
    const step = chainOf(term).find(({ node }) => sourceOf(node) === outline.original);
    return step ? lineAt(currentOffset(outline, rangeOf(step.node).start)) : 1;
  };
}
