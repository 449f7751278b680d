/** A badge in the Explorer on each file that has marked hits. */
import * as vscode from "vscode";
import { strictest } from "../../pi-bridge/levels.ts";
import { plural } from "../../pi-bridge/text.ts";
import { realPath } from "../authoring/files.ts";
import { throttled } from "../window/throttle.ts";
import { keyOf, uriOf } from "./files.ts";
import { colourOf } from "./levels.ts";
import type { MarkedFile, Marks } from "./marks.ts";

const REST_MS = 300;

export function showBadges(marks: Marks): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  let shown: ReadonlyMap<string, MarkedFile> = new Map();

  // Naming each file, and not just "all", is what carries a badge up to a folder that is closed.
  const redraw = throttled(REST_MS, () => {
    if (marks.files === shown) return;
    const touched = new Map([...shown, ...marks.files]);
    shown = marks.files;
    changed.fire([...touched.values()].map(({ file }) => uriOf(file)));
  });

  function provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    const hits =
      shown.size > 0 && uri.scheme === "file" ? shown.get(keyOf(realPath(uri.fsPath)))?.hits : undefined;
    if (!hits) return undefined;
    return {
      badge: hits.some(({ hit }) => hit.outcome === "blocked") ? "⊘" : "!",
      tooltip: `Hooklens: ${plural(hits.length, "hit")}`,
      color: colourOf(strictest(hits.map(({ hit }) => hit.level))),
      propagate: true,
    };
  }

  return vscode.Disposable.from(
    changed,
    marks.onDidChange(redraw),
    vscode.window.registerFileDecorationProvider({
      provideFileDecoration,
      onDidChangeFileDecorations: changed.event,
    }),
  );
}
