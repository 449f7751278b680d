/** Finds what a library call does or gives. */
import { isListed, lookUp } from "../names.ts";
import { acts } from "./acts.ts";
import type { Call, Callee, Calls } from "./call.ts";
import { results } from "./results.ts";
import { NOTHING, type Value } from "./value.ts";

/** The modules whose functions are often imported by name. */
const BARE_MODULES = ["fs", "os", "shutil", "subprocess", "path", "child_process"];
/** The arguments that mean the same with a name as without. */
const POSITIONAL = "file path src dst args dotenv_path";

let table: Calls | undefined;

export function callLibrary(call: Call): Value {
  const { name, receiver, args } = call;
  const callee = calleeNamed((table ??= { ...acts(), ...results() }), name);
  if (!callee) return NOTHING;
  const positional = args.filter(({ key }) => key === undefined || isListed(POSITIONAL, key));
  const parts = receiver?.isPath ? [receiver, ...positional] : positional;
  return callee(parts, call) ?? NOTHING;
}

function calleeNamed(calls: Calls, name: string): Callee | undefined {
  const last = name.slice(name.lastIndexOf(".") + 1);
  if (last !== name) return lookUp(calls, name) ?? lookUp(calls, last);
  return BARE_MODULES.reduce(
    (found, module) => found ?? lookUp(calls, `${module}.${name}`),
    lookUp(calls, name),
  );
}
