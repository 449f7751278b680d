import { existsSync } from "node:fs";
import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { Hook } from "./hooks/hook.ts";
import { lapseInSubagent, lapsesAtStart } from "./lapses.ts";
import { hookName } from "./layout.ts";
import type { Descriptor } from "./protocol.ts";
import type { Shared } from "./shared.ts";

const PLAIN_TOOLS: ReadonlySet<string> = new Set(["bash", "read", "edit", "write", "grep", "find", "ls"]);

/** Tells the user, once each, of the ways in which rules are not holding that lie outside the rules files. */
export class Lookout {
  readonly #shared: Shared;
  readonly #session: Pick<Descriptor, "bridge" | "cwd">;
  readonly #hooks: readonly Hook[];
  #hasSurveyed = false;

  constructor(shared: Shared, session: Pick<Descriptor, "bridge" | "cwd">, hooks: readonly Hook[]) {
    this.#shared = shared;
    this.#session = session;
    this.#hooks = hooks;
  }

  survey(): void {
    if (this.#hasSurveyed) return;
    this.#hasSurveyed = true;
    for (const lapse of lapsesAtStart(this.#shared, this.#session.cwd, this.#hooks)) this.#tell(lapse);
  }

  /** Says whether any hook is now held otherwise. */
  onRunStart(): boolean {
    const undone = this.#hooks.filter((hook) => hook.dropUndoneEdit());
    for (const { file } of undone)
      this.#shared.terminal.warn(`The rules changed: "${hookName(file)}" is back as Pi loaded it.`);
    return undone.length > 0;
  }

  onCall({ toolName, input }: ToolCallEvent): void {
    if (!PLAIN_TOOLS.has(toolName)) this.#tell(lapseInSubagent(this.#shared, toolName, input));
  }

  /** A bridge that has been removed, as by a branch switch, has no successor to say so. */
  onEnd(): void {
    const { bridge } = this.#session;
    this.survey();
    if (!existsSync(bridge))
      this.#shared.terminal.warnNextSession(`${bridge} has been removed, and no longer holds any rules.`);
  }

  #tell(lapse: string | undefined): void {
    const { terminal } = this.#shared;
    if (lapse === undefined || terminal.seat.told.has(lapse)) return;
    terminal.seat.told.add(lapse);
    terminal.warn(lapse);
  }
}
