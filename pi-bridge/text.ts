import type { Problem } from "./protocol.ts";

/** `text` cut to `length` characters, the last of them an ellipsis if any were dropped. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

export function oneLine(text: string, length: number): string {
  return clip(
    text
      .slice(0, length * 4)
      .replace(/\s+/g, " ")
      .trim(),
    length,
  );
}

/** Takes out the control characters that a terminal would obey or that turn text round, and keeps line breaks and tabs. */
export function printable(text: string): string {
  // oxlint-disable-next-line no-control-regex
  return text.replace(/[\0-\x08\x0B-\x1F\x7F-\x9F\u202A-\u202E\u2066-\u2069]/g, "");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function located({ file, line, message }: Problem): string {
  return `${file}:${line}: ${message}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The text of a message's or a result's content, which is a string or a list of blocks. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content
    .flatMap((block?: { text?: unknown }) => (typeof block?.text === "string" ? block.text : []))
    .join("\n");
}
