import type { Cache } from "../../pi-bridge/cache.ts";
import type { Readings } from "../authoring/hooks/scan.ts";
import type { Project } from "./project.ts";

/** Starts work that reads every hook from what the last run found. Work that needs only a few is faster without. */
export async function withKeptReadings<T>(
  cache: Cache,
  readings: Readings,
  project: Project,
  work: () => Promise<T>,
): Promise<T> {
  const name = `hooks ${project.layout.root}`;
  const kept: Readings = new Map(JSON.parse(cache.read(name)?.toString() ?? "[]") as []);
  for (const [file, reading] of kept) readings.set(file, reading);
  const result = await work();
  const current = project.hooks.map(({ file }) => [file, readings.get(file)] as const);
  if (current.some(([file, reading]) => reading !== kept.get(file)))
    cache.write(name, () => Buffer.from(JSON.stringify(current)));
  return result;
}
