/** One file's text before and after a change, a byte order mark included. `undefined` means that there is no file. */
export interface FileEdit {
  file: string;
  before: string | undefined;
  after: string | undefined;
}

/** A change that is planned but not yet made, so that the user can be told of it first. */
export interface Change {
  /** One sentence that says what the change does and where it is written. */
  summary: string;
  /** Empty when there is nothing to change. */
  edits: FileEdit[];
  /** The names of other rules that move with this one. The user is told before the change is made. */
  alsoMoves: string[];
  /** Whatever else the user should know, such as why a level is stored and not written in the source. */
  notes: string[];
}

/** A request that cannot be met. Its message names the cause, and is shown to the user as it stands. */
export class Refusal extends Error {}
