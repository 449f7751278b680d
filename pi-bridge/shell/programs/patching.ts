/** Programs that apply a patch, whose headers name the files. */
import type { Command } from "../command.ts";
import { UNKNOWN } from "../effects.ts";
import { nameOf } from "../files/paths.ts";

function patchedFiles(command: Command, patch: string, strip: number | undefined): string[] {
  const headers = /^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+)|^diff --git (\S+) (\S+)$/gm;
  const names = [...patch.matchAll(headers)].flatMap(([, ...found]) =>
    found.filter((name) => name && name !== "/dev/null"),
  );
  if (patch.includes(UNKNOWN) && names.length === 0)
    command.analysis.unsure("the files that the patch changes are not known");
  return [...new Set(names)].flatMap((name) => {
    const path = name.trim().replace(/^"|"$/g, "");
    // With no -p, patch takes the file's name alone or the whole path, depending on its version.
    return strip === undefined ? [path, nameOf(path)] : path.split("/").slice(strip).join("/");
  });
}

export function patch(command: Command): void {
  const [file, patchFile = command.value("i")] = command.operands;
  const text = command.contents(patchFile === undefined ? [] : [patchFile]);
  const strip = command.value("p");
  if (patchFile !== undefined) command.read(patchFile);
  if (command.has("o")) return;
  const files =
    file === undefined
      ? patchedFiles(command, text(), strip === undefined ? undefined : Number(strip))
      : [file];
  for (const word of files) command.write(word, { text });
}

export function gitApply(command: Command): void {
  if (command.has("check stat numstat summary cached") && !command.has("apply")) return;
  const text = command.contents(command.operands);
  const folder = command.value("directory") ?? ".";
  for (const word of patchedFiles(command, text(), Number(command.value("p") ?? 1)))
    command.write(`${folder}/${word}`, { text });
}

/** The patch format that some models are trained on. */
export function applyPatch(command: Command): void {
  const patchText = command.operands[0] ?? command.context.input();
  for (const [, file = ""] of patchText.matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)/gm)) command.write(file);
}
