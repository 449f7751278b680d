import { mkdtemp, readFile, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, normalize, relative } from "node:path";
import { reportOf, type Commands } from "../commands/commands.ts";
import type { ToolCall } from "../ladder/firing.ts";
import type { Evaluator } from "../rules/evaluator.ts";
import type { DeclaredRule } from "../rules/model.ts";
import type { Rulebook } from "../rules/rulebook.ts";
import { messageOf } from "../text.ts";
import { actionOf, enabled, type AutomationOf } from "./automation.ts";
import type { Parts } from "../parts.ts";

interface Job {
  automation: AutomationOf<"run">;
  file: string;
}

interface Triggers {
  book: Rulebook;
  automations: Map<DeclaredRule, AutomationOf<"run">>;
  evaluator: Evaluator;
}

/** The `after` and `run` automations: a command, such as a formatter, for every file that a call wrote. */
export class AfterWrite {
  readonly #parts: Parts;
  readonly #commands: Commands;
  /** Which files a call writes is worked out before it runs, while its globs still mean the same. */
  readonly #jobs = new Map<string, Job[]>();
  #triggers: Triggers | undefined;

  constructor(parts: Parts, commands: Commands) {
    this.#parts = parts;
    this.#commands = commands;
  }

  onCall(call: ToolCall): void {
    const book = this.#parts.policy.latest;
    if (this.#triggers?.book !== book) this.#triggers = triggersOf(book);
    const { automations, evaluator } = this.#triggers;
    if (automations.size === 0) return;
    const { candidates } = evaluator.judge(call, () => ({ wrote: [], used: new Set() }));
    const jobs = candidates.flatMap(({ rule, files }) => {
      const automation = automations.get(rule);
      return automation ? files.map((file) => ({ automation, file: normalize(file) })) : [];
    });
    if (jobs.length > 0) this.#jobs.set(call.id, jobs);
  }

  /** Runs the call's jobs, and gives what the model should know of those that failed. */
  async onResult(call: ToolCall, failed: boolean): Promise<string[]> {
    const jobs = this.#jobs.get(call.id) ?? [];
    this.#jobs.delete(call.id);
    if (failed && (call.tool === "edit" || call.tool === "write")) return [];
    const reports: string[] = [];
    for (const job of jobs) {
      // Pi's own queue keeps a parallel edit of the same file from meeting the command.
      const report = await this.#parts.host.withFileMutationQueue(job.file, () => this.#run(job, call));
      if (report) reports.push(report);
    }
    return reports;
  }

  /** An aborted call has no result. */
  forgetOpenCalls(): void {
    this.#jobs.clear();
  }

  async #run({ automation, file }: Job, call: ToolCall): Promise<string | undefined> {
    const { hits, terminal, layout } = this.#parts;
    const written = await bytesOf(file);
    if (!written) return undefined;

    const command = `${automation.run.join(" ")} ${relative(layout.root, file)}`;
    const result = await this.#commands.run(automation.scope, command, () => [...automation.run, file]);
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

/** Nothing for a folder, or for a file that the call deleted or never made. */
async function bytesOf(file: string): Promise<Buffer | undefined> {
  const stats = await stat(file).catch(() => undefined);
  return stats?.isFile() ? readFile(file) : undefined;
}

/**
 * A command that fails or is stopped may wreck the file. But the user may also have saved it meanwhile, so it is put
 * back only if most of its lines are gone, and what it held by then is kept.
 */
async function restore(file: string, written: Buffer): Promise<string> {
  try {
    const current = (await bytesOf(file)) ?? Buffer.alloc(0);
    if (current.equals(written)) return "The file is as the agent wrote it.";
    const [lines, left] = [linesOf(written), new Set(linesOf(current))];
    const isCutShort = written.subarray(0, current.length).equals(current);
    if (!isCutShort && 2 * lines.filter((line) => left.has(line)).length >= lines.length) {
      return "The file has changed since the agent wrote it, and was left as it is.";
    }
    const copy = isCutShort ? undefined : join(await mkdtemp(join(tmpdir(), "hooklens-")), basename(file));
    if (copy) await writeFile(copy, current);
    await writeFile(file, written);
    return `The file was put back as the agent wrote it${copy ? `; what it held is in ${copy}` : ""}.`;
  } catch (error) {
    return `The file could not be put back: ${messageOf(error)}`;
  }
}

function linesOf(bytes: Buffer): string[] {
  return bytes.toString().match(/\S(.*\S)?/g) ?? [];
}
