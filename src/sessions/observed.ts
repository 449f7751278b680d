/** Findings that only a running session can show. Those that the source alone shows are the scan's. */
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { hookName } from "../../pi-bridge/layout.ts";
import { blocks } from "../../pi-bridge/levels.ts";
import { DECLARED_RULES } from "../../pi-bridge/protocol.ts";
import { SELF_GUARD } from "../../pi-bridge/rules/model.ts";
import { readRulebook } from "../../pi-bridge/rules/rulebook.ts";
import { oneLine, plural } from "../../pi-bridge/text.ts";
import type { Finding } from "../authoring/finding.ts";
import type { Hook, HookHandler, HookRule } from "../authoring/hooks/scan.ts";
import { formatDuration } from "../report/format.ts";
import type { Link } from "./link.ts";
import { isSlow, type Conduct, type SeenCall } from "./observer.ts";

const PI_TOOLS = new Set(["bash", "powershell", "read", "write", "edit", "grep", "find", "ls"]);
/** A shorter text turns up in a path or a command by chance. */
const MIN_LITERAL = 4;

/** A handler in a hook's source, with what one session has seen of it. */
interface Site extends HookHandler {
  hook: Hook;
  /** Those that are on. */
  rules: HookRule[];
  conduct: Conduct | undefined;
}

interface Block {
  by: Conduct;
  call: SeenCall;
}

/** What running sessions have seen go wrong in the hooks, each once, at its file and line. */
export function observedFindings(links: readonly Link[], hooks: readonly Hook[]): Finding[] {
  const findings = links.flatMap((link) => {
    const sites = sitesIn(link, hooks);
    const blocked = link.observer.conducts
      .filter(({ hook }) => hook !== DECLARED_RULES)
      .flatMap((by) => by.blocked.map((call) => ({ by, call })));
    return [
      ...sites.flatMap((site) => [
        threw(site),
        slow(site),
        shadowed(site, blocked),
        inputChanged(site, sites),
      ]),
      ...shadowedDeclared(link, blocked),
      ...stillLoaded(link),
    ].filter((finding) => finding !== undefined);
  });
  return [...new Map(findings.map((each) => [`${each.code} ${each.line} ${each.file}`, each])).values()];
}

/** A hook that was edited since the session loaded it is left out: its lines have moved, and it may be fixed. */
function sitesIn({ state, observer }: Link, hooks: readonly Hook[]): Site[] {
  const prints = new Map(state.hooks.map(({ file, print }) => [file, print]));
  return hooks
    .filter((hook) => prints.get(hook.file) === hook.print)
    .flatMap((hook) =>
      hook.handlers.map((handler) => {
        const { event, index } = handler;
        const seen = observer.conductOf({ hook: hook.file, event, handler: index });
        const rules = hook.rules.filter((rule) => rule.event === event && rule.handler === index);
        return { ...handler, hook, rules: rules.filter(({ level }) => level !== "off"), conduct: seen };
      }),
    );
}

function warning(code: string, { file, line }: Pick<Finding, "file" | "line">, message: string): Finding {
  return { code, severity: "warning", file, line, message };
}

/** As after a switch of branch. With no file, the hook has no rules to list, and yet it goes on firing. */
function stillLoaded({ state }: Link): Finding[] {
  const message = "is gone, but a running Pi keeps it until it reloads.";
  return state.hooks
    .filter(({ file }) => isAbsolute(file) && !existsSync(file))
    .map(({ file }) => warning("still-loaded", { file, line: 1 }, `${hookName(file)} ${message}`));
}

function threw(site: Site): Finding | undefined {
  if (!site.conduct?.lastThrow) return undefined;
  const { message, file, line } = site.conduct.lastThrow;
  const place =
    file !== undefined && line !== undefined && site.hook.files.includes(file) ? { file, line } : site;
  const effect = site.event === "tool_call" ? ", which makes Pi refuse the call" : "";
  const text = `This ${site.event} handler threw ${plural(site.conduct.throws, "time")}${effect}: ${oneLine(message, 200)}`;
  return { ...warning("threw", place, text), severity: "error" };
}

function slow(site: Site): Finding | undefined {
  if (!site.conduct || !isSlow(site.conduct)) return undefined;
  const { runs, totalMs, longestMs } = site.conduct;
  const times = `${formatDuration(totalMs / runs)} on average, and ${formatDuration(longestMs)} at worst`;
  return warning("slow", site, `This ${site.event} handler is slow, and Pi waits for it: ${times}.`);
}

/** Every block skips the handlers after it. That matters only where one of them had something to say. */
function shadowed(site: Site, blocked: readonly Block[]): Finding | undefined {
  const [rule] = site.rules;
  if (!rule || site.event !== "tool_call") return undefined;
  const block = blocked.findLast(
    ({ call }) => !(site.conduct && call.reached.includes(site.conduct)) && isAbout(site, call),
  );
  return block && shadowing(site.rules.length === 1 ? rule : site, site.hook.name, block);
}

/** Whether a handler has spoken on the same call before, or tests for something that the call names. */
function isAbout(site: Site, call: SeenCall): boolean {
  const { tool, summary } = call;
  if (site.conduct?.spokeOn.some((other) => other.tool === tool && other.summary === summary)) return true;
  const telling = site.literals
    .map(plainText)
    .filter((literal) => literal.length >= MIN_LITERAL && !PI_TOOLS.has(literal));
  return watches(site, call) && telling.some((literal) => summary.includes(literal));
}

/** The text that a simple regular expression stands for. Any other literal is left as good as unchanged. */
function plainText(literal: string): string {
  return literal
    .replace(/^\^|\$$|\\b/g, "")
    .replace(/\\s[+*]?/g, " ")
    .replace(/\\(\W)/g, "$1");
}

/** The declared rules come after every hook, and the evaluator can tell just which of them a blocked call missed. */
function shadowedDeclared({ layout, state }: Link, blocked: readonly Block[]): Finding[] {
  if (blocked.length === 0) return [];
  const book = readRulebook(layout);
  const evaluator = book.evaluatorFor(
    book.rules.filter(
      ({ name, level, scope, unless }) =>
        // With an `unless`, a rule may hang on what the agent had done by then, which is not known here.
        name !== SELF_GUARD && level !== "off" && !unless && (state.trusted || scope === "personal"),
    ),
  );
  return blocked.flatMap((block) =>
    evaluator
      .judge({ ...block.call, cwd: state.cwd }, () => ({ wrote: [], used: new Set() }))
      .candidates.filter(({ open }) => !open)
      .map(({ rule }) => shadowing(rule, rule.name, block)),
  );
}

function shadowing(place: Pick<Finding, "file" | "line">, name: string, { by, call }: Block): Finding {
  const text = `${name} never saw ${describe(call)}: ${hookName(by.hook)} runs earlier, and blocked it.`;
  return warning("shadowed", place, text);
}

function inputChanged(site: Site, sites: readonly Site[]): Finding | undefined {
  const { conduct } = site;
  if (!conduct?.rewrote.length) return undefined;
  const guards = sites.filter(
    ({ hook, rules }) => hook !== site.hook && rules.some(({ level }) => blocks(level)),
  );
  for (const call of conduct.rewrote.toReversed()) {
    const earlier = call.reached.slice(0, call.reached.indexOf(conduct));
    const guard = guards.find(
      (each) => each.conduct && earlier.includes(each.conduct) && watches(each, call),
    );
    if (!guard) continue;
    const text = `This handler changed the input of ${describe(call)} after ${guard.hook.name} had let it pass, so what ran was never checked by it.`;
    return warning("input-changed", site, text);
  }
  return undefined;
}

/** A handler that names some of Pi's tools is taken to look at no others. */
function watches({ literals }: Site, { tool }: SeenCall): boolean {
  return literals.includes(tool) || !literals.some((literal) => PI_TOOLS.has(literal));
}

function describe({ tool, summary }: SeenCall): string {
  return `the call "${oneLine(`${tool} ${summary}`, 80)}"`;
}
