import { sep } from "node:path";
import type { Scope } from "../layout.ts";
import type { Probes } from "../rules/evaluator.ts";
import { messageOf, oneLine } from "../text.ts";
import { gitStatus, uncommittedFiles, type Status } from "./git-status.ts";
import { reportOf, runCommand, type CommandResult } from "./run.ts";
import type { Shared } from "../shared.ts";

/** Runs rules' commands, with progress in Pi's footer, and only where the project is trusted. */
export class Commands {
  readonly #shared: Shared;
  #stopping = new AbortController();
  readonly #running = new Set<{ label: string }>();

  constructor(shared: Shared) {
    this.#shared = shared;
  }

  /** Runs a script in the shell that Pi gives the agent, after the same prefix. It never rejects. */
  async run(
    scope: Scope,
    label: string,
    script: string,
    { parsed = false, cwd = this.#shared.layout.root } = {},
  ): Promise<CommandResult> {
    const { host, pi, policy, trust, layout } = this.#shared;
    const progress = { label };
    try {
      if (!trust.runsCommandsOf(scope))
        return {
          failure: "was not run, because Pi does not trust this project",
          output: "",
          unstarted: true,
        };
      this.#running.add(progress);
      this.#showProgress();
      const settings = host.SettingsManager.inMemory(pi.getSettings());
      const { shell } = host.getShellConfig(settings.getShellPath());
      const prefix = settings.getShellCommandPrefix();
      return await runCommand([shell, "-c", prefix ? `${prefix}\n${script}` : script], {
        bash: process.platform === "win32" ? shell : host.getShellConfig().shell,
        cwd,
        bin: `${layout.agentDir}/bin`,
        timeoutMs: policy.latest.commandMs(scope),
        signal: this.signal(),
        parsed,
      });
    } catch (error) {
      return { failure: `could not start (${messageOf(error)})`, output: "", unstarted: true };
    } finally {
      this.#running.delete(progress);
      this.#showProgress();
    }
  }

  /** Probes for one verdict. Rules that ask the same thing share one run. */
  probes(unfinished: Probes["unfinished"]): (scope: Scope, root: string) => Probes {
    const results = new Map<string, Promise<unknown>>();
    const once = <T>(key: string, start: () => Promise<T>): Promise<T> => {
      if (!results.has(key)) results.set(key, start());
      return results.get(key) as Promise<T>;
    };
    const statusIn = (scope: Scope, folder: string): Promise<Status> =>
      once(`status ${scope} ${folder}`, () =>
        gitStatus(folder, (script) => this.run(scope, "git status", script, { parsed: true })),
      );
    const { root } = this.#shared.layout;
    return (scope, cwd) => ({
      unfinished,
      uncommitted(places) {
        const moved = places.map((place) =>
          (place + sep).startsWith(root + sep) ? cwd + place.slice(root.length) : place,
        );
        return uncommittedFiles(cwd, moved, (folder) => statusIn(scope, folder));
      },
      passes: (command) =>
        once(`${scope} ${cwd} ${command}`, async () => {
          const result = await this.run(scope, command, command, { cwd });
          if (result.unstarted) throw new Error(reportOf(command, result));
          return { passed: !result.failure, output: result.failure ? reportOf(command, result) : "" };
        }),
    });
  }

  /** Aborts when the commands that are running now must stop. */
  signal(): AbortSignal {
    const { signal } = this.#shared.ctx;
    return signal ? AbortSignal.any([signal, this.#stopping.signal]) : this.#stopping.signal;
  }

  /** Pi's own signal does not cover the moment before it settles, nor the end of the session. */
  stop(): void {
    this.#stopping.abort();
    this.#stopping = new AbortController();
  }

  #showProgress(): void {
    const [first] = this.#running;
    this.#shared.terminal.setStatus(
      "hooklens-command",
      () => first && `Hooklens: running ${oneLine(first.label, 60)}…`,
    );
  }
}
