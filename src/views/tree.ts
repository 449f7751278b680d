import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { throttled } from "../window/throttle.ts";
import type { Target } from "./target.ts";

export interface Row extends Omit<vscode.TreeItem, "command">, Target {
  children?: () => Row[] | Promise<Row[]>;
  click?: () => unknown;
  /** Makes the tooltip, when the pointer asks for it. */
  explain?: () => vscode.MarkdownString;
  /** Asks to be scrolled into view, once for each id. */
  current?: boolean;
}

/** VS Code sends every row of a list to its window, so a long list is shown a page at a time. */
const PAGE = 100;
/** VS Code puts off a redraw until it has had 200 ms of quiet, so a faster pace would starve it. */
const REST_MS = 300;
/** While VS Code fetches a list again, it cannot say which row is selected. */
const SELECTION = { tries: 100, restMs: 20 };

/** A tree view whose rows are described afresh on each redraw. VS Code is told only of those that differ. */
export class Tree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  readonly view: vscode.TreeView<Row>;
  readonly #changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly redraw = throttled(REST_MS, () => this.#redraw());
  readonly #root: Row;
  readonly #shown = new WeakMap<Row, Row[]>();
  readonly #parents = new WeakMap<Row, Row | undefined>();
  readonly #pageSizes = new Map<string, number>();
  /** One for all rows. VS Code forgets a command's arguments as it redraws their row, and a click then fails. */
  readonly #click: vscode.Command;
  readonly #subscriptions: vscode.Disposable;
  #scrolledTo: string | undefined;

  constructor(name: string, roots: NonNullable<Row["children"]>) {
    this.#root = { children: roots };
    this.#click = { title: "Open", command: `hooklens.${name}.click` };
    this.view = vscode.window.createTreeView(`hooklens.${name}`, {
      treeDataProvider: this,
      manageCheckboxStateManually: true,
    });
    this.#subscriptions = vscode.Disposable.from(
      this.view,
      this.#changed,
      vscode.commands.registerCommand(this.#click.command, () => this.#clickSelected()),
    );
  }

  /** The rows for the first or the last page of `items`, with a row that shows more in place of the rest. */
  page<T>(
    list: string,
    items: readonly T[],
    rowOf: (item: T) => Row,
    keep: "first" | "last" = "first",
  ): Row[] {
    const size = this.#pageSizes.get(list) ?? PAGE;
    if (items.length <= size) return items.map(rowOf);
    const more: Row = {
      id: `more than ${size} of ${list}`,
      label: keep === "first" ? "Show more" : "Show earlier",
      description: `${items.length - size} not shown`,
      iconPath: new vscode.ThemeIcon("ellipsis"),
      click: () => {
        this.#pageSizes.set(list, size * 2);
        this.redraw();
      },
    };
    return keep === "first"
      ? [...items.slice(0, size).map(rowOf), more]
      : [more, ...items.slice(-size).map(rowOf)];
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    const holder = parent ?? this.#root;
    const rows = (await holder.children?.()) ?? [];
    this.#shown.set(holder, rows);
    for (const row of rows) this.#parents.set(row, parent);
    const current = rows.find((row) => row.current);
    if (current) setTimeout(() => this.#scrollTo(current));
    return rows;
  }

  getParent(row: Row): Row | undefined {
    return this.#parents.get(row);
  }

  /** The row itself, so that a tick that VS Code records in it counts as a difference. */
  getTreeItem(row: Row): vscode.TreeItem {
    return Object.assign(row, { command: row.click && this.#click });
  }

  resolveTreeItem(item: vscode.TreeItem, row: Row): vscode.TreeItem {
    return { label: item.label, command: item.command, tooltip: row.explain?.() };
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  async #clickSelected(): Promise<void> {
    for (let tries = SELECTION.tries; tries > 0 && this.view.selection.length === 0; tries--)
      await sleep(SELECTION.restMs);
    await this.view.selection[0]?.click?.();
  }

  async #redraw(): Promise<void> {
    if (!this.#shown.has(this.#root)) return;
    const stale = this.view.visible ? await this.#staleUnder(this.#root) : [this.#root];
    for (const row of stale) this.#shown.delete(row);
    if (stale.length > 0) this.#changed.fire(stale[0] === this.#root ? undefined : stale);
  }

  /** Brings the rows that are shown up to date, and gives those that VS Code must fetch again. */
  async #staleUnder(parent: Row): Promise<Row[]> {
    const shown = this.#shown.get(parent);
    if (!shown) return [];
    const fresh = (await parent.children?.()) ?? [];
    if (identityOf(fresh) !== identityOf(shown)) return [parent];
    const stale: Row[] = [];
    for (const [index, row] of shown.entries()) {
      const before = looksOf(row);
      Object.assign(row, fresh[index]);
      if (looksOf(row) !== before) stale.push(row);
      else if (this.#shown.has(row)) stale.push(...(await this.#staleUnder(row)));
    }
    return stale;
  }

  /** A user who has selected a row is reading it, and is left there. */
  #scrollTo(row: Row): void {
    if (row.id === this.#scrolledTo || !this.view.visible || this.view.selection.length > 0) return;
    this.#scrolledTo = row.id;
    // It fails if a redraw has taken the row away, and then there is nothing to show.
    this.view.reveal(row, { select: false }).then(undefined, () => {});
  }
}

export function branch(expanded: boolean, children: NonNullable<Row["children"]>): Row {
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return { collapsibleState: expanded ? Expanded : Collapsed, children };
}

function identityOf(rows: Row[]): string {
  return rows.map((row) => row.id ?? looksOf(row)).join("\n");
}

function looksOf(row: Row): string {
  const { label, description, iconPath, contextValue, checkboxState, collapsibleState } = row;
  return JSON.stringify([label, description, iconPath, contextValue, checkboxState, collapsibleState]);
}
