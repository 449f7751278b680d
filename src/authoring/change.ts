import type { Scope } from "../../pi-bridge/layout.ts";

/** One file's text before and after a change, a byte order mark included. `undefined` means that there is no file. */
export interface FileEdit {
  file: string;
  before: string | undefined;
  after: string | undefined;
}

/** A file or folder that goes, as it is, to a path where there is nothing yet. */
export interface Move {
  from: string;
  to: string;
}

/** A change that is planned but not yet made, so that the user can be told of it first. */
export interface Change {
  /** One sentence that says what the change does and where it is written. */
  summary: string;
  /** In the order of writing. A bridge comes before the files that need it. */
  edits: FileEdit[];
  move?: Move | undefined;
  /** Whose running sessions must hear of it, and whether it is about a hook's level or about the bridge itself. */
  concerns?: { scope: Scope; hook?: { file: string; name: string }; bridge?: true } | undefined;
  /** The names of other rules that move with this one. The user is told before the change is made. */
  alsoMoves: string[];
  /** Whatever else the user should know, such as why a level is stored and not written in the source. */
  notes: string[];
}

/** A request that cannot be met. Its message names the cause, and is shown to the user as it stands. */
export class Refusal extends Error {}

/** A file changed between the plan and the write. A new plan may well succeed. */
export class Conflict extends Refusal {}

/** A change that moves no other rule. Edits that would leave their file as it is are dropped. */
export function changeOf(summary: string, edits: FileEdit[] = [], notes: string[] = []): Change {
  return { summary, edits: edits.filter(({ before, after }) => before !== after), alsoMoves: [], notes };
}

export function isEmpty({ edits, move }: Change): boolean {
  return edits.length === 0 && !move;
}

/** The change that undoes `change`. Like any other, it is refused if its files have changed in the meantime. */
export function reverse({ summary, edits, move, concerns }: Change): Change {
  const undone = edits.map(({ file, before, after }) => ({ file, before: after, after: before }));
  return {
    ...changeOf(`Undone: ${summary}`, undone.reverse()),
    move: move && { from: move.to, to: move.from },
    concerns,
  };
}
