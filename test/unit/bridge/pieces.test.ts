import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, it } from "mocha";
import { fits } from "../../../pi-bridge/adjustment.ts";
import { hitIn } from "../../../pi-bridge/hit.ts";
import { frameOf } from "../../../pi-bridge/hooks/stack.ts";
import { spansBetween } from "../../../pi-bridge/ladder/places.ts";
import { hookName, projectRoot } from "../../../pi-bridge/layout.ts";
import { addressFor } from "../../../pi-bridge/link/address.ts";
import { describeEvent } from "../../../pi-bridge/trace/describe.ts";
import { Recorder } from "../../../pi-bridge/trace/recorder.ts";
import { TestProject } from "../../support/project.ts";

const SEEDED = { seed: 1, numRuns: 500 };

describe("the bridge's pieces", () => {
  it("fits a pattern as the same regular expression would", () => {
    const over = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
    const property = fc.property(over("a", "b", "*"), over("a", "b"), (pattern, text) => {
      assert.equal(fits(pattern, text), new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text));
    });
    return fc.assert(property, SEEDED);
  });

  it("finds spans outside which both texts have the same lines", () => {
    const lines = fc.array(fc.constantFrom("a", "b", "c", ""), { minLength: 1, maxLength: 12 });
    const outside = (all, anchors) =>
      all.filter((_, index) => !anchors.some(({ line, count }) => index >= line && index < line + count));
    const property = fc.property(lines, lines, (before, after) => {
      const spans = spansBetween(before.join("\n"), after.join("\n"));
      assert.deepEqual(
        outside(
          before,
          spans.map((span) => span.before),
        ),
        outside(
          after,
          spans.map((span) => span.after),
        ),
      );
    });
    return fc.assert(property, SEEDED);
  });

  it("keeps the newest records within its bound, and counts the rest", () => {
    const recorder = new Recorder(() => {});
    for (let at = 0; at < 100_000; at++) recorder.add({ kind: "event", event: "turn_start", at });
    assert.ok(recorder.records.length < 15_000);
    assert.equal(recorder.records[0].at, recorder.dropped);
    assert.equal(recorder.records.at(-1).at, 99_999);
  });

  it("previews a huge input briefly, with the path that follows its content", () => {
    const args = { content: "x".repeat(2 ** 20), path: "a.ts", list: Array(10_000).fill("y") };
    const record = describeEvent("tool_execution_start", { toolCallId: "1", toolName: "write", args }, 0);
    assert.deepEqual([record.detail, record.input.path], ["a.ts", "a.ts"]);
    assert.ok(JSON.stringify(record).length < 3000);
  });

  it("reads the hook's frame from a stack on any system", () => {
    const frameIn = (place) =>
      frameOf(
        Object.assign(new Error(), { stack: `Error\n    at #say (/x/bridge.cjs:2:9)\n    at ${place}` }),
      );
    assert.deepEqual(frameIn("C:\\My (work)\\a.ts:7:3"), { file: "C:\\My (work)\\a.ts", line: 7 });
    assert.deepEqual(frameIn("async check (C:\\My (work)\\a.ts:7:3)"), {
      file: "C:\\My (work)\\a.ts",
      line: 7,
    });
    assert.deepEqual(frameIn("/Users/Zoë/a (/b)/a.ts:7:3"), { file: "/Users/Zoë/a (/b)/a.ts", line: 7 });
    assert.equal(frameIn("node:internal/timers:1:1"), undefined);
  });

  it("listens on a named pipe on Windows", () => {
    assert.deepEqual(addressFor("C:\\Users\\me", "abc", "win32"), {
      socket: "\\\\.\\pipe\\hooklens-abc",
      files: [],
    });
  });

  it("names a hook after its file, or the folder of its entry point", () => {
    const files = [
      ".pi/extensions/guard.ts",
      ".pi/extensions/keeper/index.ts",
      "node_modules/net/dist/pi/index.js",
    ];
    assert.deepEqual(
      files.map((file) => hookName(join("/p", file))),
      ["guard", "keeper", "net"],
    );
  });

  it("finds the project's root from a subfolder", () => {
    const project = new TestProject({
      ".git/HEAD": "",
      "a/b/c": "",
      "app/.pi/extensions/x.ts": "",
      "app/src/d": "",
    });
    assert.deepEqual(
      ["a/b", "app/src"].map((cwd) => projectRoot(project.path(cwd))),
      [project.root, project.path("app")],
    );
  });

  it("takes a submodule, but no other repository, for a part of the project above it", () => {
    const project = new TestProject({
      ".pi/extensions/x.ts": "",
      ".gitmodules": '[submodule "a"]\r\n\tpath = libs/a\r\n',
      "libs/a/.git": "",
      "libs/a/.gitmodules": "path=b",
      "libs/a/b/.git": "",
      "clone/.git/HEAD": "",
    });
    assert.deepEqual(
      ["libs/a", "libs/a/b", "clone"].map((cwd) => projectRoot(project.path(cwd))),
      [project.root, project.root, project.path("clone")],
    );
  });

  it("passes over a session entry that is not a hit it knows", () => {
    for (const data of [null, "text", { format: 2, places: [] }, { format: 1 }]) {
      assert.equal(hitIn({ type: "custom", customType: "hooklens.hit", data }), undefined);
    }
  });
});
