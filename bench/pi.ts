/** Hooklens against both peers and bare Pi, interleaved through the real Pi CLI. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pair } from "../test/pi/bridge/client.ts";
import { PI_CLI } from "../test/support/pi.ts";
import { TestProject } from "../test/support/project.ts";
import { CONTENDERS } from "./contenders.ts";
import { median, printTable, quantile } from "./figures.ts";
import { callsFrom, populate } from "./workload.ts";

function prepare(contender, rules: number) {
  const project = new TestProject();
  populate(project);
  return { ...contender, project, entry: contender.setUp(project, rules), runs: [] };
}

async function runOnce({ name, project, entry, attached }, calls, perTurn: number) {
  const folder = join(project.base, crypto.randomUUID());
  project.write(join(folder, "calls.json"), JSON.stringify(calls));
  const extensions = [join(import.meta.dirname, "probe.ts"), ...(entry ? [entry] : [])].flatMap((file) => [
    "-e",
    file,
  ]);
  const args = [
    "--expose-gc",
    PI_CLI,
    "--approve",
    ...extensions,
    "--provider",
    "script",
    "--model",
    "m",
    "-p",
    "go",
  ];
  const env = {
    ...project.env,
    BENCH_DIR: folder,
    BENCH_PER_TURN: String(perTurn),
    BENCH_WAIT: attached ? "1" : "",
  };
  const child = spawn(process.execPath, args, {
    cwd: project.root,
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exit = once(child, "close");
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  if (attached) {
    await pair(project);
    project.write(join(folder, "attached"), "");
  }
  if ((await exit)[0] !== 0) throw new Error(`${name} failed:\n${stderr}`);
  return JSON.parse(project.read(join(folder, "figures.json")));
}

/** Each round has new calls and a new order. A first round, not counted, fills the caches that a user's would be. */
async function race(contenders, { rules, rounds, seed, draw, perTurn = 10 }) {
  const field = contenders.map((contender) => prepare(contender, rules));
  for (let round = 0; round <= rounds; round++) {
    const script = draw(seed + round * 7919);
    for (const place of field.keys()) {
      const contender = field[(place + round) % field.length];
      const figures = await runOnce(contender, script, perTurn);
      if (round > 0) contender.runs.push(figures);
    }
  }
  return field;
}

/** A row of the table: each contender's figure, and ours over the faster peer's. */
function row(figure: string, target: string, field, measure, counts = ({ attached }) => !attached) {
  const bare = field.find(({ role }) => role === "bare");
  const values = new Map(field.map((contender) => [contender.name, measure(contender.runs, bare.runs)]));
  const of = (role) =>
    field
      .filter((contender) => contender.role === role && counts(contender))
      .map(({ name }) => values.get(name));
  const ratio = Math.max(...of("ours")) / Math.min(...of("peer"));
  return [
    figure,
    ...CONTENDERS.map(({ name }) => values.get(name)?.toPrecision(3) ?? ""),
    ratio.toFixed(2),
    target,
  ];
}

const perCall = (share) => (runs) =>
  quantile(
    runs.flatMap((run) => run.perCall),
    share,
  );
/** Against the bare Pi of the same round, which had the same calls and much the same machine. */
const added =
  (key, unit = 1) =>
  (runs, bare) =>
    median(runs.map((run, round) => run[key] - bare[round][key])) / unit;

export async function benchPi({ seed, rounds, scale }) {
  const alone = CONTENDERS.filter(({ attached }) => !attached);
  const calls = 500 * scale;
  const run = (count) => (from) => callsFrom(from, count);
  const one = (isShell) => (from) => [callsFrom(from, 100).find(({ tool }) => (tool === "bash") === isShell)];
  const few = await race(CONTENDERS, { rules: 6, rounds, seed, draw: run(calls) });
  const singly = await race(alone, {
    rules: 6,
    rounds: Math.ceil(rounds / 2),
    seed,
    draw: run(500),
    perTurn: 1,
  });
  const many = await race(alone, { rules: 500 * scale, rounds: Math.ceil(rounds / 4), seed, draw: run(500) });
  const onFile = await race(alone, { rules: 6, rounds: rounds * 3, seed, draw: one(false) });
  const onShell = await race(alone, { rules: 6, rounds: rounds * 3, seed, draw: one(true) });
  printTable([
    ["figure", ...CONTENDERS.map(({ name }) => name), "over the faster peer", "target"],
    row("median per call, 6 rules (ms)", "0.33", few, perCall(0.5)),
    row("the same, one call a reply (ms)", "0.33", singly, perCall(0.5)),
    row(`median per call, ${500 * scale} rules (ms)`, "0.10", many, perCall(0.5)),
    row("p99 per call, 6 rules (ms)", "0.50", few, perCall(0.99)),
    row(`p99 per call, ${500 * scale} rules (ms)`, "0.50", many, perCall(0.99)),
    row(`added to a ${calls}-call run (ms)`, "0.50", few, added("run"), () => true),
    row("added before a first verdict on a file tool (ms)", "0.50", onFile, added("firstVerdict")),
    row("added before a first verdict on a command (ms)", "0.50", onShell, added("firstVerdict")),
    row(`added before the first verdict, ${500 * scale} rules (ms)`, "0.50", many, added("firstVerdict")),
    row(`memory added after ${calls} calls (MB)`, "under 10 MB", few, added("heap", 2 ** 20)),
    [
      `calls blocked of ${calls}`,
      ...few.map(({ runs }) => String(median(runs.map(({ blocked }) => blocked)))),
      "",
      "",
    ],
  ]);
}
