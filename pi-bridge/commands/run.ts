/** Runs the commands that rules and automations name. */
import { spawn } from "node:child_process";
import { delimiter } from "node:path";
import type { Readable } from "node:stream";

export interface CommandOptions {
  /** Bash, which Pi needs anyway. It only starts the program: the arguments reach that as they are. */
  bash: string;
  cwd: string;
  /** Pi puts this folder, where it keeps `rg` and `fd`, first on the agent's PATH. */
  bin: string;
  timeoutMs: number;
  signal: AbortSignal | undefined;
  /** Whether the standard output is data, to be kept whole and apart. */
  parsed: boolean;
}

export interface CommandResult {
  /** How it failed, in words that follow the command's name. Nothing if it exited 0. */
  failure: string | undefined;
  /** The end of what it said. */
  output: string;
  /** The data of a `parsed` command, of which only the end is kept past a limit. */
  stdout?: string;
  /** It was never run, so it says nothing about the project. */
  unstarted?: boolean;
}

/** How much of a failed command's output the model is given. */
const OUTPUT_TAIL = 4000;
const MAX_DATA = 64 * 2 ** 20;

const WINDOWS = process.platform === "win32";

/**
 * The watchdog reads a pipe that only Pi holds. However Pi ends, the pipe closes and the whole group goes with it. The
 * pipe comes as standard input, since Bun, in Pi's standalone build, closes any further one twice. It is no
 * child of the program, which might wait for all of its children.
 */
const WATCHDOG = "exec 3<&0; ({ read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 &);";
const LAUNCH = `${WINDOWS ? "" : WATCHDOG} exec "$@" 3<&- </dev/null`;

/** A child that left the group may hold the output open for good. */
const DRAIN_MS = 500;

/** Runs a program to its end, its time limit or an abort, and leaves no child behind. It never rejects. */
export function runCommand(argv: readonly string[], options: CommandOptions): Promise<CommandResult> {
  const { bash, cwd, bin, timeoutMs, signal, parsed } = options;
  if (signal?.aborted) return Promise.resolve({ failure: "was aborted", output: "" });

  const child = spawn(bash, ["-c", LAUNCH, "hooklens", ...argv], {
    cwd,
    env: { ...process.env, PATH: [bin, process.env["PATH"]].join(delimiter) },
    detached: !WINDOWS,
    windowsHide: true,
  });
  child.stdin?.on("error", () => {});
  const output = new Tail(OUTPUT_TAIL);
  const stdout = parsed ? new Tail(MAX_DATA) : undefined;
  output.follow(child.stderr);
  (stdout ?? output).follow(child.stdout);

  let failure: string | undefined;
  const stop = (reason: string | undefined): void => {
    failure ??= reason;
    if (!WINDOWS) child.stdin?.end();
    else if (child.exitCode === null)
      spawn("taskkill", ["/F", "/T", "/PID", String(child.pid)]).on("error", () => {});
    if (reason && !WINDOWS) child.kill("SIGKILL");
  };
  const abort = (): void => stop("was aborted");
  let timer = setTimeout(stop, timeoutMs, `timed out after ${timeoutMs / 1000} s`);
  signal?.addEventListener("abort", abort);

  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      for (const stream of child.stdio) stream?.destroy();
      resolve({ failure, output: output.text(), stdout: stdout?.text(), unstarted: child.pid === undefined });
    };
    child.on("error", (error) => {
      failure ??= `could not start (${error.message})`;
      finish();
    });
    child.on("exit", (code, signalName) => {
      stop(code === 0 ? undefined : `exited with ${code ?? signalName}`);
      clearTimeout(timer);
      timer = setTimeout(finish, DRAIN_MS);
    });
    child.on("close", finish);
  });
}

export function reportOf(command: string, { failure, output }: CommandResult): string {
  return `\`${command}\` ${failure}.${output.trim() && ` The end of its output:\n${output.trimEnd()}`}`;
}

/** The word as plain text in a shell's script. */
export function quoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** The last characters of some streams. */
class Tail {
  readonly #length: number;
  #text = "";

  constructor(length: number) {
    this.#length = length;
  }

  follow(stream: Readable | null): void {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      this.#text += text;
      if (this.#text.length > 2 * this.#length) this.#text = this.#text.slice(-this.#length);
    });
  }

  text(): string {
    return this.#text.slice(-this.#length).toWellFormed();
  }
}
