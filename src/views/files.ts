/** Hits and rules name real paths, while a window may have opened the same files through a link. */
import { basename, sep } from "node:path";
import * as vscode from "vscode";
import { remembered } from "../../pi-bridge/maps.ts";
import { realPath, statOf } from "../authoring/files.ts";
import { foldName, pathWithin } from "../sessions/workspace.ts";
import { plain } from "../window/text.ts";

const keys = new WeakMap<object, string>();

/** Equal for every spelling of one file. */
export function keyOf(file: string | vscode.TextDocument | vscode.WorkspaceFolder): string {
  if (typeof file === "string") return foldName(file);
  const { uri } = file;
  return remembered(keys, file, () => (uri.scheme === "file" ? keyOf(realPath(uri.fsPath)) : uri.toString()));
}

export function documentOf(file: string): vscode.TextDocument | undefined {
  const key = keyOf(file);
  return vscode.workspace.textDocuments.find((document) => keyOf(document) === key);
}

/** The file as it is open, or as the Explorer knows it, so that it never opens twice under two names. */
export function uriOf(file: string): vscode.Uri {
  const document = documentOf(file);
  if (document) return document.uri;
  for (const folder of vscode.workspace.workspaceFolders ?? []) {
    const rest = pathWithin(keyOf(folder), file);
    if (rest !== undefined) return vscode.Uri.joinPath(folder.uri, rest);
  }
  return vscode.Uri.file(file);
}

export function shortPath(file: string): string {
  return vscode.workspace.asRelativePath(uriOf(file));
}

/** A project or a working directory, as the Explorer names it. */
export function folderName(folder: string): string {
  const open = vscode.workspace.workspaceFolders?.find((each) => keyOf(each) === keyOf(folder));
  return plain(open?.name ?? basename(folder), 40);
}

/** A sentence with the paths in it made relative to `root`. */
export function shortened(sentence: string, root: string): string {
  return sentence.replaceAll(root + sep, "");
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

/** Opens a file at a line, counted from 0. */
export async function showLine(file: string, line: number): Promise<void> {
  const selection = new vscode.Range(line, 0, line, 0);
  await vscode.commands.executeCommand("vscode.open", uriOf(file), { selection });
}

/** A line from 0, without its indentation where the document is open. */
export function textRange(document: vscode.TextDocument | undefined, line: number): vscode.Range {
  if (!document) return new vscode.Range(line, 0, line + 1, 0);
  const { range, lineNumber, firstNonWhitespaceCharacterIndex } = document.lineAt(
    Math.min(line, document.lineCount - 1),
  );
  return range.with({ start: new vscode.Position(lineNumber, firstNonWhitespaceCharacterIndex) });
}
