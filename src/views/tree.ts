import * as vscode from "vscode";
import { throttled } from "../window/throttle.ts";
import type { Target } from "./target.ts";

export interface Row extends vscode.TreeItem, Target {
  children?: () => Row[] | Promise<Row[]>;
  /** Makes the tooltip, when the pointer asks for it. */
  explain?: () => vscode.MarkdownString;
  /** Asks to be scrolled into view, once for each id. */
  current?: boolean;
}

/** VS Code sends every row to its window on each redraw, so a long list is shown a page at a time. */
const PAGE = 100;
/** VS Code puts off a redraw until it has had 200 ms of quiet, so a faster pace would starve it. */
const REST_MS = 300;

/** A tree view of rows that are made afresh on each redraw. */
export class Tree implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  readonly view: vscode.TreeView<Row>;
  readonly #changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly redraw = throttled(REST_MS, () => this.#changed.fire(undefined));
  readonly #id: string;
  readonly #roots: () => Row[];
  readonly #shown = new Map<string, number>();
  readonly #parents = new WeakMap<Row, Row | undefined>();
  readonly #showMore: vscode.Disposable;
  #scrolledTo: string | undefined;

  constructor(name: string, roots: () => Row[]) {
    this.#id = `hooklens.${name}`;
    this.#roots = roots;
    this.view = vscode.window.createTreeView(this.#id, {
      treeDataProvider: this,
      manageCheckboxStateManually: true,
    });
    this.#showMore = vscode.commands.registerCommand(
      `${this.#id}.showMore`,
      (list: string, count: number) => {
        this.#shown.set(list, count);
        this.redraw();
      },
    );
  }

  /** The rows for the first or the last page of `items`, with a row that shows more in place of the rest. */
  page<T>(
    list: string,
    items: readonly T[],
    rowOf: (item: T) => Row,
    keep: "first" | "last" = "first",
  ): Row[] {
    const count = this.#shown.get(list) ?? PAGE;
    if (items.length <= count) return items.map(rowOf);
    const title = keep === "first" ? "Show more" : "Show earlier";
    const more: Row = {
      label: title,
      description: `${items.length - count} not shown`,
      iconPath: new vscode.ThemeIcon("ellipsis"),
      command: { title, command: `${this.#id}.showMore`, arguments: [list, count * 2] },
    };
    return keep === "first"
      ? [...items.slice(0, count).map(rowOf), more]
      : [more, ...items.slice(-count).map(rowOf)];
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    const rows = (parent ? await parent.children?.() : this.#roots()) ?? [];
    for (const row of rows) this.#parents.set(row, parent);
    const current = rows.find((row) => row.current);
    if (current) setTimeout(() => this.#scrollTo(current));
    return rows;
  }

  getParent(row: Row): Row | undefined {
    return this.#parents.get(row);
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  resolveTreeItem(item: vscode.TreeItem, row: Row): vscode.TreeItem {
    item.tooltip = row.explain?.();
    return item;
  }

  dispose(): void {
    vscode.Disposable.from(this.view, this.#changed, this.#showMore).dispose();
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
