import type {
  BeforeAgentStartEvent,
  ContextWithSystemEvent,
  ExtensionAPI,
} from "@earendil-works/pi-coding-agent";
import { fingerprint } from "../hit.ts";
import type { HitLog } from "../ladder/hit-log.ts";
import type { Policy } from "../policy/policy.ts";
import { alternatives } from "../rules/model.ts";
import { actionOf, enabled } from "./automation.ts";
import type { Shared } from "../shared.ts";

/** Pi's own sections, which one of the same name would replace. */
const RESERVED = /^(preamble|tools|rules|docs|addendum|project_context|skills|model|cwd)$/;

/** The `tell` automations: conventions, as named sections of the system prompt. */
export class Conventions {
  readonly #pi: ExtensionAPI;
  readonly #policy: Policy;
  readonly #hits: HitLog;
  /** The sections that the run began with. */
  #given = new Map<string, string>();
  /** The sections of the latest request. */
  #standing = new Map<string, string>();
  #following = false;

  constructor({ pi, policy, hits }: Shared) {
    this.#pi = pi;
    this.#policy = policy;
    this.#hits = hits;
  }

  /** Pi builds the sections afresh for each run, and deletes one that is no longer among them. */
  onRun({ systemPromptOptions }: BeforeAgentStartEvent): void {
    this.#given = this.#due("before_agent_start");
    for (const [name, text] of this.#given) {
      systemPromptOptions.sections[name] = text;
      // A hook that returns a whole prompt turns the sections off.
      if (systemPromptOptions.forceSystemPrompt?.includes(text) === false) {
        systemPromptOptions.forceSystemPrompt += `\n\n${section(name, text)}`;
      }
    }
    this.follow();
  }

  /** Pi does more for every request once anything listens, so this waits for the first convention. */
  follow(): void {
    if (this.#following || enabled(this.#policy.latest, "tell").length === 0) return;
    this.#following = true;
    this.#pi.on("context_with_system", (event) => this.#onRequest(event));
  }

  /** A run's sections are fixed when it starts, but a tool or an automation can be switched in the middle of it. */
  #onRequest({ messages }: ContextWithSystemEvent): void {
    const due = this.#due("context_with_system");
    const system = messages.filter((message) => message.role === "system");
    for (const name of new Set([...this.#given.keys(), ...due.keys()])) {
      const text = due.get(name);
      if (text === this.#given.get(name)) continue;
      for (const { sections } of system) delete sections?.[name];
      if (text && system[0]) system[0].sections = { ...system[0].sections, [name]: section(name, text) };
    }
  }

  /** The sections that should stand now. One that is new records a hit. */
  #due(event: string): Map<string, string> {
    const due = new Map<string, string>();
    for (const automation of enabled(this.#policy.current(), "tell")) {
      const tools = alternatives(automation.whileActive).map((tool) => tool.toLowerCase());
      if (tools.length > 0 && !this.#pi.getActiveTools().some((tool) => tools.includes(tool.toLowerCase())))
        continue;
      const preferred = sectionName(automation.name);
      const name = due.has(preferred) ? `${preferred}-${automation.scope}` : preferred;
      due.set(name, automation.tell);
      if (this.#standing.get(name) === automation.tell) continue;
      this.#hits.record(
        { ...actionOf(automation, automation.tell), why: "Added to the system prompt." },
        { event },
      );
    }
    return (this.#standing = due);
  }
}

function section(name: string, text: string): string {
  return `<${name}>\n${text}\n</${name}>`;
}

/** Pi refuses any other kind of name, and ends the run if it meets one. */
function sectionName(name: string): string {
  if (/^[a-z][a-z0-9_-]*$/.test(name) && !RESERVED.test(name)) return name;
  return `convention-${fingerprint(name).toString(36)}`;
}
