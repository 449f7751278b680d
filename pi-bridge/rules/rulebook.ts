import { rulesFile, type Layout, type Scope } from "../layout.ts";
import { blocks, strictest } from "../levels.ts";
import type { Problem } from "../protocol.ts";
import { located } from "../text.ts";
import { Evaluator, type Match } from "./evaluator.ts";
import type { Automation, DeclaredRule, RulesFile, StoredLevel } from "./model.ts";
import { alternatives, RULES_FILE, SELF_GUARD } from "./model.ts";
import { readRulesFile } from "./read.ts";
import { selfGuard } from "./self-guard.ts";

const ASK_SECONDS = 60;
const COMMAND_SECONDS = 120;

/** The project's rules file and the personal one, taken together. Neither replaces anything in the other. */
export class Rulebook {
  readonly files: readonly RulesFile[];
  /** The declared rules, and then the self guard. */
  readonly rules: readonly DeclaredRule[];
  readonly automations: readonly Automation[];
  readonly storedLevels: readonly StoredLevel[];
  readonly problems: readonly Problem[];
  /** Nobody knows what walls an unreadable file held, so each is a soft block that every call meets. */
  readonly holds: readonly Match[];
  /** Whether a rule asks what the agent has done since the prompt. */
  readonly looksBack: boolean;
  readonly askMs: number;
  readonly commandMs: number;
  readonly #layout: Layout;
  #evaluator: Evaluator | undefined;

  constructor(layout: Layout, files: readonly RulesFile[]) {
    this.#layout = layout;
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
    this.commandMs = 1000 * (settings.commandSeconds ?? COMMAND_SECONDS);
  }

  /** Judges calls by the rules that are on. */
  get evaluator(): Evaluator {
    return (this.#evaluator ??= this.evaluatorFor(this.rules.filter(({ level }) => level !== "off")));
  }

  evaluatorFor(rules: readonly DeclaredRule[]): Evaluator {
    const wrappers = this.files.flatMap((file) => file.settings.wrappers ?? []);
    return new Evaluator(rules, { layout: this.#layout, wrappers });
  }

  #fileOf(scope: Scope): RulesFile | undefined {
    return this.files.find((file) => file.scope === scope);
  }

  /** Where there are personal rules it guards them too, so it is then a personal rule that a project can only raise. */
  #selfGuard(): DeclaredRule {
    const scope = this.#fileOf("personal") ? "personal" : "project";
    const own = this.#fileOf(scope)?.settings.selfGuard ?? "soft-block";
    const level = strictest([own, this.#fileOf("project")?.settings.selfGuard ?? "off"]);
    const raised = this.storedLevels.filter((stored) => blocks(stored.level)).map(({ hook }) => hook);
    return selfGuard(
      this.#layout,
      { name: SELF_GUARD, scope, file: rulesFile(this.#layout, scope), line: 1 },
      level,
      raised,
    );
  }
}

function holdFor({ unreadable, scope }: RulesFile): Match | [] {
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
  const files = (["project", "personal"] as const).flatMap((scope) => readRulesFile(layout, scope) ?? []);
  return new Rulebook(layout, files);
}
