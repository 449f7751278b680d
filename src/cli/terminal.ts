/** All output goes through here, so that text from a rule, a file name or the agent cannot steer the terminal. */
import { sep } from "node:path";
import { printable } from "../../pi-bridge/text.ts";

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** JSON escapes the first 32 control characters itself, but not the rest. */
export function printJson(value: unknown): void {
  const escape = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
  print(JSON.stringify(value, null, 2).replace(/[\u007f-\u009f]/g, escape));
}

/** Writes the paths in `text` that lie in the working directory as they are typed there. */
export function shorten(text: string): string {
  const folder = process.cwd() + sep;
  return ` ${text}`.replaceAll(` ${folder}`, " ").slice(1);
}

/** Lines up the columns, each cell on one line. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/\s*[\n\t]\s*/g, " ")));
  const widths = cells[0]?.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths?.[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** Asks only where a person can answer; a script goes on. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return true;
  const { createInterface } = await import("node:readline/promises");
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl+C and Ctrl+D reject.
  const answer = await reader.question(`${question} [y/N] `).catch(() => "");
  reader.close();
  return /^y(es)?$/i.test(answer.trim());
}
