import { messageOf } from "../../pi-bridge/text.ts";
import { VERSION } from "../../pi-bridge/version.ts";
import { readArguments, usage } from "./arguments.ts";
import { print, warn } from "./terminal.ts";

const FAILED = 2;

async function main(): Promise<number> {
  const request = readArguments(process.argv.slice(2));
  if (typeof request === "string") {
    print(request === "version" ? VERSION : usage());
    return 0;
  }
  const { run } = await import("./run.ts");
  return run(request);
}

// A reader such as `head` may leave early. That must not cut a change short.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

main().then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    warn(`hooklens: ${messageOf(error)}`);
    process.exitCode = FAILED;
  },
);
