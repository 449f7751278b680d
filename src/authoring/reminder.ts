import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Layout } from "../../pi-bridge/layout.ts";
import { type Change, changeOf, Refusal } from "./change.ts";
import { lineEndOf, readText } from "./files.ts";
import type { Rule } from "./rule.ts";

/** Pi reads only the first of these in a folder, so a new AGENTS.md would hide a CLAUDE.md. */
const CONTEXT_FILES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

/** Puts a rule's message where the model reads it before it acts: the project's context file, or the personal one. */
export function planReminder(layout: Layout, { name, scope, message }: Rule): Change {
  const sentence = oneLine(message);
  if (!sentence) throw new Refusal(`${name} has no message to add.`);
  const folder = scope === "project" ? layout.root : layout.agentDir;
  const file = CONTEXT_FILES.map((each) => join(folder, each)).find(existsSync) ?? join(folder, "AGENTS.md");
  const before = readText(file);
  const text = before ?? "";
  if (oneLine(text).toLowerCase().includes(sentence.toLowerCase()))
    return changeOf(`The message of ${name} is already in ${file}.`);
  const after = text + `${gapAfter(text)}- ${sentence}\n`.replaceAll("\n", lineEndOf(text));
  return changeOf(
    `Added the message of ${name} to ${file}.`,
    [{ file, before, after }],
    ["Pi reads this file when it starts or reloads."],
  );
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** A list item joins a list that ends the text, and stands apart from anything else. */
function gapAfter(text: string): string {
  const body = text.trimEnd();
  if (!body) return "";
  const wanted = body.startsWith("- ", body.lastIndexOf("\n") + 1) ? 1 : 2;
  return "\n".repeat(Math.max(0, wanted - text.slice(body.length).split("\n").length + 1));
}
