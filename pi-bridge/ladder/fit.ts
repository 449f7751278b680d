import { oneLine } from "../text.ts";

/** The rows that Pi's dialog and footer take, besides the text, with some to spare for wrapping at words. */
const OTHER_ROWS = 16;
const MIN_ROWS = 4;

/**
 * Paragraphs, cut to what a dialog in the terminal has room for. Pi cuts a taller one at the bottom, where the choices
 * are, and Enter would then allow a call unseen.
 */
export function fitToScreen(
  paragraphs: readonly string[],
  { columns = 80, rows = 24 }: Partial<Pick<NodeJS.WriteStream, "columns" | "rows">>,
): string[] {
  const room = Math.max(rows - OTHER_ROWS, MIN_ROWS);
  const width = Math.max(columns - 4, 10);
  const heightOf = (text: string): number =>
    text.split("\n").reduce((sum, line) => sum + Math.ceil((line.length + 1) / width), 0);
  if (heightOf(paragraphs.join("\n")) <= room) return [...paragraphs];
  const shown = paragraphs.slice(0, room);
  return shown.map((text) => oneLine(text, width * Math.floor(room / shown.length)));
}
