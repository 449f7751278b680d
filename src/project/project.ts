import type { Hit } from "../../pi-bridge/hit.ts";
import type { Layout, Scope } from "../../pi-bridge/layout.ts";
import type { Level } from "../../pi-bridge/levels.ts";
import type { SessionState } from "../../pi-bridge/protocol.ts";
import type { Call } from "../../pi-bridge/rules/call.ts";
import type { RulesFile } from "../../pi-bridge/rules/model.ts";
import { parseRulesFile } from "../../pi-bridge/rules/parse.ts";
import { type Bridge, planInstall, planRemoval } from "../authoring/bridge.ts";
import type { Change } from "../authoring/change.ts";
import type { Draft } from "../authoring/drafts.ts";
import { realPath } from "../authoring/files.ts";
import type { Finding } from "../authoring/finding.ts";
import { attribute } from "../authoring/hooks/attribute.ts";
import type { Hook } from "../authoring/hooks/scan.ts";
import { planReminder } from "../authoring/reminder.ts";
import { alignSessions } from "./align.ts";
import { withCaveats } from "./caveats.ts";
import { check, type Verdict } from "./check.ts";
import { diagnose } from "./doctor.ts";
import { currentRule, findRule } from "./find.ts";
import { Inventory, type Memory, type ProjectRule, type ValidRule } from "./inventory.ts";
import { planMove } from "./plan-move.ts";
import { planLevel, planNewRule } from "./plan-rule.ts";
import { type RuleState, stateOf } from "./state.ts";
import type { Trust } from "./trust.ts";

/**
 * A project's rules and the user's personal ones, as the editor and the CLI both see and change them.
 * What it reads is kept until `refresh`. The `plan` methods read afresh, write nothing, and throw a `Refusal`.
 */
export class Project {
  readonly layout: Layout;
  #inventory: Inventory;

  /** `shipped` is the folder that holds the bridge to install. */
  constructor(
    layout: Layout,
    shipped: string,
    memory: Memory = { readings: new Map(), parse: parseRulesFile },
  ) {
    this.layout = { ...layout, root: realPath(layout.root) };
    this.#inventory = new Inventory(this.layout, shipped, memory, []);
  }

  /** Forgets what was read. Give it the live sessions whenever they change: it picks out this project's own. */
  refresh(sessions?: readonly SessionState[]): void {
    this.#inventory = this.#fresh(sessions);
  }

  /** As `refresh`, but reads the hooks now, without holding up the thread. Until then, what was read before stands. */
  async read(sessions: readonly SessionState[]): Promise<void> {
    const inventory = this.#fresh(sessions);
    await inventory.readHooks();
    this.#inventory = inventory;
  }

  /** Declared rules, hooks' rules, automations, whatever is too faulty to be one of these, and the self guard. */
  get rules(): ProjectRule[] {
    return this.#inventory.rules();
  }

  /** Every hand-written hook, with those that only a live session knows of. */
  get hooks(): Hook[] {
    return this.#inventory.hooks();
  }

  /** The rules files that exist. */
  get rulesFiles(): RulesFile[] {
    return this.#inventory.files();
  }

  get trust(): Trust["decision"] {
    return this.#inventory.trust().decision;
  }

  /** The bridge that Pi would load from this scope. */
  bridge(scope: Scope): Bridge | undefined {
    return this.#inventory.bridges()[scope];
  }

  /** Refuses a name that is unknown, invalid, or in both scopes when none is given. */
  find(name: string, scope?: Scope): ValidRule {
    return findRule(this.#inventory, name, scope);
  }

  stateOf(rule: ProjectRule): RuleState {
    return stateOf(this.#inventory, rule);
  }

  /**
   * Why rules are not running, errors first. `observed` are the findings that sessions made at run time, and `cwd` is
   * where the user would start Pi.
   */
  findings(observed: readonly Finding[] = [], cwd: string = this.layout.root): Finding[] {
    return diagnose(this.#inventory, observed, cwd);
  }

  /** One hit for each rule that spoke. A hit that is not a hook's comes back as it is. */
  attribute(hit: Hit): Hit[] {
    return hit.kind === "hook" ? attribute(hit, this.hooks) : [hit];
  }

  /** What the declared rules make of a call. It runs nothing. */
  check(call: Call): Verdict {
    return check(this.#inventory, call);
  }

  planLevel(rule: ProjectRule, level: Level): Change {
    const inventory = this.#fresh();
    return withCaveats(inventory, rule.scope, planLevel(inventory, currentRule(inventory, rule), level));
  }

  /** A name that is taken gets a number; `name` is the one that the rule ends up with. */
  planNewRule(draft: Draft, scope: Scope): Change & { name: string } {
    const inventory = this.#fresh();
    return withCaveats(inventory, scope, planNewRule(inventory, draft, scope));
  }

  planMove(rule: ProjectRule, to: Scope): Change {
    const inventory = this.#fresh();
    return withCaveats(inventory, to, planMove(inventory, currentRule(inventory, rule), to));
  }

  /** Adds the rule's message to AGENTS.md, once. */
  planReminder(rule: ProjectRule): Change {
    return planReminder(this.layout, currentRule(this.#fresh(), rule));
  }

  /** Installs or upgrades the bridge. */
  planInstall(scope: Scope): Change {
    return planInstall(this.layout, scope, this.#inventory.shipped);
  }

  planRemoval(scope: Scope): Change {
    return planRemoval(this.layout, scope);
  }

  /**
   * Makes the change and then puts it in force in the running sessions. To undo it, apply its
   * `reverse`. Returns a sentence for each way in which it is not in force yet.
   */
  async apply(change: Change): Promise<string[]> {
    const { commit } = await import("../authoring/commit.ts");
    await commit(change);
    this.refresh();
    return alignSessions(this.layout, change);
  }

  #fresh(sessions = this.#inventory.sessions): Inventory {
    return new Inventory(this.layout, this.#inventory.shipped, this.#inventory.memory, sessions);
  }
}
