/** A hit in its file: a gutter icon, a tint on its lines, the message after the first, and a hover. */
import * as vscode from "vscode";
import { type Level, LEVELS } from "../../pi-bridge/levels.ts";
import { oneLine } from "../../pi-bridge/text.ts";
import type { Store } from "../window/store.ts";
import { headlineOf } from "../window/wording.ts";
import { hitCard } from "./cards.ts";
import { colourOf } from "./levels.ts";
import type { Mark, Marks } from "./marks.ts";

const MAX_MESSAGE = 160;

export function showDecorations(store: Store, marks: Marks, media: vscode.Uri): vscode.Disposable {
  const styles = LEVELS.filter((level) => level !== "off").map((level) => styleOf(level, media));

  function draw(editor: vscode.TextEditor): void {
    const { document } = editor;
    const all = marks.in(document);
    const withMessages = vscode.workspace.getConfiguration("hooklens").get("marks.message");
    // A line has room for one icon and one message, so its strictest mark speaks.
    const byLine = Map.groupBy(all, (mark) => mark.line);
    const leaders = all.filter((mark) => byLine.get(mark.line)?.[0] === mark);

    for (const { level, head, tint } of styles) {
      const own = leaders.filter(({ hit }) => hit.level === level);
      const heads = own.map((mark) => {
        const { end } = document.lineAt(mark.line).range;
        const contentText = messageOf(mark, (byLine.get(mark.line)?.length ?? 1) - 1);
        return {
          range: new vscode.Range(end, end),
          renderOptions: withMessages ? { after: { contentText } } : {},
        };
      });
      editor.setDecorations(head, heads);
      editor.setDecorations(
        tint,
        own.flatMap(({ lines }) => (lines ? new vscode.Range(lines.first, 0, lines.last, 0) : [])),
      );
    }
  }

  function provideHover(document: vscode.TextDocument, { line }: vscode.Position): vscode.Hover | undefined {
    const here = marks.in(document).filter((mark) => mark.line <= line && line <= (mark.lines?.last ?? 0));
    const cards = here.map((mark) => hitCard(store, mark, mark.hitIds.length, marks.actionsOf(mark)));
    return cards.length > 0 ? new vscode.Hover(cards, document.lineAt(line).range) : undefined;
  }

  const drawAll = (): void => vscode.window.visibleTextEditors.forEach(draw);
  return vscode.Disposable.from(
    ...styles.flatMap(({ head, tint }) => [head, tint]),
    marks.onDidChange(drawAll),
    vscode.window.onDidChangeVisibleTextEditors(drawAll),
    vscode.languages.registerHoverProvider({ scheme: "file" }, { provideHover }),
  );
}

function messageOf({ hit, hitIds }: Mark, others: number): string {
  const times = hitIds.length > 1 ? ` ×${hitIds.length}` : "";
  return `${oneLine(headlineOf(hit), MAX_MESSAGE)}${times}${others > 0 ? ` (+${others} more)` : ""}`;
}

interface Style {
  level: Level;
  head: vscode.TextEditorDecorationType;
  tint: vscode.TextEditorDecorationType;
}

function styleOf(level: Level, media: vscode.Uri): Style {
  const head = vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.joinPath(media, "levels", `${level}.svg`),
    gutterIconSize: "85%",
    after: { color: colourOf(level), margin: "0 0 0 3ch", fontStyle: "italic" },
  });
  const tint = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: colourOf(level, "Background"),
    overviewRulerColor: colourOf(level),
    overviewRulerLane: vscode.OverviewRulerLane.Center,
  });
  return { level, head, tint };
}
