/** Words from a user, a hook or the agent must stay words, wherever VS Code would read markup in them. */
import { oneLine, printable } from "../../pi-bridge/text.ts";

const WORD_JOINER = "\u2060";

/**
 * For labels, CodeLens and notifications, which draw `$(icon)` and `[text](command:...)`. Neither has an escape
 * that works everywhere, so an invisible character breaks them up.
 */
export function plain(text: string, length = 300): string {
  return inert(oneLine(text, length));
}

/** Plain text that links can follow. A bracket left open would make the words after it part of the first link. */
export function beforeLinks(text: string): string {
  return text.replace(/\[(?![^\]]*\])/g, "［");
}

/** For hovers. With all of its punctuation escaped, not even a bare address becomes a link. */
export function markdown(text: string): string {
  return inert(text)
    .replace(/[!-/:-@[-`{-~]/g, "\\$&")
    .replace(/\n\s*/g, "  \n");
}

function inert(text: string): string {
  return printable(text).replace(/([$\]])\(/g, `$1${WORD_JOINER}(`);
}

/** A link that runs a command. `label` must already be safe. */
export function commandLink(label: string, command: string, ...args: unknown[]): string {
  const query = encodeURIComponent(encodeURIComponent(JSON.stringify(args)));
  return `[${label}](command:${command}?${query.replaceAll("(", "%28").replaceAll(")", "%29")})`;
}
