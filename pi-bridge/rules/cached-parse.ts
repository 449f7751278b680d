import type { Cache } from "../cache.ts";
import type { RulesFile } from "./model.ts";
import { parseRulesFile } from "./parse.ts";
import type { Parse } from "./read.ts";

/** Loading and running the parser would be a fifth of the bridge's start, and most of it with hundreds of rules. */
export function cachedParse(cache: Cache | undefined): Parse {
  return (text, file, scope) => {
    const name = `${scope} ${file}`;
    const kept = cache?.read(name);
    const [keptText, keptReading] = kept ? (JSON.parse(kept.toString()) as [string, RulesFile]) : [];
    if (keptText === text && keptReading?.file === file && keptReading.scope === scope) return keptReading;
    const reading = parseRulesFile(text, file, scope);
    // A pattern may spell out the very secret, also where it is invalid or commented out.
    if (!/redact/i.test(text)) cache?.write(name, () => Buffer.from(JSON.stringify([text, reading])));
    return reading;
  };
}
