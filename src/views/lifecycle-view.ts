/** session > prompt > turn > call > event > handler, live. */
import * as vscode from "vscode";
import { EVENTS, isEventName } from "../../pi-bridge/events.ts";
import { DECLARED_RULES } from "../../pi-bridge/protocol.ts";
import { plural } from "../../pi-bridge/text.ts";
import {
  type CallNode,
  type EventNode,
  gistOf,
  type HandlerNode,
  type LifecycleNode,
  type PromptNode,
  type TurnNode,
} from "../sessions/nodes.ts";
import type { Session } from "../sessions/session.ts";
import { nameOfHook } from "../sessions/stages.ts";
import {
  describeCall,
  describeEvent,
  describeHandler,
  describeSpan,
  describeTally,
} from "../window/lifecycle-wording.ts";
import type { Store } from "../window/store.ts";
import { plain } from "../window/text.ts";
import { dotted, standingOf } from "../window/wording.ts";
import { card, facts, quoted } from "./cards.ts";
import { folderName, shortPath } from "./files.ts";
import { iconOf, warningIcon } from "./levels.ts";
import { running, traits } from "./target.ts";
import { branch, type Row, Tree } from "./tree.ts";

/** How many of the running sessions are expanded. More would push each other out of sight. */
const MAX_OPEN = 3;

const icon = (id: string): vscode.ThemeIcon => new vscode.ThemeIcon(id);

export function showLifecycle({ sessions, projects }: Store): vscode.Disposable {
  const tree = new Tree("lifecycle", () => tree.page("sessions", sessions.all, sessionRow));
  /** The last to have run in this window. It stays open when it ends. */
  let latest: Session | undefined;

  function sessionRow(session: Session): Row {
    const { id, link, cwd } = session;
    const open = session === latest || (link !== undefined && sessions.live.indexOf(session) < MAX_OPEN);
    return {
      id: idOf(id, open),
      sessionId: id,
      label: plain(session.title, 80),
      description: dotted(
        link?.state.reloadQueued && "reloads when idle",
        standingOf(session),
        projects.all.length > 1 && folderName(cwd),
      ),
      iconPath: link ? new vscode.ThemeIcon("pulse", new vscode.ThemeColor("charts.green")) : icon("history"),
      contextValue: traits({ session: true, live: link }),
      explain: () =>
        card([
          quoted(session.title),
          facts({
            "So far": link && describeTally(session.tally),
            Folder: cwd,
            Mode: link?.state.mode,
            File: session.file,
          }),
        ]),
      ...branch(open, async () => {
        await session.load();
        return [...droppedRows(session), ...rowsOf(session, id, session.lifecycle.children)];
      }),
    };
  }

  function rowsOf(session: Session, list: string, nodes: readonly LifecycleNode[]): Row[] {
    return tree.page(
      list,
      nodes,
      (node) => ({ sessionId: session.id, node, ...nodeRow(session, node) }),
      "last",
    );
  }

  function nodeRow(session: Session, node: LifecycleNode): Row {
    const id = `${session.id}/${node.id}`;
    if (node.kind === "handler") return { ...handlerRow(node), id };
    const below = (open: boolean): Row => branch(open, () => rowsOf(session, id, node.children));
    if (node.kind === "event")
      return {
        ...eventRow(node),
        ...(node.children.length > 0 && below(iconOfDeeds(node) !== undefined)),
        id,
      };
    if (node.kind === "prompt") {
      const last = node === session.lifecycle.children.findLast(({ kind }) => kind === "prompt");
      return { ...promptRow(node), ...below(last), id: idOf(id, last) };
    }
    const underWay = node.end === undefined;
    // A turn's calls come after a dozen events, and are what the reader is waiting on.
    const current = underWay && session === latest && !node.children.some(({ kind }) => kind === "call");
    if (node.kind === "call") return { ...callRow(node), ...below(false), id, current };
    return { ...turnRow(node), ...below(underWay), id: idOf(id, underWay), current };
  }

  sessions.on("sessions", () => {
    latest = sessions.live[0] ?? latest;
    tree.redraw();
  });
  sessions.on("lifecycle", tree.redraw);
  projects.on("changed", tree.redraw);
  return tree;
}

/** VS Code remembers by its id whether a row is open, so only a new id can open or close it. */
function idOf(id: string, open: boolean): string {
  return open ? `${id} open` : id;
}

function droppedRows({ dropped }: Session): Row[] {
  const label = `${plural(dropped, "older event")} dropped`;
  return dropped > 0 ? [{ label, description: "every hit is kept", iconPath: icon("info") }] : [];
}

function promptRow(node: PromptNode): Row {
  return {
    label: plain(node.text, 80) || "Prompt",
    description: dotted(gistOf(node).blocked && "blocked", describeSpan(node)),
    iconPath: icon("account"),
  };
}

function turnRow(node: TurnNode): Row {
  const { blocked, tools } = gistOf(node);
  return {
    label: `Turn ${node.number}`,
    description: dotted(blocked && "blocked", plain(tools.join(", "), 60), describeSpan(node)),
    iconPath: node.end === undefined ? icon("loading~spin") : (iconOfDeeds(node) ?? icon("check")),
  };
}

function callRow(node: CallNode): Row {
  const { tool, summary, outcome, unsure, input } = node;
  const icons = {
    running: icon("loading~spin"),
    completed: iconOfDeeds(node) ?? icon(unsure ? "question" : "tools"),
    failed: icon("close"),
    blocked: iconOf("hard-block"),
    unfinished: icon("debug-stop"),
  };
  return {
    label: plain(tool),
    description: plain(describeCall(node)),
    iconPath: icons[outcome],
    contextValue: traits({ call: input }),
    explain: () =>
      card([facts({ [quoted(tool)]: summary || " ", "Not fully understood": unsure?.join("; ") })]),
  };
}

function eventRow(node: EventNode): Row {
  const { event, at, detail } = node.record;
  const power = isEventName(event) ? EVENTS[event] : undefined;
  const reach =
    power ?? (power === null ? "can only observe" : "may be able to intervene: this event is new");
  return {
    label: plain(event),
    description: plain(describeEvent(node), 120),
    iconPath: icon(power ? "zap" : power === null ? "eye" : "question"),
    explain: () =>
      card([`A handler ${reach}.`, facts({ At: new Date(at).toLocaleTimeString(), Detail: detail })]),
  };
}

function handlerRow(node: HandlerNode): Row {
  const { hook, said = [], threw, rewrote } = node.record;
  const declared = hook === DECLARED_RULES;
  const { file = hook, line = 1 } = [threw, ...said].find((place) => place?.file) ?? {};
  const open = rewrote ? running("showRewrite", { node }) : running("openPlace", { file, line });
  return {
    label: plain(nameOfHook(hook)),
    description: describeHandler(node),
    iconPath: iconOfDeeds(node) ?? icon("symbol-event"),
    contextValue: traits({ rewrote }),
    click: declared && !rewrote ? undefined : open,
    explain: () =>
      card([
        ...said.map(({ text }) => quoted(text)),
        facts({ Threw: threw?.message, Source: declared ? "hooklens.jsonc" : `${shortPath(file)}:${line}` }),
      ]),
  };
}

/** The weightiest thing that a handler at or under the node did, which is what a reader looks for. */
function iconOfDeeds(node: LifecycleNode): vscode.ThemeIcon | undefined {
  const { threw, level, rewrote } = gistOf(node);
  if (threw) return warningIcon("error");
  if (level !== "off") return iconOf(level);
  return rewrote ? icon("diff") : undefined;
}
