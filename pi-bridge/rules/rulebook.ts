import { extensionsDir, SCOPES, type Layout, type Scope } from "../layout.ts";
import { blocks, strictest } from "../levels.ts";
import type { Problem } from "../protocol.ts";
import { isSameEntry, targetAt } from "../shell/files/disk.ts";
import { located } from "../text.ts";
import { Evaluator, type Candidate } from "./evaluator.ts";
import type { Automation, DeclaredRule, RulesFile, StoredLevel } from "./model.ts";
import { alternatives, RULES_FILE } from "./model.ts";
import { readRulesFile } from "./read.ts";
import { personalGuard, selfGuard } from "./self-guard.ts";
import { mayFollow } from "./ticks.ts";

const GUARD_LEVEL = "soft-block";
const ASK_SECONDS = 60;
const COMMAND_SECONDS = 120;

/** The project's rules file and the personal one, taken together. Neither replaces anything in the other. */
export class Rulebook {
  readonly layout: Layout;
  readonly files: readonly RulesFile[];
  /** The declared rules, and then the self guard. */
  readonly rules: readonly DeclaredRule[];
  readonly automations: readonly Automation[];
  readonly storedLevels: readonly StoredLevel[];
  readonly problems: readonly Problem[];
  /** Nobody knows what walls an unreadable file held, so each is a soft block that every call meets. */
  readonly holds: readonly Candidate[];
  /** Whether a rule asks what the agent has done since the prompt. */
  readonly looksBack: boolean;
  readonly askMs: number;
  #evaluator: Evaluator | undefined;
  #evaluatorMadeAt = 0;

  constructor(layout: Layout, read: readonly RulesFile[]) {
    const files = countingOnce(read);
    this.layout = layout;
    this.files = files;
    this.automations = files.flatMap((file) => file.automations);
    this.storedLevels = files.flatMap((file) => file.storedLevels);
    this.problems = files.flatMap((file) => file.problems);
    this.holds = files.flatMap(holdFor);
    this.rules = [...files.flatMap((file) => file.rules), this.#selfGuard()];
    this.looksBack = this.rules.some(({ when, unless }) =>
      alternatives(when)
        .concat(alternatives(unless))
        .some(({ wrote, used, finishes }) => wrote ?? used ?? finishes),
    );

    const settings = { ...this.#fileOf("personal")?.settings, ...this.#fileOf("project")?.settings };
    this.askMs = 1000 * (settings.askSeconds ?? ASK_SECONDS);
  }

  /** A project may give personal commands longer than the default, as its tests may need, and can do no more to them. */
  commandMs(scope: Scope): number {
    const [project, personal] = SCOPES.map((each) => this.#fileOf(each)?.settings.commandSeconds);
    if (scope === "project") return 1000 * (project ?? personal ?? COMMAND_SECONDS);
    return 1000 * (personal ?? Math.max(project ?? 0, COMMAND_SECONDS));
  }

  /** Judges calls by the rules that are on. */
  get evaluator(): Evaluator {
    if (this.#evaluator) return this.#evaluator;
    const rules = [...this.rules, ...this.#personalGuard()].filter(({ level }) => level !== "off");
    this.#evaluatorMadeAt = Date.now();
    return (this.#evaluator = this.evaluatorFor(rules));
  }

  /** An evaluator looks once for the hooks that are linked into the extensions folders. This keeps up with new links. */
  followHookLinks(): void {
    const hasChanged = (scope: Scope): boolean =>
      mayFollow(targetAt(extensionsDir(this.layout, scope))?.ctimeMs ?? 0, this.#evaluatorMadeAt);
    if (this.#evaluator && SCOPES.some(hasChanged)) this.#evaluator = undefined;
  }

  evaluatorFor(rules: readonly DeclaredRule[]): Evaluator {
    const wrappers = this.files.flatMap((file) => file.settings.wrappers ?? []);
    return new Evaluator(rules, { layout: this.layout, wrappers });
  }

  #fileOf(scope: Scope): RulesFile | undefined {
    return this.files.find((file) => file.scope === scope);
  }

  /** Where there are personal rules it guards them too, so it is then a personal rule that a project can only raise. */
  #selfGuard(): DeclaredRule {
    const scope = this.#fileOf("personal") ? "personal" : "project";
    const own = this.#fileOf(scope)?.settings.selfGuard ?? GUARD_LEVEL;
    const level = strictest([own, this.#fileOf("project")?.settings.selfGuard ?? "off"]);
    const raised = this.storedLevels.filter((stored) => blocks(stored.level)).map(({ hook }) => hook);
    return selfGuard(this.layout, scope, level, raised);
  }

  /** With no personal file a project sets the guard's level, but lowers it only for what is the project's. */
  #personalGuard(): DeclaredRule[] {
    const isLowered =
      !this.#fileOf("personal") && !blocks(this.#fileOf("project")?.settings.selfGuard ?? GUARD_LEVEL);
    return isLowered ? [personalGuard(this.layout, GUARD_LEVEL)] : [];
  }
}

/** One file may serve both scopes, by a link or with the agent directory at `.pi`. Its rules are then personal. */
function countingOnce(files: readonly RulesFile[]): readonly RulesFile[] {
  const [project, personal] = files;
  if (!project || !personal || !isSameEntry(project.file, personal.file)) return files;
  return [{ ...project, rules: [], automations: [], problems: [], invalid: [] }, personal];
}

function holdFor({ unreadable, scope }: RulesFile): Candidate | [] {
  if (!unreadable) return [];
  const message = `Calls are held until the rules file is fixed. ${located(unreadable)}`;
  const rule: DeclaredRule = {
    ...unreadable,
    name: RULES_FILE,
    scope,
    level: "soft-block",
    message,
    when: [],
  };
  return { rule, why: "the rules file cannot be read", files: [] };
}

export function readRulebook(layout: Layout): Rulebook {
  const files = SCOPES.flatMap((scope) => readRulesFile(layout, scope) ?? []);
  return new Rulebook(layout, files);
}
