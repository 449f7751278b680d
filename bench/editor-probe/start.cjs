// Samples the extension host as it starts, and tells Hooklens's share from that of VS Code's own extensions.
const { Session } = require("node:inspector/promises");

const SAMPLE_US = 500;

/** Starts sampling, and gives a function that ends it. */
exports.sampleStart = () => {
  const session = new Session();
  session.connect();
  void session.post("Profiler.enable");
  void session.post("Profiler.setSamplingInterval", { interval: SAMPLE_US });
  void session.post("Profiler.start");
  return async () => shareOf((await session.post("Profiler.stop")).profile);
};

/** In milliseconds by the clock. Garbage collection counts for whatever it interrupted. */
function shareOf({ nodes, samples, timeDeltas }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const ours = new Set();
  const mark = ({ id, callFrame, children = [] }, inherited) => {
    if (inherited || callFrame.url.includes("pi-hooklens")) ours.add(id);
    for (const child of children) mark(byId.get(child), ours.has(id));
  };
  mark(nodes[0], false);

  let [total, longest, stretch] = [0, 0, 0];
  for (const [index, id] of samples.entries()) {
    const collecting = stretch > 0 && byId.get(id).callFrame.functionName === "(garbage collector)";
    const ms = ours.has(id) || collecting ? (timeDeltas[index + 1] ?? 0) / 1000 : 0;
    stretch = ms > 0 ? stretch + ms : 0;
    total += ms;
    longest = Math.max(longest, stretch);
  }
  return { total, longest };
}
