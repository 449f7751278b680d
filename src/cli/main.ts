import type { Cache } from "../../pi-bridge/cache.ts";
import { messageOf } from "../../pi-bridge/text.ts";
import { VERSION } from "../../pi-bridge/version.ts";
import { readArguments, usage } from "./arguments.ts";
import { print, warn } from "./terminal.ts";

const FAILED = 2;

/** Resolves to the exit code. */
export async function main(args: string[], cache: Cache): Promise<number> {
  // A reader such as `head` may leave early. That must not cut a change short.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  try {
    const request = readArguments(args);
    if (typeof request !== "string") return await (await import("./run.ts")).run(request, cache);
    print(request === "version" ? VERSION : usage());
    return 0;
  } catch (error) {
    warn(`hooklens: ${messageOf(error)}`);
    return FAILED;
  }
}
