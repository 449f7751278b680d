/** A hit in its file: a gutter icon, a tint on its lines, the message after the first, and a hover. */
import * as vscode from "vscode";
import type { Level } from "../../pi-bridge/levels.ts";
import type { Store } from "../window/store.ts";
import { hitCard } from "./cards.ts";
import { colourOf } from "./levels.ts";
import { type Mark, type Marks, messageOf } from "./marks.ts";

const MAX_MESSAGE = 160;

export function showDecorations(store: Store, marks: Marks, media: vscode.Uri): vscode.Disposable {
  /** Each is made when its level is first drawn. */
  const styles = new Map<Level, Style>();

  /** What each editor was last sent. An edit moves its decorations, so they count as new after one. */
  const sent = new WeakMap<vscode.TextEditor, string>();

  function draw(editor: vscode.TextEditor): void {
    const captions = captionsOf(marks.in(editor.document));
    const looks = JSON.stringify([editor.document.version, captions]);
    if (sent.get(editor) === looks) return;
    sent.set(editor, looks);
    for (const { level } of captions) if (!styles.has(level)) styles.set(level, styleOf(level, media));
    for (const [level, { head, tint }] of styles) {
      const own = captions.filter((caption) => caption.level === level);
      const heads = own.map(({ line, contentText }) => {
        const { end } = editor.document.lineAt(line).range;
        return { range: new vscode.Range(end, end), renderOptions: { after: { contentText } } };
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
    { dispose: () => styles.forEach(({ head, tint }) => vscode.Disposable.from(head, tint).dispose()) },
    marks.onDidChange(drawAll),
    vscode.window.onDidChangeVisibleTextEditors(drawAll),
    vscode.languages.registerHoverProvider({ scheme: "file" }, { provideHover }),
  );
}

interface Caption extends Pick<Mark, "line" | "lines"> {
  level: Level;
  contentText: string | undefined;
}

/** A line has room for one icon and one message, so its strictest mark speaks. */
function captionsOf(marks: Mark[]): Caption[] {
  const withMessages = vscode.workspace.getConfiguration("hooklens").get("marks.message");
  return [...Map.groupBy(marks, ({ line }) => line).values()].flatMap(([mark, ...others]) => {
    if (!mark) return [];
    const more = others.length > 0 ? ` (+${others.length} more)` : "";
    const contentText = withMessages ? messageOf(mark, MAX_MESSAGE) + more : undefined;
    return { level: mark.hit.level, line: mark.line, lines: mark.lines, contentText };
  });
}

interface Style {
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
  return { head, tint };
}
