import type { Stats } from "node:fs";
import { rulesFile, type Layout, type Scope } from "../layout.ts";
import type { Entry, RulesFile } from "../rules/model.ts";
import { readRulesFile, type Parse } from "../rules/read.ts";
import { hasSettled } from "../rules/ticks.ts";
import { entryAt, targetAt } from "../shell/files/disk.ts";

/** Each file's last reading. It outlasts /new and /fork, so that those do not turn a broken save into a lapse. */
const readings = new Map<string, RulesFile | undefined>();

/** A rules file as a session holds it: read again whenever it changes, and never made weaker by a fault. */
export class FollowedFile {
  readonly path: string;
  /** It is `unreadable` only if the session has never had a good reading of it. */
  content: RulesFile | undefined;
  readonly #read: () => RulesFile | undefined;
  #stats: Stats | undefined;
  #settled = false;

  constructor(layout: Layout, scope: Scope, parse: Parse) {
    this.path = rulesFile(layout, scope);
    this.#read = () => readRulesFile(layout, scope, parse);
  }

  /** Whether the file has been touched since it was last asked. A `stat` is exact, where a watcher lags. */
  touched(): boolean {
    const last = this.#stats;
    // Removing a link that leads nowhere is a change too.
    const stats = targetAt(this.path) ?? (this.content && entryAt(this.path));
    const isSame = last?.ctimeMs === stats?.ctimeMs && last?.ino === stats?.ino && last?.size === stats?.size;
    if (isSame && this.#settled) return false;
    this.#stats = stats;
    this.#settled = !stats || hasSettled(stats.ctimeMs);
    return true;
  }

  read(): void {
    const [last, next] = [readings.get(this.path), this.#read()];
    this.content = last && next && !last.unreadable ? keepingLastGood(last, next) : next;
    readings.set(this.path, this.content);
  }
}

function keepingLastGood(last: RulesFile, next: RulesFile): RulesFile {
  const stayOn = "The last good rules stay in force.";
  if (next.unreadable)
    return { ...last, problems: [{ ...next.unreadable, message: `${next.unreadable.message} ${stayOn}` }] };
  if (next.blank) {
    return last.blank
      ? next
      : { ...last, problems: [{ file: next.file, line: 1, message: `The file is empty. ${stayOn}` }] };
  }
  const kept = <T extends Entry>(section: string, entries: T[]): T[] =>
    entries.filter(({ name }) =>
      next.invalid.some((entry) => entry.section === section && entry.name === name),
    );
  return {
    ...next,
    rules: [...next.rules, ...kept("rules", last.rules)],
    automations: [...next.automations, ...kept("automations", last.automations)],
    storedLevels: [...next.storedLevels, ...kept("hooks", last.storedLevels)],
  };
}
