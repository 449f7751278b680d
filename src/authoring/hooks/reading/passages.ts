/** Groups a handler's sites into rules. */
import { addTo } from "../../../../pi-bridge/maps.ts";
import { LEVEL_OF_VOICE, type Voice } from "../../../../pi-bridge/hit.ts";
import type { Level } from "../../../../pi-bridge/levels.ts";
import { chainOf, runKey, type Term } from "../source/frames.ts";
import { isLoop } from "../source/statements.ts";
import { ancestorsOf, type Node } from "../source/syntax.ts";
import type { Tracer } from "../source/tracer.ts";
import { type Choice, choicesIn, excludes } from "./choices.ts";
import { type Guard, Guards, hidesUICheck, isSwitchedOff } from "./guards.ts";
import type { Handler, Site } from "./handler.ts";
import { latchesOf } from "./latches.ts";
import { type Row, rowsOf } from "./rows.ts";
import { isUsersOwn } from "./verdicts.ts";

export interface Guarded extends Site {
  guards: Guard[];
  /** Its place among the handler's sites, in the order that they are met. */
  order: number;
}

/**
 * The code that speaks for one condition: a block with the warning beside it, say, or a dialog with its outcomes.
 * It holds one rule, or one for each row of a table, and these can only move together.
 */
export interface Passage {
  /** Its place among the hook's passages, from 0. */
  index: number;
  handler: Handler;
  /** The site that sets its level. */
  lead: Guarded;
  /** The site that gives its message: the lead, or the warning beside a block that has no reason. */
  speaker: Guarded;
  sites: Guarded[];
  /** The level that its author gave it. */
  level: Level;
  rows: Row[];
  /** It is silent where there is no UI. */
  needsUI: boolean;
  /** The statements that may keep it silent when the same call comes again. */
  latches: Node[];
  /** The loops that it stands in. */
  loops: Node[];
  choices: Choice[];
}

const LEADING_ORDER: Voice[] = ["ask", "block", "tell", "notify"];
const ALL_CLEAR = /\b(approved|allowed|permitted|passed|granted|all clear|looks good|ok)\b/i;

export function passagesOf(tracer: Tracer, handlers: Handler[]): Passage[] {
  return handlers
    .flatMap((handler) => passagesIn(tracer, handler))
    .map((passage, index) => ({ ...passage, index }));
}

type Unplaced = Omit<Passage, "index">;

function passagesIn(tracer: Tracer, handler: Handler): Unplaced[] {
  const guards = new Guards(tracer, handler.sites);
  const sites = handler.sites
    .toSorted(compareSites)
    .map((site, order) => ({ ...site, order, guards: guards.of(site) }))
    .filter((site) => !site.guards.some((guard) => isSwitchedOff(tracer, guard)));
  const groups = new Map<string, Guarded[]>();
  for (const site of sites) addTo(groups, conditionKey(groupOwner(site, sites, guards).guards), site);
  return [...groups.values()]
    .map((group) => (isUsersOwn(handler.event) ? withoutServices(group) : group))
    .filter((group) => group.length > 0)
    .map((group) => passageOf(tracer, handler, group))
    .filter((passage) => passage.rows.length > 0 && !isAllClear(passage, sites));
}

/** Taking the user's input is a block only where the handler objects to it, with a warning or a dialog. */
function withoutServices(sites: Guarded[]): Guarded[] {
  const objects = sites.some(({ voice, isWarning }) => voice === "ask" || isWarning);
  return sites.filter(({ voice }) => objects || voice !== "block");
}

/** The passages that could still speak about a call if this one did not end the handler's run. */
export function followersOf(passage: Passage, passages: Passage[]): Passage[] {
  const { lead, handler, loops, choices } = passage;
  // A verdict kept in a variable may have overwritten an earlier one.
  const variable = lead.via && isAssigned(lead.node) ? lead.via.node : undefined;
  return passages.filter((other) => {
    if (other === passage || other.handler !== handler) return false;
    // Only the tool is sure to be the same the next time round a loop.
    const sharesLoop = other.loops.some((loop) => loops.includes(loop));
    const lasting = choices.filter(({ subject }) => !sharesLoop || subject.endsWith("toolName"));
    if (excludes(lasting, other.choices)) return isPickedOver(passage, other);
    const isOverwritten = variable !== undefined && other.lead.via?.node === variable;
    return lead.order < other.lead.order || isOverwritten || sharesLoop;
  });
}

/** Whether a helper picks between two blocks, so that a call which is given the one might also have met the other. */
export function isPickedOver(passage: Passage, other: Passage): boolean {
  const [picked, sure] = [true, false].map((wanted) =>
    excludes(
      passage.choices.filter(({ isPicked }) => isPicked === wanted),
      other.choices,
    ),
  );
  return passage.level === "hard-block" && other.level === "hard-block" && !!picked && !sure;
}

function isAssigned(node: Node): boolean {
  return ancestorsOf(node).some((parent) => parent.type === "AssignmentExpression");
}

/** The site, or the call on the way to it, that stands behind its innermost condition. What is below only delivers. */
export function decidingStep(site: Guarded): Term {
  const deciding = new Set(site.guards.filter(({ concern }) => concern === "call").map(runKey));
  const chain = chainOf(site);
  return chain.find((term) => deciding.has(runKey(term))) ?? chain.at(-1) ?? site;
}

/** The order in which sites are met as the handler runs. */
function compareSites(a: Term, b: Term): number {
  const [left, right] = [chainOf(a).reverse(), chainOf(b).reverse()];
  for (const [index, { node }] of left.entries()) {
    const difference = (node.start ?? 0) - (right[index]?.node.start ?? 0);
    if (difference) return difference;
  }
  return 0;
}

function conditions(guards: Guard[]): number[] {
  return guards.filter(({ concern }) => concern === "call").map(({ key }) => key);
}

function conditionKey(guards: Guard[]): string {
  return [...new Set(conditions(guards))].sort((a, b) => a - b).join();
}

/** The site whose rule this one is part of, where their conditions alone do not show it. */
function groupOwner(site: Guarded, sites: Guarded[], guards: Guards): Guarded {
  const dialog = sites.find(
    (other) =>
      other.voice === "ask" &&
      (isHeadless(site) ||
        site.guards.some((guard) => guard.dialog && compareSites(guard.dialog, other) === 0)) &&
      conditions(site.guards).every((key) => conditions(other.guards).includes(key)),
  );
  if (dialog || !site.via) return dialog ?? site;
  const returned = conditionKey(guards.of(site.via));
  return sites.find((other) => other.voice === "notify" && conditionKey(other.guards) === returned) ?? site;
}

/** A block that stands in for a dialog or a warning where there is no UI. */
function isHeadless({ voice, guards }: Guarded): boolean {
  return (
    voice === "block" && guards.some((guard) => guard.concern === "ui" && (!guard.holds || isCompound(guard)))
  );
}

function passageOf(tracer: Tracer, handler: Handler, sites: Guarded[]): Unplaced {
  const place = (site: Guarded): number =>
    isHeadless(site) ? LEADING_ORDER.length : LEADING_ORDER.indexOf(site.voice);
  const [lead] = sites.toSorted((a, b) => place(a) - place(b)) as [Guarded];
  const peers = sites.filter(({ voice }) => voice === lead.voice);
  // Verdicts that are chosen in different places are different rules; `hasUI ? this : that` is one.
  const leads = peers.filter(
    (site, index) =>
      index === 0 ||
      (site.voice === "block" &&
        (site.node === lead.node || conditionKey(site.guards) !== conditionKey(lead.guards))),
  );
  const companions = sites.filter((site) => !leads.includes(site));
  const rows = new Map(
    leads
      .flatMap((site) => rowsOf(tracer, site, companions, decidingStep(site)))
      .map((row) => [row.message, row]),
  );
  const blocks = sites.filter(({ voice }) => voice === "block");
  // A dialog with no verdict behind it cannot stop the call.
  const voice = lead.voice === "ask" && blocks.length === 0 ? "notify" : lead.voice;
  return {
    handler,
    lead,
    speaker: lead.message ? lead : (sites.find((site) => site.voice === "notify") ?? lead),
    sites,
    level: LEVEL_OF_VOICE[voice],
    rows: [...rows.values()],
    needsUI:
      blocks.length > 0
        ? blocks.every((site) => site.guards.some(wantsUI))
        : peers.every((site) => site.guards.some((guard) => wantsUI(guard) || hidesUICheck(tracer, guard))),
    latches: latchesOf(tracer, lead, lead.guards),
    loops: chainOf(lead).flatMap(({ node }) => ancestorsOf(node).filter(isLoop)),
    choices: choicesIn(tracer, lead.guards),
  };
}

/** Whether a guard may keep a site from a run with no UI. Only a plain `!ctx.hasUI` is known not to. */
export function wantsUI(guard: Guard): boolean {
  return guard.concern === "ui" && (guard.holds || isCompound(guard));
}

function isCompound({ node }: Guard): boolean {
  return node.type === "LogicalExpression" || node.type === "BinaryExpression";
}

/** A notice such as "check passed", given just where a block was not, reports on that rule and is none itself. */
function isAllClear({ lead, rows }: Unplaced, sites: Guarded[]): boolean {
  if (
    lead.voice !== "notify" ||
    !rows.every(({ message }) => ALL_CLEAR.test(message) && !/\bnot\b|n't/i.test(message))
  )
    return false;
  const blockGuards = sites.filter(({ voice }) => voice === "block").flatMap(({ guards }) => guards);
  return (
    blockGuards.length > 0 &&
    lead.guards.every(
      ({ owner, concern }) => concern !== "call" || blockGuards.some((guard) => guard.owner === owner),
    )
  );
}
