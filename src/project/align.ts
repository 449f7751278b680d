/** Puts a change that has been written in force in the sessions that are running. */
import type { Layout, Scope } from "../../pi-bridge/layout.ts";
import { type Descriptor, PROTOCOL, type SessionState } from "../../pi-bridge/protocol.ts";
import { messageOf } from "../../pi-bridge/text.ts";
import type { Change } from "../authoring/change.ts";
import { readText } from "../authoring/files.ts";
import { reconcile } from "../authoring/hooks/reconcile.ts";
import type { Link } from "../sessions/link.ts";
import { visit } from "./visit.ts";

const RELOAD = "Run /reload there.";
const RESTART = "Node keeps a JavaScript hook across /reload, so restart Pi there.";

/** Returns a sentence for each way in which the change is not in force. It never rejects: the files are written. */
export async function alignSessions(layout: Layout, change: Change): Promise<string[]> {
  if (!change.concerns) return [];
  const { scope, hook, bridge } = change.concerns;
  const { links, unreachable } = await visit(layout, scope, true);

  const outcomes = links.map(async (link): Promise<string[]> => {
    try {
      const state = await link.request("readRules", {});
      const lags = [
        scope === "project" &&
          !state.trusted &&
          "does not trust the project, so the project's rules do not run there.",
        hook && (await alignHook(link, state, hook, scope)),
        change.move &&
          `sees the move only at a reload, and until then gives the hook no stored level. ${RELOAD}`,
        bridge && `keeps the bridge that it loaded. ${RELOAD}`,
      ];
      return lags.flatMap((lag) => (lag ? `Pi in ${state.cwd} ${lag}` : []));
    } catch (error) {
      return [`Pi in ${link.state.cwd} did not take the change: ${messageOf(error)} ${RELOAD}`];
    } finally {
      link.close();
    }
  });
  const silent = unreachable.map((descriptor) => unanswered(descriptor, hook !== undefined));
  return [...new Set([...(await Promise.all(outcomes)).flat(), ...silent])];
}

/** Says what keeps the session from running the hook as it now stands on disk, if anything does. */
async function alignHook(
  link: Link,
  state: SessionState,
  { file: hook, name }: { file: string; name: string },
  scope: Scope,
): Promise<string | undefined> {
  if (!state.tracing) return `hides its hooks from the bridge, so only a source edit can apply. ${RELOAD}`;
  const loaded = await link.request("loadedSource", { hook });
  if (loaded === null) return state.trusted || scope === "personal" ? "has not loaded this hook." : undefined;
  const { outlastsReload = false } = state.hooks.find(({ file }) => file === hook) ?? {};
  const remedy = outlastsReload ? RESTART : RELOAD;
  // The file is read again in case another window has changed it since.
  const edit = reconcile(
    { file: hook, name, scope, packaged: false },
    loaded,
    readText(hook) ?? "",
    !outlastsReload,
  );
  if (!edit)
    return `loaded a version of this hook that differs in more than levels, so the change waits for a reload. ${remedy}`;
  const { hooks } = await link.request("applyEdit", edit);
  const pending = hooks.find(({ file }) => file === hook)?.pending ?? [];
  return pending.length > 0
    ? `has the new level of ${pending.join(", ")} pending a reload. ${remedy}`
    : undefined;
}

function unanswered({ cwd, protocol, version }: Descriptor, ofHook: boolean): string {
  const cause =
    protocol === PROTOCOL ? "did not answer" : `runs bridge ${version}, which this Hooklens cannot speak to`;
  const effect = ofHook
    ? "A source edit is not in force there until it reloads, or you set the level again."
    : "It reads the rules at its next call.";
  return `Pi in ${cwd} ${cause}. ${effect}`;
}
