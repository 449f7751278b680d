import { basename } from "node:path";
import * as vscode from "vscode";
import { plain } from "../window/text.ts";

const SCHEME = "hooklens";
const MAX_TEXTS = 40;

/** Read-only documents that live in memory alone, for diffs and for text too long for a notification. */
export class Texts implements vscode.Disposable {
  readonly #texts = new Map<string, string>();
  readonly #provider = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => this.#texts.get(uri.query) ?? "This text is no longer in memory.",
  });
  #made = 0;

  async show(name: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(this.#add(name, text));
  }

  /** `name` gives both sides their language. */
  async compare(title: string, name: string, before = "", after = ""): Promise<void> {
    await vscode.commands.executeCommand(
      "vscode.diff",
      this.#add(name, before),
      this.#add(name, after),
      plain(title),
    );
  }

  dispose(): void {
    this.#provider.dispose();
  }

  #add(name: string, text: string): vscode.Uri {
    this.#texts.delete(String(this.#made - MAX_TEXTS));
    const query = String(this.#made++);
    this.#texts.set(query, text);
    return vscode.Uri.from({ scheme: SCHEME, path: `/${basename(name)}`, query });
  }
}
