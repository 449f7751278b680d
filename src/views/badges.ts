/** A badge in the Explorer on each file that has marked hits. */
import * as vscode from "vscode";
import { strictest } from "../../pi-bridge/levels.ts";
import { plural } from "../../pi-bridge/text.ts";
import { realPath } from "../authoring/files.ts";
import { throttled } from "../window/throttle.ts";
import { Drawn } from "./drawn.ts";
import { keyOf, uriOf } from "./files.ts";
import { colourOf } from "./levels.ts";
import type { MarkedFile, Marks } from "./marks.ts";

const REST_MS = 300;

export function showBadges(marks: Marks): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  const drawn = new Drawn<vscode.FileDecoration>();

  // Naming each file, and not just "all", is what carries a badge up to a folder that is closed.
  const redraw = throttled(REST_MS, () => {
    const changes = drawn.changesFor(
      [...marks.files.values()].map((each) => [uriOf(each.file), badgeOf(each)]),
    );
    if (changes.length > 0) changed.fire(changes.map(([uri]) => uri));
  });

  function provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    if (marks.files.size === 0 || uri.scheme !== "file") return undefined;
    const marked = marks.files.get(keyOf(realPath(uri.fsPath)));
    return marked && badgeOf(marked);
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

function badgeOf({ hits }: MarkedFile): vscode.FileDecoration {
  return {
    badge: hits.some(({ hit }) => hit.outcome === "blocked") ? "⊘" : "!",
    tooltip: `Hooklens: ${plural(hits.length, "hit")}`,
    color: colourOf(strictest(hits.map(({ hit }) => hit.level))),
    propagate: true,
  };
}
