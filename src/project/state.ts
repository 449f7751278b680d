import { basename } from "node:path";
import { isEventName } from "../../pi-bridge/events.ts";
import type { Problem, SessionState } from "../../pi-bridge/protocol.ts";
import { plural } from "../../pi-bridge/text.ts";
import { statOf } from "../authoring/files.ts";
import type { HookRule } from "../authoring/hooks/scan.ts";
import { isSamePath } from "../sessions/workspace.ts";
import type { InvalidRule } from "./invalid.ts";
import type { Inventory, ProjectRule } from "./inventory.ts";

export interface RuleState {
  /** `idle` is a rule that is off, or that no session is known to run. */
  status: "live" | "pending" | "idle" | "not-running";
  /** In a few words, with the reason if it is not running. */
  text: string;
  /** The ids of the sessions that a reload would bring up to date. */
  reload: string[];
}

/** How a rule stands in one session. `absent` is for a hook that the session was never meant to load. */
type Standing = "live" | "pending" | "unseen" | "absent" | { reason: string };

const UNTRUSTED = "Pi does not trust this project";

export function stateOf(inventory: Inventory, rule: ProjectRule): RuleState {
  if (rule.kind === "invalid") return stateOfInvalid(inventory, rule);
  if (rule.kind !== "hook") return stateInSessions(inventory, rule);
  if (!isEventName(rule.event)) return notRunning(`Pi has no ${rule.event} event`);
  const state = stateInSessions(inventory, rule);
  // A misspelt field may or may not be what this rule hangs on, so the doubt is shown and no more is claimed.
  const fault = inventory.hookOf(rule).findings.find(({ severity }) => severity === "error");
  if (!fault || state.status === "not-running") return state;
  return { ...state, text: `${state.text}; has ${errorAt(fault)}` };
}

function stateOfInvalid(inventory: Inventory, { fault, scope }: InvalidRule): RuleState {
  const kept =
    inventory.sessionsFor(scope).length > 0 ? "; a session keeps any good version that it read" : "";
  return notRunning(`it has ${errorAt(fault)}${kept}`);
}

function errorAt({ file, line }: Problem): string {
  return `an error at ${basename(file)}:${line}`;
}

function stateInSessions(inventory: Inventory, rule: ProjectRule): RuleState {
  const standings = inventory
    .sessionsFor(rule.scope)
    .map((session) => ({ id: session.id, standing: standingIn(inventory, rule, session) }))
    .filter(({ standing }) => standing !== "absent");
  const reload = standings.filter(({ standing }) => standing === "pending").map(({ id }) => id);
  const live = standings.filter(({ standing }) => standing === "live").length;
  const [reason] = standings.flatMap(({ standing }) =>
    typeof standing === "string" ? [] : [standing.reason],
  );
  const elsewhere = live > 0 && rule.level !== "off" ? `; live in ${plural(live, "session")}` : "";

  if (reload.length > 0) return { status: "pending", text: `pending a reload${elsewhere}`, reload };
  if (rule.level === "off") return { status: "idle", text: "off", reload };
  if (live > 0) {
    const others = reason ? `; not running in ${standings.length - live}: ${reason}` : "";
    return { status: "live", text: `live in ${plural(live, "session")}${others}`, reload };
  }
  if (reason) return notRunning(reason);
  if (standings.length > 0)
    return { status: "idle", text: "runs unseen, as Pi's internals have changed", reload };
  return stateWithoutSessions(inventory, rule);
}

function notRunning(reason: string): RuleState {
  return { status: "not-running", text: `not running: ${reason}`, reload: [] };
}

function stateWithoutSessions(inventory: Inventory, rule: ProjectRule): RuleState {
  if (!inventory.loads(rule.scope)) return notRunning(UNTRUSTED);
  const fatal = inventory.fatal();
  if (fatal) return notRunning(`Pi cannot start, for ${errorAt(fatal)}`);
  if (inventory.hasBridge()) return { status: "idle", text: "no Pi session is running", reload: [] };
  if (rule.kind !== "hook") return notRunning("the bridge is not installed");
  if (rule.stored) return notRunning("its stored level needs the bridge, which is not installed");
  return { status: "idle", text: "runs unseen until the bridge is installed", reload: [] };
}

function standingIn(inventory: Inventory, rule: ProjectRule, session: SessionState): Standing {
  if (rule.kind === "hook") return standingOfHook(inventory, rule, session);
  return rule.scope === "project" && rule.kind !== "built-in" && !session.trusted
    ? { reason: UNTRUSTED }
    : "live";
}

function standingOfHook(inventory: Inventory, rule: HookRule, session: SessionState): Standing {
  const loaded = session.hooks.find(({ file }) => file === rule.hook);
  if (!session.tracing) return rule.stored ? { reason: "this Pi lets no stored level apply" } : "unseen";
  if (!loaded) return standingOfUnloaded(inventory, rule, session);
  const { file, files, print } = inventory.hookOf(rule);
  const editedSince = (path: string): boolean => (statOf(path)?.mtimeMs ?? Infinity) > session.loadedAt;
  const stale = loaded.print !== print || files.some((path) => path !== file && editedSince(path));
  if (!stale && !loaded.pending.includes(rule.name)) return "live";
  return loaded.outlastsReload
    ? { reason: "Pi has an older text of this hook until it is restarted" }
    : "pending";
}

function standingOfUnloaded(inventory: Inventory, rule: HookRule, session: SessionState): Standing {
  if (inventory.adHocHooks().some(({ file }) => file === rule.hook)) return "absent";
  if (rule.scope === "project" && !isSamePath(session.cwd, session.root))
    return { reason: "Pi was started in a subfolder" };
  if (rule.scope === "project" && !session.trusted) return { reason: UNTRUSTED };
  return "pending";
}
