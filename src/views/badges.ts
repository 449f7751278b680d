/** A badge in the Explorer on each file that has marked hits. */
import * as vscode from "vscode";
import { strictest } from "../../pi-bridge/levels.ts";
import { plural } from "../../pi-bridge/text.ts";
import { realPath } from "../authoring/files.ts";
import { throttled } from "../window/throttle.ts";
import { Drawn } from "./drawn.ts";
import { keyOf } from "./files.ts";
import { colourOf } from "./levels.ts";
import type { Marks } from "./marks.ts";

const REST_MS = 300;

export function showBadges(marks: Marks): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri[]>();
  const drawn = new Drawn<vscode.FileDecoration>();

  // Naming each file, and not just "all", is what carries a badge up to a folder that is closed.
  const redraw = throttled(REST_MS, async () => {
    const changes = await drawn.changesFor(marks.files.values(), badgeOf);
    if (changes.length > 0) changed.fire(changes.map(([uri]) => uri));
  });

  function badgeOf(file: string): vscode.FileDecoration | undefined {
    const hits = marks.files.get(keyOf(file))?.hits.map(({ hit }) => hit);
    return (
      hits && {
        badge: hits.some(({ outcome }) => outcome === "blocked") ? "⊘" : "!",
        tooltip: `Hooklens: ${plural(hits.length, "hit")}`,
        color: colourOf(strictest(hits.map(({ level }) => level))),
        propagate: true,
      }
    );
  }

  function provideFileDecoration({ scheme, fsPath }: vscode.Uri): vscode.FileDecoration | undefined {
    return marks.files.size > 0 && scheme === "file" ? badgeOf(realPath(fsPath)) : undefined;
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
