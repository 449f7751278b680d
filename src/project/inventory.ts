import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { setImmediate } from "node:timers/promises";
import { hookName, type Layout, type Scope, SCOPES } from "../../pi-bridge/layout.ts";
import { LEVELS } from "../../pi-bridge/levels.ts";
import type { SessionState } from "../../pi-bridge/protocol.ts";
import {
  alternatives,
  type Automation,
  type DeclaredRule,
  type RulesFile,
  SELF_GUARD,
} from "../../pi-bridge/rules/model.ts";
import { type Parse, readRulesFile } from "../../pi-bridge/rules/read.ts";
import { Rulebook } from "../../pi-bridge/rules/rulebook.ts";
import { type Bridge, readBridge } from "../authoring/bridge.ts";
import { Refusal } from "../authoring/change.ts";
import type { Finding } from "../authoring/finding.ts";
import { discoverHooks, type HookFile } from "../authoring/discovery/discover.ts";
import { type Hook, type HookRule, type Readings, scanHooks } from "../authoring/hooks/scan.ts";
import type { Rule } from "../authoring/rule.ts";
import { isSamePath } from "../sessions/workspace.ts";
import { invalidEntries, type InvalidRule, rulesOrFault } from "./invalid.ts";
import { readTrust, type Trust } from "./trust.ts";

const SLICE_MS = 10;

export type ProjectRule = ValidRule | InvalidRule;

export type ValidRule =
  | (Rule & { kind: "declared" | "built-in"; declared: DeclaredRule })
  | (Rule & { kind: "automation"; automation: Automation })
  | HookRule;

/** What outlasts an inventory, so that the next need not parse again what has not changed. */
export interface Memory {
  readings: Readings;
  parse: Parse;
}

/** What the files held at one time. Each part is read when it is first needed. */
export class Inventory {
  readonly layout: Layout;
  /** Every live session that is known, of this project or not. */
  readonly sessions: readonly SessionState[];
  /** The folder that holds the bridge to install. */
  readonly shipped: string;
  readonly memory: Memory;
  readonly #scanned = new Map<string, Hook>();
  #hooks: Hook[] | undefined;

  constructor(layout: Layout, shipped: string, memory: Memory, sessions: readonly SessionState[]) {
    this.memory = memory;
    this.layout = layout;
    this.shipped = shipped;
    this.sessions = sessions;
  }

  readonly files = once((): RulesFile[] =>
    SCOPES.flatMap((scope) => readRulesFile(this.layout, scope, this.memory.parse) ?? []),
  );

  readonly rulebook = once(() => new Rulebook(this.layout, this.files()));

  readonly trust = once((): Trust => readTrust(this.layout));

  readonly #discovered = once(() => discoverHooks(this.layout));

  /** The bridges that Pi would load. */
  readonly bridges = once((): Partial<Record<Scope, Bridge>> => {
    const bridges: Partial<Record<Scope, Bridge>> = {};
    for (const entry of this.#discovered().bridges) {
      const bridge = readBridge(entry);
      if (bridge) bridges[entry.scope] ??= bridge;
    }
    return bridges;
  });

  /** The hooks that were given to a live session with `-e`, which no folder or setting names. */
  readonly adHocHooks = once((): HookFile[] => {
    const { hooks, bridges } = this.#discovered();
    const known = new Set([...hooks, ...bridges].map(({ file }) => file));
    const loaded = this.sessionsFor("project").flatMap((session) => session.hooks);
    return [...new Map(loaded.map((hook) => [hook.file, hook])).values()]
      .filter(({ file }) => !known.has(file) && isAbsolute(file) && existsSync(file))
      .map(({ file, scope }) => ({ file, scope, packaged: false }));
  });

  hooks(): Hook[] {
    return (this.#hooks ??= [...this.#scan(() => true)]);
  }

  /** Reads the hooks ahead of their use, and lets other work run in between. */
  async readHooks(): Promise<void> {
    const hooks: Hook[] = [];
    let restedAt = performance.now();
    for (const hook of this.#scan(() => true)) {
      hooks.push(hook);
      if (performance.now() - restedAt < SLICE_MS) continue;
      await setImmediate();
      restedAt = performance.now();
    }
    this.#hooks = hooks;
  }

  /** The first fault in a hook that makes Pi exit at its start, and so stops every rule. */
  readonly fatal = once((): Finding | undefined => {
    const loaded = this.hooks().filter(({ scope }) => this.loads(scope));
    const findings = loaded.flatMap((hook) => hook.findings);
    return findings.find(({ code }) => code === "syntax-error" || code === "no-factory");
  });

  readonly rules = once((): ProjectRule[] => this.#rulesWith(this.hooks()));

  /** Every rule that could go by a name, and others. A hook's rules are named after it, so few hooks need parsing. */
  rulesLike(name: string): ProjectRule[] {
    const typed = folded(name);
    return this.#rulesWith([...this.#scan(({ file }) => typed.includes(folded(hookName(file))))]);
  }

  /** Whether Pi may load a scope's extensions. */
  loads(scope: Scope): boolean {
    return scope === "personal" || this.trust().decision !== "refused";
  }

  /** Whether Pi would start with a bridge. */
  hasBridge(): boolean {
    return SCOPES.some((scope) => this.bridges()[scope]?.damaged === false && this.loads(scope));
  }

  fileOf(scope: Scope): RulesFile | undefined {
    return this.files().find((file) => file.scope === scope);
  }

  /** The live sessions that the rules of a scope are meant for. */
  sessionsFor(scope: Scope): readonly SessionState[] {
    return scope === "personal"
      ? this.sessions
      : this.sessions.filter(({ root }) => isSamePath(root, this.layout.root));
  }

  hookOf(rule: HookRule): Hook {
    const hook = this.#scanned.get(rule.hook) ?? this.hooks().find(({ file }) => file === rule.hook);
    if (!hook) throw new Refusal(`The hook ${rule.hook} is no longer there.`);
    return hook;
  }

  *#scan(isWanted: (hook: HookFile) => boolean): Generator<Hook> {
    const files = [...this.#discovered().hooks, ...this.adHocHooks()].filter(isWanted);
    for (const hook of scanHooks(files, this.rulebook().storedLevels, this.memory.readings)) {
      this.#scanned.set(hook.file, hook);
      yield hook;
    }
  }

  #rulesWith(hooks: Hook[]): ProjectRule[] {
    const { rules, automations } = this.rulebook();
    const inUse = this.files().length > 0 || Object.keys(this.bridges()).length > 0;
    return [
      ...rules.filter((rule) => !isSelfGuard(rule)).map(fromDeclared),
      ...hooks.flatMap<ProjectRule>(rulesOrFault),
      ...automations.map(fromAutomation),
      ...this.files().flatMap(invalidEntries),
      ...rules.filter((rule) => inUse && isSelfGuard(rule)).map(fromDeclared),
    ];
  }
}

/** A name as it is compared: a keyboard and a file system may differ in letter case, and in how they spell an accent. */
export function folded(name: string): string {
  return name.normalize().toLowerCase();
}

function once<T>(read: () => T): () => T {
  let kept: { value: T } | undefined;
  return () => (kept ??= { value: read() }).value;
}

function isSelfGuard({ name }: DeclaredRule): boolean {
  return name === SELF_GUARD;
}

function fromDeclared(declared: DeclaredRule): ProjectRule {
  const { name, scope, level, message, file, line } = declared;
  const kind = isSelfGuard(declared) ? "built-in" : "declared";
  return { name, kind, scope, level, levels: [...LEVELS], message, file, line, declared };
}

function fromAutomation(automation: Automation): ProjectRule {
  const { name, scope, file, line, enabled = true } = automation;
  const [level, message] = [enabled ? "notify" : "off", describe(automation)] as const;
  return {
    name,
    kind: "automation",
    scope,
    level,
    levels: ["off", "notify"],
    message,
    file,
    line,
    automation,
  };
}

function describe(automation: Automation): string {
  if ("run" in automation)
    return `Runs ${automation.run.join(" ")} on each matching file that the agent writes.`;
  if ("truncate" in automation) return `Cuts a tool result down to ${automation.truncate} characters.`;
  if ("tell" in automation) return automation.tell;
  return `Removes matches of ${alternatives(automation.redact).join(" and ")} from your input.`;
}
