import type { Effects } from "./effects.ts";
import type { Host } from "./files/paths.ts";
export interface Surroundings {
  host: Host;
  cwd: string;
  wrappers: readonly string[];
}
export function analyseBash(_command: string, _around: Surroundings): Effects {
  return { runs: [], accesses: [], unsure: ["shell commands are not analysed yet"] };
}
export const analysePowerShell = analyseBash;
