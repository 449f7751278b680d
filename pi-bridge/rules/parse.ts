import { dirname, resolve } from "node:path";
import { parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser";
import type { GenericSchema } from "valibot";
import type { Scope } from "../layout.ts";
import { messageOf } from "../text.ts";
import {
  canonicalKey,
  check,
  faultAt,
  propertiesOf,
  valueOf,
  type Fault,
  type Flaw,
  type Property,
} from "./entry.ts";
import { automationFlaw, idleExceptions, idlePatterns, ruleFlaw } from "./flaws.ts";
import { FORMAT_VERSION, SELF_GUARD, type Automation, type Entry, type RulesFile } from "./model.ts";
import {
  automationSchemas,
  ruleSchema,
  settingSchemas,
  storedLevelSchema,
  type AutomationSpec,
} from "./schema.ts";

type Section = RulesFile["invalid"][number]["section"];
const NOUNS: Record<Section, string> = { rules: "Rule", automations: "Automation", hooks: "Stored level" };

function emptyRulesFile(file: string, scope: Scope): RulesFile {
  return {
    file,
    scope,
    rules: [],
    automations: [],
    storedLevels: [],
    settings: {},
    problems: [],
    invalid: [],
  };
}

export function unreadableRulesFile(file: string, scope: Scope, message: string, line = 1): RulesFile {
  const unreadable = { file, line, message };
  return { ...emptyRulesFile(file, scope), problems: [unreadable], unreadable };
}

/** Reads the text of a rules file, and nothing else. It never throws: what is wrong is in the result, each fault at its line. */
export function parseRulesFile(text: string, file: string, scope: Scope): RulesFile {
  try {
    return new Reading(text.replace(/^\uFEFF/, ""), file, scope).read();
  } catch (error) {
    const cause = error instanceof RangeError ? "The file is nested too deeply" : messageOf(error);
    return unreadableRulesFile(file, scope, `${cause}.`);
  }
}

class Reading {
  readonly #text: string;
  readonly #result: RulesFile;
  /** Entries are met in order, so lines are counted on from the last place asked about. */
  #counted = { offset: 0, line: 1 };

  constructor(text: string, file: string, scope: Scope) {
    this.#text = text;
    this.#result = emptyRulesFile(file, scope);
  }

  read(): RulesFile {
    const errors: ParseError[] = [];
    const tree = parseTree(this.#text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (!tree && errors.length === 0) return { ...this.#result, blank: true };

    const top = tree?.type === "object" ? propertiesOf(tree) : undefined;
    const fatal = newerVersion(top) ?? syntaxFault(errors) ?? shapeFault(top);
    if (fatal) {
      const { file, scope } = this.#result;
      const unreadable = unreadableRulesFile(file, scope, fatal.message, this.#lineAt(fatal.offset));
      return { ...unreadable, automations: this.#salvageRedactions(tree) };
    }

    const seen = new Set<string>();
    for (const property of top ?? []) {
      const key = canonicalKey(property.key);
      if (seen.has(key)) this.#report({ offset: property.offset, message: `"${key}" is given twice` });
      seen.add(key);
      if (isSection(key)) this.#readSection(key, property.value);
      else this.#readSetting(key, property);
    }
    return this.#result;
  }

  /** Calls can wait for a broken file to be fixed, but a secret cannot be taken back. So these hold wherever they stand. */
  #salvageRedactions(node: Node | undefined): Automation[] {
    if (node?.type !== "object") return [];
    return propertiesOf(node).flatMap(({ key: name, offset, value }) => {
      const pattern = propertiesOf(value).find(({ key }) => canonicalKey(key) === "redact");
      const { enabled } = Object(valueOf(value, name, [])) as { enabled?: unknown };
      const spec =
        pattern &&
        check(automationSchemas.redact, { redact: valueOf(pattern.value, "redact", []) }, value, []);
      if (!spec || enabled === false || automationFlaw(spec)) return this.#salvageRedactions(value);
      return {
        ...spec,
        name,
        scope: this.#result.scope,
        file: this.#result.file,
        line: this.#lineAt(offset),
      };
    });
  }

  #readSetting(key: string, { offset, value: node }: Property): void {
    if (!Object.hasOwn(settingSchemas, key))
      return this.#report({ offset, message: `"${key}" is not a known key` });
    const faults: Fault[] = [];
    const schema: GenericSchema = settingSchemas[key as keyof typeof settingSchemas];
    const value = check(schema, valueOf(node, key, faults), node, faults);
    if (faults[0]) this.#report(faults[0], `Setting "${key}": `);
    else Object.assign(this.#result.settings, { [key]: value });
  }

  #readSection(section: Section, node: Node): void {
    const { file, scope } = this.#result;
    const names = new Set<string>();
    for (const { key: name, offset, value } of propertiesOf(node)) {
      const entry = { name, scope, file, line: this.#lineAt(offset) };
      const prefix = `${NOUNS[section]} "${name}"`;
      // Both stay on, since dropping either would lift a rule.
      if (names.has(name)) this.#report({ offset, message: `${prefix} is given twice; rename one` });
      names.add(name);

      const faults: Fault[] = [];
      this.#readEntry(section, entry, value, faults);
      if (!faults[0]) continue;
      this.#report(faults[0], `${prefix} is not valid: `);
      this.#result.invalid.push({ ...entry, section });
    }
  }

  #readEntry(section: Section, entry: Entry, node: Node, faults: Fault[]): void {
    const value = valueOf(node, section, faults);
    const checked = <T>(schema: GenericSchema<T>, flawIn?: (spec: T) => Flaw | undefined): T | undefined => {
      const spec = check(schema, value, node, faults);
      const flaw = spec && flawIn?.(spec);
      if (flaw) faults.push(faultAt(node, flaw));
      return faults.length === 0 ? spec : undefined;
    };

    if (section === "rules") {
      if (entry.name === SELF_GUARD)
        faults.push({ offset: node.offset, message: 'set its level with "selfGuard"' });
      const spec = checked(ruleSchema, ruleFlaw);
      // The rule stays on: without the exception it fires more often, and not less.
      for (const flaw of spec ? idleExceptions(spec) : [])
        this.#report(faultAt(node, flaw), `Rule "${entry.name}" has an exception that can never hold: `);
      for (const flaw of spec ? idlePatterns(spec) : [])
        this.#report(faultAt(node, flaw), `Rule "${entry.name}" has a pattern that can never match: `);
      const message = `This is covered by the rule "${entry.name}".`;
      if (spec)
        this.#result.rules.push({
          ...entry,
          ...spec,
          level: spec.level ?? "notify",
          message: spec.message ?? message,
        });
    } else if (section === "automations") {
      const [, schema] = Object.entries(automationSchemas).find(([key]) => key in Object(value)) ?? [];
      if (!schema)
        faults.push({ offset: node.offset, message: 'it needs "run", "truncate", "redact" or "tell"' });
      const spec = schema && checked<AutomationSpec>(schema, automationFlaw);
      if (spec) this.#result.automations.push({ ...entry, ...spec });
    } else {
      const spec = checked(storedLevelSchema);
      if (!spec) return;
      const hook = resolve(dirname(entry.file), spec.hook);
      this.#result.storedLevels.push({ ...entry, ...spec, rule: entry.name, hook });
    }
  }

  #report({ offset, message }: Fault, prefix = ""): void {
    this.#result.problems.push({
      file: this.#result.file,
      line: this.#lineAt(offset),
      message: `${prefix}${message}.`,
    });
  }

  #lineAt(offset: number): number {
    const from = offset < this.#counted.offset ? { offset: 0, line: 1 } : this.#counted;
    const breaks = this.#text.slice(from.offset, offset).match(/\r\n?|\n/g)?.length ?? 0;
    this.#counted = { offset, line: from.line + breaks };
    return this.#counted.line;
  }
}

function isSection(key: string): key is Section {
  return Object.hasOwn(NOUNS, key);
}

function newerVersion(top: Property[] | undefined): Fault | undefined {
  const version = top?.find(({ key }) => canonicalKey(key) === "version");
  if (!version || !(Number(version.value.value) > FORMAT_VERSION)) return undefined;
  const message = `The file has format version ${version.value.value}, and this Hooklens reads version ${FORMAT_VERSION}. Upgrade Hooklens.`;
  return { offset: version.offset, message };
}

function syntaxFault([first]: ParseError[]): Fault | undefined {
  if (!first) return undefined;
  const words = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  return { offset: first.offset, message: `The file is not valid JSON with comments: ${words}.` };
}

/** A fault in the file's outline that could hide rules, such as `"rule"` for `"rules"`. */
function shapeFault(top: Property[] | undefined): Fault | undefined {
  if (!top) return { offset: 0, message: 'The file must hold one object, with "version" and "rules".' };
  const hasRules = top.some(({ key }) => canonicalKey(key) === "rules");
  for (const { key, offset, value } of top) {
    const isObject = value.type === "object";
    if (isSection(canonicalKey(key))) {
      if (!isObject)
        return { offset, message: `"${key}" must be an object, with each entry under its name.` };
    } else if (isObject && !hasRules) {
      return { offset, message: `"${key}" is not a known key. Rules go under "rules".` };
    }
  }
  return undefined;
}
