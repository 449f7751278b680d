/** Drives the real Pi CLI with a scripted model. */
import { spawn } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hitIn } from "../../pi-bridge/hit.ts";
import { eventually, REPO, tempDir, type TestProject } from "./project.ts";

export function piIn(folder: string) {
  return join(folder, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
}

/** Set HOOKLENS_TEST_PI to another Pi's `cli.js` to run the tests against that. */
export const PI_CLI = process.env.HOOKLENS_TEST_PI ?? piIn(REPO);

type Call = { tool: string; input: object };
/** One reply of the model: a call, parallel calls or a closing text. A `gate` holds the next reply until `open`. */
export type Step = Call | Call[] | string | { gate: string };

export const write = (path: string, content = "x\n") => ({ tool: "write", input: { path, content } });
export const read = (path: string) => ({ tool: "read", input: { path } });
export const bash = (command: string) => ({ tool: "bash", input: { command } });
export const edit = (path: string, oldText: string, newText: string) => ({
  tool: "edit",
  input: { path, edits: [{ oldText, newText }] },
});

export interface PiOptions {
  mode?: "print" | "json" | "rpc";
  /** Tools replaced by a stand-in that does nothing. `bash` is, unless this says otherwise. */
  stubs?: string[];
  /** Passes `--approve`. The default is true. */
  approve?: boolean;
  args?: string[];
  cwd?: string;
  env?: Record<string, string>;
  cli?: string;
}

export function textOf(content) {
  return typeof content === "string" ? content : content.map((block) => block.text ?? "").join("");
}

function readJsonLines(file: string) {
  return readFileSync(file, "utf8")
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** The model's side of a run: the steps it will play, and the requests it has had. */
export class Script {
  dir = tempDir();

  constructor(steps: Step[] = []) {
    writeFileSync(join(this.dir, "position"), "0");
    writeFileSync(join(this.dir, "requests.jsonl"), "");
    this.add(steps);
  }

  add(steps: Step[]) {
    appendFileSync(join(this.dir, "steps.jsonl"), steps.map((step) => `${JSON.stringify(step)}\n`).join(""));
  }

  open(gate: string) {
    writeFileSync(join(this.dir, `gate-${gate}`), "");
  }

  /** The messages of each request. */
  get requests() {
    return readJsonLines(join(this.dir, "requests.jsonl"));
  }

  /** How to start Pi on this script, less the mode. */
  launch(
    project: TestProject,
    { stubs = ["bash"], approve = true, args = [], env, cli = PI_CLI }: PiOptions,
  ) {
    const model = [
      "-e",
      join(import.meta.dirname, "scripted-model.ts"),
      "--provider",
      "script",
      "--model",
      "m",
    ];
    return {
      args: [cli, ...(approve ? ["--approve"] : []), ...model, ...args],
      env: { ...project.env, SCRIPT_DIR: this.dir, SCRIPT_STUBS: JSON.stringify(stubs), ...env },
    };
  }
}

const running = new Set<Pi>();
process.on("exit", () => running.forEach((pi) => pi.child.kill("SIGKILL")));

export class Pi {
  project: TestProject;
  script: Script;
  child;
  exited: Promise<number | null>;
  stdout = "";
  stderr = "";
  /** What Pi has printed in JSON or RPC mode. */
  events = [];
  /** Answers each dialog in RPC mode: an option, true or false. Returning nothing leaves the dialog open. */
  onDialog = (_dialog): string | boolean | undefined => undefined;
  #nextId = 0;

  /** Starts Pi. In print and JSON modes it plays `steps` and exits; in RPC mode it waits for `prompt`. */
  constructor(project: TestProject, steps: Step[], options: PiOptions = {}) {
    const { mode = "print", cwd = project.root } = options;
    this.project = project;
    this.script = new Script(steps);
    const { args, env } = this.script.launch(project, options);
    const modeArgs = { print: ["-p", "go"], json: ["--mode", "json", "go"], rpc: ["--mode", "rpc"] }[mode];
    this.child = spawn(process.execPath, [...args, ...modeArgs], { cwd, env });
    if (mode !== "rpc") this.child.stdin.end();
    running.add(this);
    this.exited = new Promise((done) => this.child.on("close", done));
    void this.exited.then(() => running.delete(this));
    this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    let partial = "";
    this.child.stdout.setEncoding("utf8").on("data", (text) => {
      this.stdout += text;
      if (mode === "print") return;
      const lines = (partial + text).split("\n");
      partial = lines.pop();
      for (const line of lines) this.#receive(JSON.parse(line));
    });
  }

  #receive(event) {
    this.events.push(event);
    if (event.method !== "select" && event.method !== "confirm") return;
    const answer = this.onDialog(event);
    if (answer !== undefined) this.answer(event, answer);
  }

  #ui(...methods: string[]) {
    return this.events.filter(
      (event) => event.type === "extension_ui_request" && methods.includes(event.method),
    );
  }

  /** The texts of the notifications in RPC mode. */
  get notices(): string[] {
    return this.#ui("notify").map((event) => event.message);
  }

  get dialogs() {
    return this.#ui("select", "confirm");
  }

  get footer(): string | undefined {
    return this.#ui("setStatus").findLast((event) => event.statusKey === "hooklens")?.statusText;
  }

  get requests() {
    return this.script.requests;
  }

  /** The result of each call, as the model saw it in its last request. */
  get results(): { isError: boolean; text: string }[] {
    return (this.requests.at(-1) ?? [])
      .filter((message) => message.role === "toolResult")
      .map(({ isError, content }) => ({ isError, text: textOf(content) }));
  }

  /** The entries of all the project's session files, oldest file first. */
  get entries() {
    return readdirSync(this.project.agentDir, { recursive: true, encoding: "utf8" })
      .filter((file) => file.startsWith("sessions") && file.endsWith(".jsonl"))
      .sort()
      .flatMap((file) => readJsonLines(join(this.project.agentDir, file)));
  }

  get hits() {
    const hits = this.entries.flatMap((entry) => hitIn(entry) ?? []);
    return [...new Map(hits.map((hit) => [hit.id, hit])).values()];
  }

  answer(dialog, answer: string | boolean) {
    const reply = typeof answer === "string" ? { value: answer } : { confirmed: answer };
    this.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id: dialog.id, ...reply })}\n`);
  }

  /** Waits for something that Pi should do, and fails at once if Pi exits first. */
  until(probe, what = String(probe)) {
    return eventually(() => {
      const value = probe();
      if (!value && !running.has(this)) throw new Error(`Pi exited before ${what}:\n${this.stderr}`);
      return value;
    }, what);
  }

  /** Sends an RPC command and gives its response's data. */
  async send(command: object) {
    const id = String(this.#nextId++);
    this.child.stdin.write(`${JSON.stringify({ id, ...command })}\n`);
    const response = await this.until(
      () => this.events.findLast((event) => event.type === "response" && event.id === id),
      `the response to ${JSON.stringify(command)}`,
    );
    if (!response.success) throw new Error(response.error);
    return response.data;
  }

  /** Plays `steps` for one prompt in RPC mode, and gives the results of their calls once Pi has settled. */
  async prompt(steps: Step[], message = "go") {
    const from = this.events.length;
    this.script.add(steps);
    await this.send({ type: "prompt", message });
    await this.until(
      () => this.events.slice(from).some((event) => event.type === "agent_settled"),
      "it settled",
    );
    return this.events
      .slice(from)
      .filter((event) => event.type === "message_end" && event.message.role === "toolResult")
      .map(({ message }) => ({ isError: message.isError, text: textOf(message.content) }));
  }

  async stop() {
    this.child.stdin.end();
    return this.exited;
  }
}

/** Plays `steps` in print or JSON mode, and gives the Pi once it has exited cleanly. */
export async function runPi(project: TestProject, steps: Step[], options: PiOptions = {}) {
  const pi = new Pi(project, steps, options);
  const code = await pi.exited;
  if (code !== 0) throw new Error(`Pi exited with ${code}:\n${pi.stderr}`);
  return pi;
}

/** Starts Pi in RPC mode, which has a UI, and waits until it is ready. */
export async function startPi(project: TestProject, options: PiOptions = {}) {
  const pi = new Pi(project, [], { ...options, mode: "rpc" });
  await pi.send({ type: "get_state" });
  return pi;
}

/** For `afterEach`: ends every Pi that a test left running. */
export async function stopAllPi() {
  await Promise.all([...running].map((pi) => (pi.child.kill("SIGKILL"), pi.exited)));
}
