import type { Layout } from "../layout.ts";
import type { EventRecord } from "../protocol.ts";
import type { Parse } from "../rules/read.ts";
import { Rulebook } from "../rules/rulebook.ts";
import { entryAt } from "../shell/files/disk.ts";
import type { Terminal } from "../terminal.ts";
import { clip, located } from "../text.ts";
import { VERSION } from "../version.ts";
import { FollowedFile } from "./followed-file.ts";
import type { Trust } from "./trust.ts";
import { weakenings } from "./weakening.ts";

const MAX_ANNOUNCEMENT = 1000;
const ONE_GO_MS = 5;

/** The rules that a session ended with, for the one that takes its place. Only a global outlasts a reload. */
const LAST_RULES = Symbol.for(`hooklens.lastRules ${VERSION}`);
const handover = globalThis as { [LAST_RULES]?: Rulebook | undefined };

interface Needs {
  layout: Layout;
  trust: Trust;
  terminal: Terminal;
  parse: Parse;
}

/** The rules that are in force in a session. Faults in their files, and any weakening, are announced. */
export class Policy {
  readonly #layout: Layout;
  readonly #trust: Trust;
  readonly #terminal: Terminal;
  readonly #onChange: () => void;
  readonly #project: FollowedFile;
  readonly #personal: FollowedFile;
  #book: Rulebook | undefined;
  /** When the disk was looked at, for as long as that look serves. */
  #lookedAt = 0;
  #reported = new Set<string>();

  constructor({ layout, trust, terminal, parse }: Needs, onChange: () => void) {
    this.#layout = layout;
    this.#trust = trust;
    this.#terminal = terminal;
    this.#onChange = onChange;
    this.#project = new FollowedFile(layout, "project", parse);
    this.#personal = new FollowedFile(layout, "personal", parse);
  }

  /** The rules as last read, for steps that follow a verdict and need not look at the disk again. */
  get latest(): Rulebook {
    return this.#book ?? this.current();
  }

  /** The rules for the event that is under way. The disk is looked at once, however many handlers ask. */
  get forEvent(): Rulebook {
    return this.#lookedAt > 0 ? this.latest : this.current();
  }

  /** Pi judges the calls of one reply in one go, before it runs any. One look serves them, unless something waits. */
  onEvent({ event, at }: EventRecord): void {
    const isJudging = event === "tool_execution_start" || event === "tool_call";
    if (!isJudging || Math.abs(at - this.#lookedAt) > ONE_GO_MS) this.#lookedAt = 0;
  }

  /** The rules as their files stand now. */
  current(): Rulebook {
    this.#lookedAt = Date.now();
    const project = this.#project.touched();
    const personal = this.#personal.touched();
    if (this.#book && !project && !personal) return this.#book;

    const faults: string[] = [];
    if (personal) this.#personal.read();
    if (entryAt(this.#project.path) && !this.#trust.readsProjectRules) {
      faults.push(
        `The rules in ${this.#project.path} are not in force, because Pi does not trust ${this.#layout.root}.`,
      );
    } else if (project) this.#project.read();

    const before = this.#book;
    const files = [this.#project.content, this.#personal.content].filter((file) => file !== undefined);
    for (const { blank, file } of files) if (blank) faults.push(`${file} is empty, so it holds no rules.`);
    const book = (this.#book = new Rulebook(this.#layout, files));
    this.#report([...faults, ...book.problems.map(located)]);
    const earlier = before ?? this.#takeOver();
    if (earlier) this.#announce(weakenings(earlier, book));
    if (before) this.#onChange();
    return book;
  }

  /** Lets the next session announce what was weakened just before a /reload or a /new. */
  handOver(): void {
    handover[LAST_RULES] = this.#book;
  }

  #takeOver(): Rulebook | undefined {
    const last = handover[LAST_RULES];
    if (last?.layout.root !== this.#layout.root) return undefined;
    handover[LAST_RULES] = undefined;
    return last;
  }

  #announce(weaker: string[]): void {
    if (weaker.length > 0)
      this.#terminal.warn(`The rules changed: ${clip(weaker.join("; "), MAX_ANNOUNCEMENT)}.`);
  }

  /** A fault is reported when it appears, and not again while it lasts. */
  #report(faults: string[]): void {
    const fresh = faults.filter((fault) => !this.#reported.has(fault));
    this.#reported = new Set(faults);
    if (fresh.length > 0) this.#terminal.warn(clip(fresh.join("\n"), MAX_ANNOUNCEMENT));
  }
}
