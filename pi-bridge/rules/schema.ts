/** The rules file's format. This one definition yields the types, the validation and the JSON Schema. */
import * as v from "valibot";
import { LEVELS } from "../levels.ts";
import { FORMAT_VERSION } from "./model.ts";

const text = v.pipe(v.string("must be text"), v.regex(/\S/, "must not be empty"));
const flag = v.boolean("must be true or false");
const level = v.picklist(LEVELS, `must be one of ${LEVELS.join(", ")}`);
const seconds = v.pipe(
  v.number("must be a number of seconds"),
  v.gtValue(0, "must be above 0"),
  v.maxValue(3600, "must be at most 3600"),
);

function listOf<T extends v.GenericSchema>(item: T): v.GenericSchema<v.InferOutput<T>[]> {
  return v.pipe(v.array(item, "must be a list"), v.minLength(1, "must not be an empty list"));
}

function oneOrMore<T extends v.GenericSchema>(
  item: T,
  what: string,
): v.GenericSchema<v.InferOutput<T> | v.InferOutput<T>[]> {
  return v.union([listOf(item), item], `must be ${what}, or a list of them`);
}

function required<T extends v.GenericSchema>(
  schema: T,
  description: string,
): v.GenericSchema<v.InferOutput<T>> {
  return v.pipe(schema, v.description(description));
}

function optional<T extends v.GenericSchema>(
  schema: T,
  description: string,
): v.OptionalSchema<v.GenericSchema<v.InferOutput<T>>, undefined> {
  return v.optional(required(schema, description));
}

const texts = oneOrMore(text, "a text");

const callKeys = {
  tool: optional(texts, "The call is to this tool."),
  writes: optional(texts, "The call creates, changes, moves or deletes a file that matches this glob."),
  reads: optional(texts, "The call reads the contents of a file that matches this glob."),
  runs: optional(texts, "The shell runs this program with these words, in any order and spelling."),
  contains: optional(texts, "The command's arguments or input, or the text being written, contain this."),
};

const condition = v.pipe(
  v.strictObject({
    ...callKeys,
    finishes: optional(v.literal(true, "must be true"), "The agent is about to settle."),
    wrote: optional(texts, "Since the user's prompt, the agent has written a file that matches this glob."),
    used: optional(texts, "Since the user's prompt, the agent has run this tool."),
    uncommitted: optional(texts, "Git reports a change in a file that matches this glob."),
    passes: optional(texts, "This command exits 0 in time. It runs only when all else holds."),
  }),
  v.minEntries(1, "must have at least one key"),
);
const conditions = oneOrMore(condition, "a condition");
const callConditions = oneOrMore(
  v.pipe(v.strictObject(callKeys), v.minEntries(1, "must have at least one key")),
  "a condition",
);

export const ruleSchema = v.strictObject({
  when: required(conditions, "The rule fires when any of these holds. Within one, every key must hold."),
  unless: optional(conditions, "The rule stays quiet when any of these holds."),
  level: optional(level, "The rule's rung on the ladder. The default is notify."),
  message: optional(text, "What the human and the model are told."),
  override: optional(
    v.picklist(["human", "agent"], 'must be "human" or "agent"'),
    'Who may pass a soft block. With "agent", the agent passes it by repeating the same call.',
  ),
  abort: optional(flag, "A hard block also ends the run."),
  includeUser: optional(flag, "The rule also applies to the user's own !command."),
});

const enabled = optional(flag, "Set to false to switch the automation off.");

/** The kinds of automation, each under the key that tells it from the others. */
export const automationSchemas = {
  run: v.strictObject({
    after: required(callConditions, "The calls after which the command runs."),
    run: required(
      listOf(text),
      "A program and its arguments. The written file is added last. There is no shell.",
    ),
    enabled,
  }),
  truncate: v.strictObject({
    truncate: required(
      v.pipe(
        v.number("must be a number"),
        v.integer("must be a whole number"),
        v.minValue(1, "must be above 0"),
      ),
      "A tool result longer than this many characters keeps only its head and tail.",
    ),
    enabled,
  }),
  redact: v.strictObject({
    redact: required(texts, "Matches of this regular expression are removed from the user's input."),
    enabled,
  }),
  tell: v.strictObject({
    tell: required(text, "A convention, given to the model as a section of the system prompt."),
    whileActive: optional(texts, "The section is present only while this tool is active."),
    enabled,
  }),
};

const patterns = v.optional(listOf(v.string("must be text")));

export const storedLevelSchema = v.strictObject({
  hook: required(text, "The hook's entry file, relative to this file's folder."),
  event: required(text, "The event that the handler is on."),
  handler: optional(v.pipe(v.number(), v.integer(), v.minValue(0)), "Which handler for that event, from 0."),
  says: optional(
    v.strictObject({ notify: patterns, tell: patterns, ask: patterns, block: patterns }),
    "What the rule says, with * for any text. Left out, the level is a ceiling for the whole handler.",
  ),
  level: required(level, "The level that the bridge holds the rule at."),
  needsUI: optional(
    flag,
    "The rule speaks only when there is a UI, so the handler is told that there is one.",
  ),
  speaksOnce: optional(flag, "The rule does not repeat itself, so the bridge remembers what it spoke about."),
});

export const settingSchemas = {
  $schema: v.optional(v.string("must be text")),
  version: optional(
    v.literal(FORMAT_VERSION, `must be ${FORMAT_VERSION}`),
    "The version of this file's format.",
  ),
  wrappers: optional(
    v.array(text, "must be a list"),
    "Programs that run the rest of their command line, as sudo does.",
  ),
  selfGuard: optional(
    level,
    "The level of the built-in rule that guards the rules. The default is soft-block.",
  ),
  askSeconds: optional(seconds, "How long a soft block waits for an answer. The default is 60."),
  commandSeconds: optional(seconds, "How long a passes or run command may take. The default is 120."),
};

/** The whole file. Only the JSON Schema is made from this: loading checks each entry alone, so one fault stays one. */
export function fileSchema(): v.GenericSchema {
  return v.strictObject({
    ...settingSchemas,
    rules: optional(v.record(v.string(), ruleSchema), "The declared rules, by name."),
    automations: optional(
      v.record(v.string(), v.union(Object.values(automationSchemas))),
      "Automations, by name.",
    ),
    hooks: optional(
      v.record(v.string(), storedLevelSchema),
      "Levels of hand-written hooks, stored by Hooklens.",
    ),
  });
}

export type Condition = v.InferOutput<typeof condition>;
export type RuleSpec = v.InferOutput<typeof ruleSchema>;
export type AutomationSpec = v.InferOutput<(typeof automationSchemas)[keyof typeof automationSchemas]>;
export type StoredLevelSpec = v.InferOutput<typeof storedLevelSchema>;
export type Settings = { [K in keyof typeof settingSchemas]?: v.InferOutput<(typeof settingSchemas)[K]> };
