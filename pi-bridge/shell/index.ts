/** What the rules call. A bundle compiles all that is behind this file only at the first shell command. */
export { analyseBash, analyseDeeds, analysePowerShell, type Deed } from "./analyse.ts";
export { parsePattern, type Pattern } from "./pattern.ts";
