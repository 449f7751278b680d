import { basename } from "node:path";
import * as vscode from "vscode";
import { messageOf, printable } from "../../pi-bridge/text.ts";
import { type Change, isEmpty, Refusal, reverse } from "../authoring/change.ts";
import { realPath } from "../authoring/files.ts";
import type { Project } from "../project/project.ts";
import { liesIn } from "../sessions/workspace.ts";
import { keyOf, shortened } from "../views/files.ts";
import { type Buttons, notify } from "../views/notify.ts";
import { running } from "../views/target.ts";
import type { Texts } from "../views/texts.ts";
import type { Store } from "../window/store.ts";

interface Made {
  project: Project;
  change: Change;
}

/** The one way in which the editor changes a file: planned, cleared with the user where needed, made and reported. */
export class Changes {
  readonly #store: Store;
  readonly #texts: Texts;
  readonly #made: Made[] = [];

  constructor(store: Store, texts: Texts) {
    this.#store = store;
    this.#texts = texts;
  }

  /** `offer` gives further buttons for the report. */
  async make<C extends Change>(
    project: Project,
    plan: () => C,
    offer: (change: C) => Buttons = () => ({}),
  ): Promise<C> {
    const { change, warnings } = await this.#apply(project, plan);
    const made = { project, change };
    if (!isEmpty(change)) this.#made.push(made);
    this.#report(made, warnings, isEmpty(change) ? {} : { ...offer(change), Undo: () => this.undo(made) });
    return change;
  }

  async undo(made = this.#made.at(-1)): Promise<void> {
    if (!made || !this.#made.includes(made)) return notify("info", "There is no rule change to undo.");
    const { project } = made;
    const { change, warnings } = await this.#apply(project, () => reverse(made.change));
    this.#made.splice(this.#made.indexOf(made), 1);
    this.#report({ project, change }, warnings, {});
  }

  async #apply<C extends Change>(
    project: Project,
    plan: () => C,
  ): Promise<{ change: C; warnings: string[] }> {
    try {
      if (!vscode.workspace.isTrusted)
        throw new Refusal("Hooklens only watches until you trust this workspace.");
      // While a dialog is open the user can type again, so each is followed by a new look.
      for (let cleared = false; ;) {
        const change = plan();
        const unsaved = unsavedIn(change);
        if (unsaved) await saveFirst(unsaved);
        else if (change.alsoMoves.length > 0 && !cleared) cleared = await confirmNeighbours(change);
        // Even one that writes nothing is put in force, as a session may have missed it the first time.
        else return { change, warnings: await project.apply(change) };
      }
    } catch (error) {
      if (error instanceof vscode.CancellationError) throw error;
      throw new Refusal(shortened(messageOf(error), project.layout.root), { cause: error });
    } finally {
      // A checkbox that was ticked in vain has to be drawn back too.
      await this.#store.projects.refresh();
    }
  }

  #report({ project, change }: Made, warnings: string[], buttons: Buttons): void {
    const edit = change.edits.find(({ file }) => file === change.concerns?.hook?.file) ?? change.edits.at(-1);
    const diff =
      edit &&
      !change.concerns?.bridge &&
      (() =>
        this.#texts.compare(`${basename(edit.file)}: before ↔ after`, edit.file, edit.before, edit.after));
    const reloadable = warnings.length > 0 && this.#store.sessions.live.length > 0;
    const message = shortened([change.summary, ...change.notes, ...warnings].join(" "), project.layout.root);
    notify(warnings.length > 0 ? "warning" : "info", message, {
      "Reload Pi": reloadable && running("reloadPi"),
      "Show Diff": diff,
      ...buttons,
    });
  }
}

function unsavedIn({ edits, move }: Change): vscode.TextDocument | undefined {
  const edited = new Set(edits.map(({ file }) => keyOf(realPath(file))));
  const moved = (key: string): boolean => move !== undefined && liesIn(realPath(move.from), key);
  return vscode.workspace.textDocuments.find(
    (document) =>
      document.isDirty &&
      document.uri.scheme === "file" &&
      (edited.has(keyOf(document)) || moved(keyOf(document))),
  );
}

async function saveFirst(document: vscode.TextDocument): Promise<void> {
  const name = basename(document.fileName);
  await confirm(
    `${name} has unsaved changes.`,
    "Hooklens changes the file on disk, so it must be saved first.",
    "Save and Continue",
  );
  if (!(await document.save()) && document.isDirty)
    throw new Refusal(`${name} could not be saved, so nothing was changed.`);
}

async function confirmNeighbours({ alsoMoves, notes }: Change): Promise<true> {
  await confirm(`This also moves ${alsoMoves.join(", ")}.`, notes.join("\n"), "Move Them All");
  return true;
}

/** A modal dialog reads no markup in its text. */
async function confirm(message: string, detail: string, button: string): Promise<void> {
  const answer = await vscode.window.showWarningMessage(
    printable(message),
    { modal: true, detail: printable(detail) },
    button,
  );
  if (answer !== button) throw new vscode.CancellationError();
}
