/** Reads Pi's decision on a project. Hooklens never makes or changes one. */
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { foldersUpFrom, type Layout } from "../../pi-bridge/layout.ts";

/** `undecided` is no fault: Pi asks at its next interactive start, and `--approve` answers for a script. */
export type Trust =
  { decision: "trusted" | "undecided" } | { decision: "refused"; file: string; line: number };

export function readTrust({ root, agentDir }: Layout): Trust {
  const store = readJson(join(agentDir, "trust.json"));
  const entries = (store.tree?.children ?? []).map(({ children = [] }) => children);
  for (const folder of foldersUpFrom(root)) {
    // `relative` compares as the platform does, and so without regard to letter case on Windows.
    const [, answer] = entries.find(([key]) => key && relative(String(key.value), folder) === "") ?? [];
    if (answer?.type === "boolean") return answer.value ? { decision: "trusted" } : refusedAt(store, answer);
  }
  const settings = readJson(join(agentDir, "settings.json"));
  const fallback = settings.tree && findNodeAtLocation(settings.tree, ["defaultProjectTrust"]);
  if (fallback?.value === "never") return refusedAt(settings, fallback);
  return { decision: fallback?.value === "always" ? "trusted" : "undecided" };
}

interface Json {
  file: string;
  text: string;
  tree?: Node | undefined;
}

/** Pi reports a fault in its own files; here it only means that they decide nothing. */
function readJson(file: string): Json {
  try {
    const text = new TextDecoder().decode(readFileSync(file));
    return { file, text, tree: parseTree(text) };
  } catch {
    return { file, text: "" };
  }
}

function refusedAt({ file, text }: Json, { offset }: Node): Trust {
  return { decision: "refused", file, line: text.slice(0, offset).split("\n").length };
}
