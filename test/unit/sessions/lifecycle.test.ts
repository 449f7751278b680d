import assert from "node:assert/strict";
import * as fc from "fast-check";
import { describe, it } from "mocha";
import { EVENTS } from "../../../pi-bridge/events.ts";
import { Lifecycle } from "../../../src/sessions/lifecycle.ts";
import { Timeline } from "../../../src/sessions/timeline.ts";
import { end, event, groups, handler, outline, prompt, start, turn } from "./support.ts";

function build(records, into = new Lifecycle()) {
  for (const record of records) into.add(record);
  return into;
}

const flatten = (nodes) => nodes.flatMap((node) => [node, ...flatten(node.children ?? [])]);

describe("the lifecycle tree", () => {
  it("nests prompts, turns, calls, events and handlers", () => {
    const records = [event("session_start"), ...prompt("fix it"), ...turn("a"), event("agent_settled")];
    const tree = build([...records, handler("agent_settled", "bell"), event("from_the_future")]);
    assert.deepEqual(outline(tree.children), [
      "session_start",
      'prompt "fix it"',
      "  input",
      "  before_agent_start",
      "  turn 1",
      "    turn_start",
      "    message_end",
      "    read src/a.ts: completed",
      "      tool_execution_start",
      "      tool_call",
      "        > /hooks/guard.ts",
      "      tool_result",
      "      tool_execution_end",
      "    turn_end",
      "  agent_settled",
      "    > bell",
      "from_the_future",
    ]);
  });

  it("keeps interleaved parallel calls apart, and puts a nested call under its caller", () => {
    const tree = build([
      event("turn_start"),

      start("a", "script", "x"),
      start("b", "bash", "ls"),
      start("c", "edit", "f"),
      start("d", "edit", "g"),
      start("a/1", "write", "y", { parentCallId: "a" }),
      handler("tool_call", "wall", { callId: "a/1", blocked: true }),
      handler("tool_call", "broken", { callId: "d", threw: { message: "no" } }),
      end("b", { failed: true }),
      end("a/1", { failed: true }),
      end("d", { failed: true }),
      end("a"),
    ]);
    assert.deepEqual(groups(tree.children).slice(2), [
      "    script x: completed",
      "      write y: blocked",
      "    bash ls: failed",
      "    edit f: running",
      "    edit g: blocked",
    ]);
  });

  it("folds a stream and its handlers into counts, turn by turn", () => {
    const burst = () => [
      event("message_update", { count: 20 }),
      handler("message_update", "h", { count: 20 }),
    ];
    const tree = build([event("turn_start"), ...burst(), ...burst(), event("turn_start"), ...burst()]);
    assert.deepEqual(
      outline(tree.children)
        .filter((line) => line.includes(" x"))
        .map((line) => line.trim()),
      ["message_update x40", "> h x40", "message_update x20", "> h x20"],
    );
  });

  it("keeps steering input in the running prompt, and tells apart calls that reuse an id", () => {
    const tree = build([
      ...prompt("one"),
      ...turn("a"),
      event("input"),
      ...turn("a"),
      event("agent_settled"),
      ...prompt("two"),
    ]);
    assert.deepEqual(groups(tree.children), [
      'prompt "one"',
      "  turn 1",
      "    read src/a.ts: completed",
      "  turn 2",
      "    read src/a.ts: completed",
      'prompt "two"',
    ]);
  });

  it("interrupts the running turn when a link is lost, and resumes it at the next record", () => {
    const tree = build([...prompt("p"), ...turn("a"), event("turn_start"), start("b", "bash", "make")]);
    const runs = () => tree.children[0].children.at(-1).end === undefined;
    assert.ok(runs());
    tree.suspend();
    assert.ok(!runs());
    assert.match(groups(tree.children).at(-1), /unfinished/);
    build([end("b")], tree);
    assert.ok(runs());
    assert.match(groups(tree.children).at(-1), /completed/);
    build([event("turn_end")], tree);
    assert.ok(!runs());
  });

  it("sheds the oldest turns of one endless prompt, and counts what it shed", () => {
    const tree = build(prompt("long"));
    for (let index = 0; index < 5000; index++) build(turn(`c${index}`), tree);
    const nodes = flatten(tree.children);
    assert.ok(nodes.length <= 20_000 && nodes.length > 17_000);
    assert.equal(tree.size, nodes.length);
    const kept = nodes.filter(({ kind }) => kind === "event" || kind === "handler").length;
    assert.equal(kept + tree.shed, 2 + 5000 * 8);
    assert.deepEqual(groups(tree.children).slice(-2), ["  turn 5000", "    read src/c4999.ts: completed"]);
  });

  it("takes records in any order, with ids that are unique and stay put", async () => {
    const name = fc.constantFrom(...Object.keys(EVENTS), "unknown", "__proto__");
    const callId = fc.constantFrom(undefined, "a", "b");
    const record = fc.oneof(
      fc
        .tuple(name, callId, callId)
        .map(([name, callId, parentCallId]) => event(name, { callId, parentCallId, tool: "t" })),
      fc.tuple(name, callId).map(([name, callId]) => handler(name, "h", { callId })),
    );
    const records = fc.array(record, { maxLength: 80, size: "max" });
    const property = fc.property(records, records, (first, second) => {
      const tree = build(first);
      const before = flatten(tree.children);
      const after = flatten(build(second, tree).children);
      const byId = new Map(after.map((node) => [node.id, node]));
      assert.equal(byId.size, tree.size);
      const identity = (node) => [node.kind, node.at ?? node.record.at];
      for (const node of before) assert.deepEqual(identity(byId.get(node.id)), identity(node));
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe("the timeline", () => {
  it("splits a turn between the model, tools, hooks and a person, and counts parallel tools once", () => {
    const at = (at: number) => ({ at });
    const timeline = build(
      [
        handler("before_agent_start", "early", { ms: 5 }),
        event("turn_start", at(0)),
        handler("context", "trim", { ms: 100 }),
        event("message_end", {
          at: 1000,
          detail: "assistant",
          usage: { input: 1, output: 2, cacheRead: 3, cacheWrite: 4, cost: 0.25 },
        }),
        start("a", "bash", "make"),
        start("b", "read", "f"),
        start("c", "edit", "g"),
        handler("tool_call", "gate", { callId: "c", ms: 9020, waitedMs: 9000, blocked: true }),
        end("c", { at: 10_020, failed: true }),
        end("b", { at: 10_100, ms: 80, failed: true }),
        end("a", { at: 10_520, ms: 500 }),
      ],
      new Timeline(),
    );
    assert.deepEqual(timeline.turns, [{ at: 0, model: 900, tool: 500, hook: 125, person: 9000 }]);
    assert.deepEqual(timeline.tally, { tokens: 10, cost: 0.25, calls: 3, blocked: 1, failed: 1 });
    assert.deepEqual(timeline.slowestTool, { name: "bash", detail: "make", ms: 500 });
    assert.deepEqual(timeline.slowestHook, { name: "trim", detail: "context", ms: 100 });
  });
});
