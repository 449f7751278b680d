/** The editor's session store and the backtest, without the views, each in a process of its own. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { Project } from "../src/project/project.ts";
import { backtest } from "../src/sessions/backtest.ts";
import { Sessions } from "../src/sessions/sessions.ts";
import { HitLog } from "../src/window/hit-log.ts";
import { Projects } from "../src/window/projects.ts";
import { eventually, TestProject } from "../test/support/project.ts";
import { hit, SessionFile, StandInBridge, turn } from "../test/unit/sessions/support.ts";
import { printTable } from "./figures.ts";
import { callsFrom, populate } from "./workload.ts";

const SESSIONS = 20;
export const HITS = 5000;
/** A turn is seven events, so three for each hit make over 100,000. */
const TURNS_PER_HIT = 3;
const CALLS = 100_000;

function hitOn(root: string, n: number) {
  const file = `src/parser/f${n % 500}.txt`;
  const anchor = { line: 1, count: 2, print: n };
  const call = { id: `c${n}`, tool: "edit", summary: file, print: n };
  return hit({
    at: Date.now(),
    why: `writes ${file}`,
    call,
    places: [{ file: `${root}/${file}`, spans: [{ before: anchor, after: anchor }] }],
  });
}

const turnsOf = (n: number) =>
  Array.from({ length: TURNS_PER_HIT }, (_, index) => turn(`c${n}-${index}`)).flat();

/** Starts the sessions, and once a client follows them all, has them run. */
export async function runSessions(layout, { scale }) {
  const bridges = await Promise.all(
    Array.from({ length: SESSIONS }, () => new StandInBridge(layout).listen()),
  );
  await eventually(() => bridges.every(({ clients }) => clients.size > 0));
  for (let n = 0; n < HITS * scale; n++) {
    await bridges[n % SESSIONS].send(turnsOf(n), [hitOn(layout.root, n)]);
    if (n % 5 === 0) await sleep(1);
  }
}

/** Each makes its data, and then gives the measuring process what it would get while it runs. */
const producers = {
  live: (layout, options) => void runSessions(layout, options),

  async late(layout, { scale }) {
    for (let made = 0; made < SESSIONS; made++) {
      const numbers = Array.from({ length: (HITS * scale) / SESSIONS }, (_, n) => n);
      const bridge = new StandInBridge(layout);
      await Object.assign(bridge, {
        hits: numbers.map((n) => hitOn(layout.root, n)),
        records: numbers.slice(-250).flatMap(turnsOf),
      }).listen();
    }
  },

  async history(layout, { scale, seed }) {
    const output = { content: [{ type: "text", text: "a line of output\n".repeat(60) }] };
    for (let first = 0; first < CALLS * scale; first += 500) {
      const file = new SessionFile(layout);
      for (const [n, { tool, input }] of callsFrom(seed + first, 500).entries()) {
        if (n % 25 === 0) file.reply().prompt("go on");
        file.call(tool, input, output);
        if (n % (CALLS / HITS) === 0) file.hit(hitOn(layout.root, first + n));
      }
    }
  },
};

async function follow({ root, agentDir }, { scale }) {
  const sessions = new Sessions({ agentDir, folders: [root], role: "editor" });
  const projects = new Projects({
    open: async () => new Project({ root, agentDir }, ""),
    folders: [root],
    sessions,
  });
  const hits = new HitLog(sessions, projects, { get: (_, fallback) => fallback, update() {} });
  while (hits.all.length < HITS * scale) await sleep(100);
}

const replay = (spec) => (layout) =>
  backtest(layout, { name: "r", scope: "project", file: "", line: 1, level: "off", message: "", ...spec });

const CASES = {
  "20 live sessions": ["live", follow],
  "joining 20 sessions late": ["late", follow],
  "loading history": ["history", follow],
  "backtest of `writes`": ["history", replay({ when: { writes: "src/parser/**" } })],
  "backtest of `runs` with `wrote`": ["history", replay({ when: { runs: "git commit", wrote: "src/**" } })],
  "backtest of `finishes`": [
    "history",
    replay({ when: { finishes: true, wrote: "src/**" }, unless: { wrote: "test/**" } }),
  ],
};

async function measure(work) {
  const before = process.memoryUsage.rss();
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const start = performance.now();
  await work();
  const seconds = (performance.now() - start) / 1000;
  await sleep(30);
  return [
    seconds.toFixed(1),
    (delay.max / 1e6).toFixed(0),
    ((process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20).toFixed(0),
  ];
}

export async function benchStore(options) {
  const rows = [["case", "time (s)", "longest block (ms)", "peak memory added (MB)"]];
  for (const source of Object.keys(producers)) {
    const project = new TestProject();
    populate(project);
    const layout = { root: project.root, agentDir: project.agentDir };
    await producers[source](layout, options);
    for (const name of Object.keys(CASES).filter((each) => CASES[each][0] === source)) {
      const child = fork(import.meta.filename, [name, JSON.stringify({ layout, options })]);
      const [figures] = await once(child, "message");
      rows.push([name, ...figures]);
      child.kill();
    }
  }
  printTable(rows);
}

if (process.argv[1] === import.meta.filename) {
  const { layout, options } = JSON.parse(process.argv[3]);
  process.send(await measure(() => CASES[process.argv[2]][1](layout, options)));
}
