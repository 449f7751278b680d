import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import type { Hit, Place, Span } from "../../pi-bridge/hit.ts";
import { rank } from "../../pi-bridge/levels.ts";
import { remembered } from "../../pi-bridge/maps.ts";
import { realPath } from "../authoring/files.ts";
import { inSlices } from "../sessions/turns.ts";
import { pathWithin } from "../sessions/workspace.ts";
import { type LineRange, Lines, Tracker } from "../window/anchors.ts";
import type { ListedHit } from "../window/hit-log.ts";
import type { Store } from "../window/store.ts";
import { plain } from "../window/text.ts";
import { throttled } from "../window/throttle.ts";
import { headlineOf } from "../window/wording.ts";
import { keyOf } from "./files.ts";
import { type Action, action, canHardBlock } from "./target.ts";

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

interface MarkedFile {
  file: string;
  /** Newest first. */
  hits: (ListedHit & { place: Place })[];
}

interface Followed {
  lines?: Lines;
  trackers: WeakMap<Span, Tracker>;
  /** Those that the document's marks rest on, and so must hear of its changes. */
  active: Set<Tracker>;
}

/** Which hits are marked, and where their lines are now. */
export class Marks implements vscode.Disposable {
  readonly #store: Store;
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #announce = throttled(REST_MS, async () => {
    if (this.#stale) this.#files = await this.#collect();
    if (this.#files.size > 0) this.#disk ??= watchDisk(this.#announce);
    this.#changed.fire();
  });
  readonly #followed = new WeakMap<vscode.TextDocument, Followed>();
  readonly #renames: { at: number; from: string; to: string }[] = [];
  readonly #subscriptions: vscode.Disposable;
  #files = new Map<string, MarkedFile>();
  #disk: vscode.Disposable | undefined;
  #stale = false;
  #since: number | undefined;

  constructor(store: Store) {
    this.#store = store;
    const reset = (): void => {
      this.#stale = true;
      this.#since = undefined;
      this.#announce();
    };
    store.hits.on("changed", reset);
    store.projects.on("changed", reset);
    this.#subscriptions = vscode.Disposable.from(
      this.#changed,
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("hooklens") && reset()),
      vscode.workspace.onDidChangeTextDocument((event) => this.#follow(event)),
      vscode.workspace.onDidRenameFiles(({ files }) => {
        for (const { oldUri, newUri } of files)
          this.#renames.push({ at: Date.now(), from: entryOf(oldUri), to: entryOf(newUri) });
        reset();
      }),
      vscode.workspace.onDidOpenTextDocument(this.#announce),
    );
  }

  *newest(count: number): Generator<ListedHit> {
    for (const listed of this.#store.hits.all) {
      if (count === 0 || !this.#isRecent(listed.hit)) return;
      if (!this.shows(listed.hit)) continue;
      count--;
      yield listed;
    }
  }

  /** A hit is marked while it is recent and not dismissed. An automation acts on nearly every file, so it marks none. */
  shows(hit: Hit): boolean {
    return this.#isRecent(hit) && hit.kind !== "automation" && !this.#store.hits.isDismissed(hit);
  }

  get files(): ReadonlyMap<string, MarkedFile> {
    return this.#files;
  }

  /** Where a hit's file is now, after whatever this window has renamed since. */
  fileOf({ at }: Hit, { file }: Place): string {
    return this.#renames.reduce((path, rename) => {
      const rest = rename.at > at ? pathWithin(rename.from, path) : undefined;
      return rest === undefined ? path : join(rename.to, rest);
    }, file);
  }

  /** A document's marks, the strictest first. */
  in(document: vscode.TextDocument): Mark[] {
    const marked = this.files.get(keyOf(document));
    if (!marked) this.#followed.delete(document);
    else this.#followed.get(document)?.active.clear();
    return marksOf(marked, (hit, span) => this.locate(document, hit, span));
  }

  /** A closed file's marks, at the lines that the hits recorded. */
  inClosed(key: string): Mark[] {
    return marksOf(this.files.get(key), (hit, { before, after }) => {
      const { line } = hit.outcome === "ran" ? after : before;
      return { first: line, last: line };
    });
  }

  locate(document: vscode.TextDocument, hit: Hit, span: Span): LineRange {
    const followed = remembered(this.#followed, document, (): Followed => ({
      trackers: new WeakMap(),
      active: new Set(),
    }));
    const tracker = remembered(followed.trackers, span, () => new Tracker(span, hit.outcome === "ran"));
    followed.active.add(tracker);
    followed.lines ??= new Lines(document.lineCount, (line) => document.lineAt(line).text);
    return tracker.locate(followed.lines, document.isDirty);
  }

  /** What is offered wherever a hit shows in a file: as CodeLens, in the hover and as quick fixes. */
  actionsOf({ hit, ruleKey, hitIds }: Mark): Action[] {
    const dismiss = action("Dismiss", "dismissHit", { hitIds });
    if (!vscode.workspace.isTrusted) return [dismiss];
    const rule = this.#store.projects.rule(ruleKey)?.rule;
    return [
      ...(hit.outcome === "waiting" ? [action("Answer", "answer", {})] : []),
      ...(rule && canHardBlock(rule) ? [action("Hard block", "hardBlock", { ruleKey })] : []),
      ...(rule ? [action("Change level", "setLevel", { ruleKey })] : []),
      dismiss,
    ];
  }

  dispose(): void {
    this.#subscriptions.dispose();
    this.#disk?.dispose();
  }

  async #collect(): Promise<Map<string, MarkedFile>> {
    this.#stale = false;
    const files = new Map<string, MarkedFile>();
    await inSlices(this.newest(MAX_FILES * MAX_HITS_IN_FILE), ({ hit, ruleKey }) => {
      for (const place of hit.places) {
        const file = this.fileOf(hit, place);
        const key = keyOf(file);
        if (!files.has(key) && files.size < MAX_FILES) files.set(key, { file, hits: [] });
        const hits = files.get(key)?.hits;
        if (hits && hits.length < MAX_HITS_IN_FILE) hits.push({ hit, ruleKey, place });
      }
    });
    return files;
  }

  #isRecent({ at }: Hit): boolean {
    return at > (this.#since ??= markedSince());
  }

  #follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const followed = this.#followed.get(document);
    if (!followed || contentChanges.length === 0) return;
    followed.lines = undefined;
    for (const change of contentChanges) for (const tracker of followed.active) tracker.follow(change);
    this.#announce();
  }
}

export function messageOf({ hit, hitIds }: Mark, length?: number): string {
  return plain(headlineOf(hit), length) + (hitIds.length > 1 ? ` ×${hitIds.length}` : "");
}

/** A hit comes before its call makes the file, and outlasts it. VS Code watches the workspace anyway. */
function watchDisk(changed: () => void): vscode.Disposable {
  const disk = vscode.workspace.createFileSystemWatcher("**", false, true, false);
  return vscode.Disposable.from(disk, disk.onDidCreate(changed), disk.onDidDelete(changed));
}

/** The real path of a name, whether or not anything is there by that name. */
function entryOf({ fsPath }: vscode.Uri): string {
  return join(realPath(dirname(fsPath)), basename(fsPath));
}

function markedSince(): number {
  const hours = vscode.workspace.getConfiguration("hooklens").get("marks.hours", 0);
  return hours > 0 ? Date.now() - hours * 3_600_000 : Infinity;
}

function marksOf(marked: MarkedFile | undefined, locate: (hit: Hit, span: Span) => LineRange): Mark[] {
  const marks = new Map<string, Mark>();
  for (const { hit, ruleKey, place } of marked?.hits ?? []) {
    const ranges = place.spans.length > 0 ? place.spans.map((span) => locate(hit, span)) : [undefined];
    for (const lines of ranges) {
      const line = lines?.first ?? 0;
      const { hitIds } = remembered(marks, `${line} ${ruleKey}`, () => ({
        hit,
        ruleKey,
        lines,
        line,
        hitIds: [],
      }));
      if (!hitIds.includes(hit.id)) hitIds.push(hit.id);
    }
  }
  return [...marks.values()].sort((a, b) => rank(b.hit.level) - rank(a.hit.level));
}
