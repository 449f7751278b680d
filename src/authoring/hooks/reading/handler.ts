import type { Voice } from "../../../../pi-bridge/hit.ts";
import type { Frame, Term, Value } from "../source/frames.ts";

export interface Handler {
  event: string;
  /** Its place among the hook's handlers for the event, from 0. */
  index: number;
  /** False where a loop or a condition around a `pi.on` may give it another index at run time. */
  indexHolds: boolean;
  /** The `pi.on` call, or the entry file as a whole where that call is out of sight. */
  registration: Term;
  /** Its run, unless its source is not at hand. */
  frame: Frame | undefined;
  /** That run, and those of the helpers that it calls. */
  runs: Frame[];
  sites: Site[];
  /** The objects that it can return. */
  results: Value[];
  /** The `runKey` of each run whose return value becomes the handler's. */
  deciders: Set<string>;
  /** The strongest voice in which code that could not be followed may speak. */
  unseen?: Voice | undefined;
}

/** A call that speaks, a `throw`, or an expression whose value is the handler's verdict. */
export interface Site extends Term {
  voice: Voice;
  message: Term | undefined;
  /** A confirmation's title, which says more than its message where that is only the command or a "Continue?". */
  title?: Term | undefined;
  /** A notice that is a warning or an error. */
  isWarning?: boolean;
  /** The verdict's `block`, where that is computed. */
  condition?: Term | undefined;
  /** The use of a variable through which the verdict is returned. */
  via?: Term | undefined;
}
