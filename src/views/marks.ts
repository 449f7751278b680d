import * as vscode from "vscode";
import type { Hit, Place, Span } from "../../pi-bridge/hit.ts";
import { rank } from "../../pi-bridge/levels.ts";
import { type LineRange, Lines, Tracker } from "../window/anchors.ts";
import type { ListedHit } from "../window/hit-log.ts";
import type { Store } from "../window/store.ts";
import { throttled } from "../window/throttle.ts";
import { keyOf } from "./files.ts";
import { type Action, hitActions } from "./target.ts";

/** Past these, marks would bury the code. The Hits view has every hit. */
const MAX_FILES = 200;
const MAX_HITS_IN_FILE = 50;
const REST_MS = 10;

/** The hits of one rule that begin on one line. The newest speaks for them all. */
export interface Mark extends ListedHit {
  /** Undefined for a hit on the file as a whole, which is shown on the first line. */
  lines: LineRange | undefined;
  line: number;
  hitIds: string[];
}

export interface MarkedFile {
  file: string;
  /** Newest first. */
  hits: (ListedHit & { place: Place })[];
}

interface Followed {
  lines: Lines | undefined;
  trackers: WeakMap<Span, Tracker>;
  /** Those that the document's marks rest on, and so must hear of its changes. */
  active: Set<Tracker>;
}

/** Which hits are marked, and where their lines are now. */
export class Marks implements vscode.Disposable {
  readonly #store: Store;
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #announce = throttled(REST_MS, () => this.#changed.fire());
  readonly #followed = new WeakMap<vscode.TextDocument, Followed>();
  readonly #subscriptions: vscode.Disposable;
  #files: Map<string, MarkedFile> | undefined;
  #since: number | undefined;

  constructor(store: Store) {
    this.#store = store;
    const reset = (): void => {
      this.#files = this.#since = undefined;
      this.#announce();
    };
    store.hits.on("changed", reset);
    store.projects.on("changed", reset);
    this.#subscriptions = vscode.Disposable.from(
      this.#changed,
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("hooklens") && reset()),
      vscode.workspace.onDidChangeTextDocument((event) => this.#follow(event)),
      vscode.workspace.onDidOpenTextDocument(
        (document) => this.files.has(keyOf(document)) && this.#announce(),
      ),
    );
  }

  /** Newest first. */
  get hits(): ListedHit[] {
    return this.#store.hits.all.filter(({ hit }) => this.shows(hit));
  }

  /** A hit is marked while it is recent and not dismissed. An automation acts on nearly every file, so it marks none. */
  shows(hit: Hit): boolean {
    this.#since ??= markedSince();
    return hit.at > this.#since && hit.kind !== "automation" && !this.#store.hits.isDismissed(hit);
  }

  get files(): ReadonlyMap<string, MarkedFile> {
    if (this.#files) return this.#files;
    const files = new Map<string, MarkedFile>();
    for (const listed of this.hits) {
      for (const place of listed.hit.places) {
        const key = keyOf(place.file);
        if (!files.has(key) && files.size < MAX_FILES) files.set(key, { file: place.file, hits: [] });
        const hits = files.get(key)?.hits;
        if (hits && hits.length < MAX_HITS_IN_FILE) hits.push({ ...listed, place });
      }
    }
    return (this.#files = files);
  }

  /** A document's marks, the strictest first. */
  in(document: vscode.TextDocument): Mark[] {
    const marked = this.files.get(keyOf(document));
    if (!marked) this.#followed.delete(document);
    else this.#followed.get(document)?.active.clear();
    return marked ? marksOf(marked, (hit, span) => this.locate(document, hit, span)) : [];
  }

  /** A closed file's marks, at the lines that the hits recorded. */
  inClosed(marked: MarkedFile): Mark[] {
    return marksOf(marked, (hit, { before, after }) => {
      const { line } = hit.outcome === "ran" ? after : before;
      return { first: line, last: line };
    });
  }

  locate(document: vscode.TextDocument, hit: Hit, span: Span): LineRange {
    const followed = this.#followed.get(document) ?? {
      lines: undefined,
      trackers: new WeakMap(),
      active: new Set(),
    };
    this.#followed.set(document, followed);
    const tracker = followed.trackers.get(span) ?? new Tracker(span, hit.outcome === "ran");
    followed.trackers.set(span, tracker);
    followed.active.add(tracker);
    followed.lines ??= new Lines(document.lineCount, (line) => document.lineAt(line).text);
    return tracker.locate(followed.lines);
  }

  actionsOf({ hit, ruleKey, hitIds }: Mark): Action[] {
    return hitActions(this.#store.projects.rule(ruleKey), hitIds, hit.outcome === "waiting");
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const followed = this.#followed.get(document);
    if (!followed || contentChanges.length === 0) return;
    followed.lines = undefined;
    for (const change of contentChanges) for (const tracker of followed.active) tracker.follow(change);
    this.#announce();
  }
}

function markedSince(): number {
  const hours = vscode.workspace.getConfiguration("hooklens").get("marks.hours", 0);
  return hours > 0 ? Date.now() - hours * 3_600_000 : Infinity;
}

function marksOf({ hits }: MarkedFile, locate: (hit: Hit, span: Span) => LineRange): Mark[] {
  const marks = new Map<string, Mark>();
  for (const { hit, ruleKey, place } of hits) {
    const ranges = place.spans.length > 0 ? place.spans.map((span) => locate(hit, span)) : [undefined];
    for (const lines of ranges) {
      const line = lines?.first ?? 0;
      const key = `${line} ${ruleKey}`;
      const mark = marks.get(key) ?? { hit, ruleKey, lines, line, hitIds: [] };
      if (!mark.hitIds.includes(hit.id)) mark.hitIds.push(hit.id);
      marks.set(key, mark);
    }
  }
  return [...marks.values()].sort((a, b) => rank(b.hit.level) - rank(a.hit.level));
}
