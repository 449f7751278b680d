import type { Problem } from "../../pi-bridge/protocol.ts";

/** A reason why a rule is not running, or not as its author meant. */
export interface Finding extends Problem {
  /** A stable name for the kind of finding, such as `unknown-event`. */
  code: string;
  severity: "error" | "warning";
  /** The offending text. Left out, it is the whole line. */
  range?: Offsets;
  fix?: { title: string; replacements: (Offsets & { text: string })[] };
}

/** Offsets in UTF-16 code units, not counting a byte order mark, as an editor counts them. */
export interface Offsets {
  start: number;
  end: number;
}
