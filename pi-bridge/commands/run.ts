/** Runs the commands that rules and automations name. */
import { spawn } from "node:child_process";

export interface CommandOptions {
  /** Bash, which Pi needs anyway. It only starts the program: the arguments reach that as they are. */
  bash: string;
  cwd: string;
  timeoutMs: number;
  signal: AbortSignal | undefined;
  /** How many characters from the end of the output to keep. */
  keep: number;
}

export interface CommandResult {
  /** How it failed, in words that follow the command's name. Nothing if it exited 0. */
  failure: string | undefined;
  output: string;
  /** It was never run, so it says nothing about the project. */
  unstarted?: boolean;
}

const WINDOWS = process.platform === "win32";

/**
 * The watchdog reads a pipe that only Pi holds. However Pi ends, the pipe closes and the whole group goes with it. The
 * pipe comes as standard input, since Bun, in Pi's standalone build, closes any further one twice.
 */
const WATCHDOG = "exec 3<&0; { read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 &";
const LAUNCH = `${WINDOWS ? "" : WATCHDOG} exec "$@" 3<&- </dev/null`;

/** A child that left the group may hold the output open for good. */
const DRAIN_MS = 500;

/** Runs a program to its end, its time limit or an abort, and leaves no child behind. It never rejects. */
export function runCommand(argv: readonly string[], options: CommandOptions): Promise<CommandResult> {
  const { bash, cwd, timeoutMs, signal, keep } = options;
  if (signal?.aborted) return Promise.resolve({ failure: "was aborted", output: "" });

  const child = spawn(bash, ["-c", LAUNCH, "hooklens", ...argv], {
    cwd,
    detached: !WINDOWS,
    windowsHide: true,
  });
  child.stdin?.on("error", () => {});
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      if (output.length > 2 * keep) output = output.slice(-keep);
    });
  }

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
      resolve({ failure, output: output.slice(-keep).toWellFormed(), unstarted: child.pid === undefined });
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
