import { normalize, relative } from "node:path";
import type { Commands } from "../commands/commands.ts";
import { quoted, reportOf } from "../commands/run.ts";
import type { ToolCall } from "../ladder/firing.ts";
import type { Evaluator } from "../rules/evaluator.ts";
import type { DeclaredRule } from "../rules/model.ts";
import type { Rulebook } from "../rules/rulebook.ts";
import { MAX_FILES } from "../rules/touches.ts";
import { readBytes, targetAt } from "../shell/files/disk.ts";
import { actionOf, enabled, type AutomationOf } from "./automation.ts";
import { bytesOf, restore } from "./restore.ts";
import type { Shared } from "../shared.ts";

/** A larger file is compared by its time. */
const MAX_COMPARED_BYTES = 2 ** 20;
const TOO_MANY = `This call reaches ${MAX_FILES} matching files or more. The command runs on none past those.`;

interface Job {
  automation: AutomationOf<"run">;
  file: string;
  /** The root of the checkout that it is in. */
  cwd: string;
  /** The print of the file before the call. */
  before: number | undefined;
}

interface Triggers {
  book: Rulebook;
  automations: Map<DeclaredRule, AutomationOf<"run">>;
  evaluator: Evaluator;
}

/** The `after` and `run` automations: a command, such as a formatter, for every file that a call changed. */
export class AfterWrite {
  readonly #shared: Shared;
  readonly #commands: () => Commands;
  /** Which files a call writes is worked out before it runs, while its globs still mean the same. */
  readonly #jobs = new Map<string, Job[]>();
  #triggers: Triggers | undefined;

  constructor(shared: Shared, commands: () => Commands) {
    this.#shared = shared;
    this.#commands = commands;
  }

  onCall(call: ToolCall): void {
    const book = this.#shared.policy.latest;
    if (this.#triggers?.book !== book) this.#triggers = triggersOf(book);
    const { automations, evaluator } = this.#triggers;
    if (automations.size === 0) return;
    const { candidates } = evaluator.judge(call, () => ({ wrote: [], used: new Set() }));
    const jobs = candidates.flatMap(({ rule, written = [] }) => {
      const automation = automations.get(rule);
      if (!automation) return [];
      if (written.length >= MAX_FILES) this.#shared.terminal.warnOf(automation.name, TOO_MANY);
      return written.map(normalize).map((file) => ({
        automation,
        file,
        cwd: evaluator.rootFor(file),
        before: isFileTool(call) ? undefined : printOf(file),
      }));
    });
    if (jobs.length > 0) this.#jobs.set(call.id, jobs);
  }

  /** Runs the call's jobs, and gives what the model should know of those that failed. */
  async onResult(call: ToolCall, failed: boolean): Promise<string[]> {
    const jobs = this.#jobs.get(call.id) ?? [];
    this.#jobs.delete(call.id);
    const due = jobs.filter(({ file, before }) => (isFileTool(call) ? !failed : printOf(file) !== before));
    const reports: string[] = [];
    for (const job of due) {
      // Pi's own queue keeps a parallel edit of the same file from meeting the command.
      const report = await this.#shared.host.withFileMutationQueue(job.file, () => this.#run(job, call));
      if (report) reports.push(report);
    }
    return reports;
  }

  /** An aborted call has no result. */
  forgetOpenCalls(): void {
    this.#jobs.clear();
  }

  async #run({ automation, file, cwd }: Job, call: ToolCall): Promise<string | undefined> {
    const { hits, terminal } = this.#shared;
    const written = await bytesOf(file);
    if (!written) return undefined;

    const command = `${automation.run.join(" ")} ${relative(cwd, file)}`;
    const script = `exec ${[...automation.run, file].map(quoted).join(" ")}`;
    const result = await this.#commands().run(automation.scope, command, script, { cwd });
    const message = result.failure
      ? `\`${command}\` ${result.failure}. ${await restore(file, written)}`
      : `Ran \`${command}\`.`;
    const why = result.failure && result.output.trim() ? result.output.trim() : undefined;
    hits.record({ ...actionOf(automation, message), why, files: [file] }, { event: "tool_result", call });
    if (!result.failure) return undefined;
    terminal.warnOf(automation.name, message);
    return reportOf(command, result);
  }
}

function triggersOf(book: Rulebook): Triggers {
  const automations = new Map<DeclaredRule, AutomationOf<"run">>(
    enabled(book, "run").map((automation) => [
      { ...automation, when: automation.after, level: "notify", message: "" },
      automation,
    ]),
  );
  return { book, automations, evaluator: book.evaluatorFor([...automations.keys()]) };
}

/** Pi's own tools write the one file that they name, unless they fail. What any other call changed has to be seen. */
function isFileTool({ tool }: ToolCall): boolean {
  return tool === "edit" || tool === "write";
}

/** Tells one content of a file from another. Its time would not: `sed -i` saves every file, changed or not. */
function printOf(file: string): number | undefined {
  const bytes = readBytes(file, MAX_COMPARED_BYTES);
  return bytes ? process.getBuiltinModule("node:zlib").crc32(bytes) : targetAt(file)?.mtimeMs;
}
