import type { Cache } from "../../pi-bridge/cache.ts";
import type { Readings } from "../authoring/hooks/scan.ts";
import type { Project } from "../project/project.ts";

/** Starts a command that reads every hook from what the last one found. One that needs only a few is faster without. */
export async function withKeptReadings(
  cache: Cache,
  readings: Readings,
  project: Project,
  command: () => Promise<number>,
): Promise<number> {
  const name = `hooks ${project.layout.root}`;
  const kept: Readings = new Map(JSON.parse(cache.read(name)?.toString() ?? "[]") as []);
  for (const [file, reading] of kept) readings.set(file, reading);
  const code = await command();
  const current = project.hooks.map(({ file }) => [file, readings.get(file)] as const);
  if (current.some(([file, reading]) => reading !== kept.get(file)))
    cache.write(name, () => Buffer.from(JSON.stringify(current)));
  return code;
}
