import { join } from "node:path";
import type { Scope } from "../layout.ts";
import type { Probes } from "../rules/evaluator.ts";
import { messageOf, oneLine } from "../text.ts";
import { runCommand, type CommandResult } from "./run.ts";
import type { Parts } from "../parts.ts";

/** How much of a failed command's output the model is given. */
const OUTPUT_TAIL = 4000;
const MAX_GIT_OUTPUT = 64 * 2 ** 20;

export function reportOf(command: string, { failure, output }: CommandResult): string {
  return `\`${command}\` ${failure}.${output.trim() && ` The end of its output:\n${output.trimEnd()}`}`;
}

/** Runs rules' commands at the project's root, with progress in Pi's footer, and only where the project is trusted. */
export class Commands {
  readonly #parts: Parts;
  #stopping = new AbortController();
  readonly #running = new Set<{ label: string }>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** `argv` is given the path of Bash. It never rejects. */
  async run(
    scope: Scope,
    label: string,
    argv: (bash: string) => string[],
    keep = OUTPUT_TAIL,
  ): Promise<CommandResult> {
    const { host, policy, trust, layout } = this.#parts;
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
      const bash = host.getShellConfig().shell;
      const signal = this.signal();
      return await runCommand(argv(bash), {
        bash,
        cwd: layout.root,
        timeoutMs: policy.latest.commandMs,
        signal,
        keep,
      });
    } catch (error) {
      return { failure: `could not start (${messageOf(error)})`, output: "", unstarted: true };
    } finally {
      this.#running.delete(progress);
      this.#showProgress();
    }
  }

  /** Probes for one verdict. Rules that ask the same thing share one run. */
  probes(unfinished: Probes["unfinished"]): (scope: Scope) => Probes {
    const results = new Map<string, Promise<unknown>>();
    const once = <T>(key: string, start: () => Promise<T>): Promise<T> => {
      if (!results.has(key)) results.set(key, start());
      return results.get(key) as Promise<T>;
    };
    return (scope) => ({
      unfinished,
      uncommitted: () => once(scope, () => this.#uncommitted(scope)),
      passes: (command) =>
        once(`${scope} ${command}`, async () => {
          const result = await this.run(scope, command, (bash) => [bash, "-c", command]);
          if (result.unstarted) throw new Error(reportOf(command, result));
          return { passed: !result.failure, output: result.failure ? reportOf(command, result) : "" };
        }),
    });
  }

  /** Aborts when the commands that are running now must stop. */
  signal(): AbortSignal {
    const { signal } = this.#parts.ctx;
    return signal ? AbortSignal.any([signal, this.#stopping.signal]) : this.#stopping.signal;
  }

  /** Pi's own signal does not cover the moment before it settles, nor the end of the session. */
  stop(): void {
    this.#stopping.abort();
    this.#stopping = new AbortController();
  }

  /** Git names files from the top of the work tree, which may be above the project's root. */
  async #uncommitted(scope: Scope): Promise<string[]> {
    const script = `export LC_ALL=C; up=$(git rev-parse --show-cdup) || exit; printf '%s\\0' "$up"
      git --no-optional-locks status --porcelain -z --no-renames --untracked-files=all 2>/dev/null`;
    const result = await this.run(scope, "git status", (bash) => [bash, "-c", script], MAX_GIT_OUTPUT);
    if (result.failure && result.output.includes("not a git repository")) return [];
    if (result.failure)
      throw new Error(reportOf("git status", { ...result, output: result.output.slice(-OUTPUT_TAIL) }));
    const [up = "", ...entries] = result.output.split("\0").slice(0, -1);
    return entries.map((entry) => join(this.#parts.layout.root, up, entry.slice("XY ".length)));
  }

  #showProgress(): void {
    const [first] = this.#running;
    this.#parts.terminal.setStatus(
      "hooklens-command",
      () => first && `Hooklens: running ${oneLine(first.label, 60)}…`,
    );
  }
}
