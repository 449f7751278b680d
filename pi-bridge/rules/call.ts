/** What a call does to files and programs. */
import { fileURLToPath } from "node:url";
import type { Surroundings } from "../shell/analysis.ts";
import type { Access, Effects } from "../shell/effects.ts";
import { entryAt } from "../shell/files/disk.ts";
import { expandHome, resolvePath, type Host } from "../shell/files/paths.ts";
import { analyseBash, analyseDeeds, analysePowerShell } from "../shell/index.ts";
import { searchOf } from "./grep-tool.ts";
import { deedsOf } from "./other-tools.ts";

export interface Call {
  tool: string;
  input: Record<string, unknown>;
  cwd: string;
}

const FILE_TOOLS: ReadonlySet<string> = new Set(["read", "write", "edit", "grep"]);
/** The keys under which a tool with the name of one of Pi's may name another folder or more files. */
const MORE_KEYS = ["cwd", "workdir", "multi", "files", "paths", "patch"];

export function effectsOf(call: Call, host: Host, wrappers: readonly string[]): Effects {
  const around: Surroundings = { host, wrappers, cwd: resolvePath(host, call.cwd, call.cwd) };
  const own = effectsOfOwn(call, around);
  if (!own) return effectsOfOther(call, around);
  if (!MORE_KEYS.some((key) => key in call.input)) return own;

  // Pi's tools ignore a key that they do not know, but an extension may have put its own tool under the name.
  const other = effectsOfOther(call, around);
  return {
    runs: own.runs.concat(other.runs),
    accesses: own.accesses.concat(other.accesses),
    unsure: [...new Set([...own.unsure, ...other.unsure])],
    refusal: own.refusal ?? other.refusal,
  };
}

/** Nothing unless it is a call that one of Pi's own tools would take. */
function effectsOfOwn(call: Call, around: Surroundings): Effects | undefined {
  const { tool, input } = call;
  const { command, path = tool === "grep" ? "." : undefined } = input;
  if (tool === "bash" && typeof command === "string") return analyseBash(command, around);
  if (tool === "powershell" && typeof command === "string") return analysePowerShell(command, around);
  if (!FILE_TOOLS.has(tool) || typeof path !== "string") return undefined;
  return { runs: [], accesses: fileAccesses(call, path, around), unsure: [] };
}

function fileAccesses({ tool, input }: Call, path: string, around: Surroundings): Access[] {
  return placesOf(path, around, tool !== "write").map((place): Access => {
    if (tool === "read") return { kind: "read", path: place };
    if (tool !== "grep")
      return { kind: "write", path: place, inPlace: tool === "edit", text: () => textOf(tool, input) };
    return searchOf(place, input);
  });
}

function effectsOfOther({ tool, input }: Call, outer: Surroundings): Effects {
  const folder = input["cwd"] ?? input["workdir"];
  const around = {
    ...outer,
    cwd: (typeof folder === "string" && placeOf(folder, outer, false)) || outer.cwd,
  };
  const deeds = deedsOf(
    tool,
    input,
    (path) => placesOf(path, around, true),
    () => textOf("", input),
  );
  return deeds.length > 0 ? analyseDeeds(deeds, around) : { runs: [], accesses: [], unsure: [] };
}

/** The text that a call to a tool other than the shell carries: what it writes, or else all of its input. */
export function textOf(tool: string, input: Call["input"]): string {
  const wanted = tool === "write" ? "content" : tool === "edit" ? "newText" : undefined;
  const texts: string[] = [];
  const values = new Set<unknown>([input]);
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    for (const [key, inner] of Object.entries(value)) {
      if (typeof inner !== "string") values.add(inner);
      else if (wanted === undefined || key === wanted) texts.push(inner);
    }
  }
  return texts.join("\n");
}

/** Where Pi takes a path to lead. Some releases drop a leading `@` and some keep it, so both places count. */
function placesOf(text: string, around: Surroundings, mustExist: boolean): string[] {
  const place = placeOf(text, around, mustExist);
  const places = place === undefined ? [] : [place];
  return text.startsWith("@") ? places.concat(placeOf(text.slice(1), around, mustExist) ?? []) : places;
}

function placeOf(text: string, { host, cwd }: Surroundings, mustExist: boolean): string | undefined {
  const path = text.startsWith("file://") ? pathOfUrl(text, host) : text;
  if (path === undefined) return undefined;
  const resolve = (name: string): string => resolvePath(host, cwd, expandHome(host, name));
  const mayVary = mustExist && /[^!-&(-~]/.test(path);
  return (mayVary && variantsOf(path).map(resolve).find(entryAt)) || resolve(path);
}

function pathOfUrl(url: string, { windows }: Host): string | undefined {
  try {
    return fileURLToPath(url, { windows });
  } catch {
    // Pi fails on it too, and touches nothing.
    return undefined;
  }
}

/** The spellings that Pi tries in turn for a file that should exist: macOS names files in ways that no model types. */
function variantsOf(path: string): string[] {
  return [path, path.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ")].flatMap((typed) => [
    typed,
    typed.replace(/ (?=[AP]M\.)/gi, "\u202F"),
    typed.normalize("NFD"),
    typed.replaceAll("'", "\u2019"),
    typed.normalize("NFD").replaceAll("'", "\u2019"),
  ]);
}
