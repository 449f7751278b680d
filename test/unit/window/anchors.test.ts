import assert from "node:assert/strict";
import { describe, it } from "mocha";
import { linePrint } from "../../../pi-bridge/hit.ts";
import { Lines, Tracker } from "../../../src/window/anchors.ts";

/** A document is written with one letter a line. */
const lines = (text: string) => new Lines(text.length, (line) => text[line]);
const anchor = (text: string, line: number, count = 1) => ({
  line,
  count,
  print: linePrint(text[line] ?? ""),
});
const change = (start: [number, number], end: [number, number], text: string) => ({
  range: { start: { line: start[0], character: start[1] }, end: { line: end[0], character: end[1] } },
  text,
});

/** A call that turns line 1 of "abc" into the lines "x" and "y". */
function tracker(ran = true) {
  return new Tracker({ before: anchor("abc", 1), after: anchor("axyc", 1, 2) }, ran);
}

describe("following a hit's lines", () => {
  it("marks the old lines until the call has written, and then the new", () => {
    const hit = tracker();
    assert.deepEqual(hit.locate(lines("abc")), { first: 1, last: 1 });
    hit.follow(change([1, 0], [2, 0], "x\ny\n"));
    assert.deepEqual(hit.locate(lines("axyc")), { first: 1, last: 2 });
  });

  it("does not settle, before the write, on a line elsewhere that reads like the new one", () => {
    const hit = tracker();
    hit.locate(lines("abcdex"));
    hit.follow(change([1, 0], [2, 0], "x\ny\n"));
    assert.deepEqual(hit.locate(lines("axycdex")), { first: 1, last: 2 });
  });

  it("keeps to the old lines of a document whose unsaved changes shut the write out", () => {
    const hit = tracker();
    assert.deepEqual(hit.locate(lines("mnabc"), true), { first: 3, last: 3 });
    assert.deepEqual(hit.locate(lines("axyc")), { first: 1, last: 2 });
  });

  it("finds a blocked call's old lines after they have moved", () => {
    assert.deepEqual(tracker(false).locate(lines("mnabc")), { first: 3, last: 3 });
  });

  it("takes the nearest of equal lines", () => {
    assert.equal(tracker().locate(lines("amnxyccccx")).first, 3);
  });

  it("keeps to its own line when typing above brings an equal one nearer", () => {
    const hit = tracker();
    hit.locate(lines("axyc"));
    hit.follow(change([0, 1], [0, 1], "\nx\nm\nn"));
    assert.deepEqual(hit.locate(lines("axmnxyc")), { first: 4, last: 5 });
  });

  it("stays on a line that is retyped, and follows it afterwards", () => {
    const hit = tracker();
    hit.locate(lines("axycx"));
    hit.follow(change([1, 0], [1, 1], "z"));
    assert.equal(hit.locate(lines("azycx")).first, 1);
    hit.follow(change([0, 0], [5, 0], "m\nn\na\nz\ny\nc\nx"));
    assert.equal(hit.locate(lines("mnazycx")).first, 3);
  });

  it("grows with lines typed inside it", () => {
    const hit = tracker();
    hit.locate(lines("axyc"));
    hit.follow(change([1, 1], [1, 1], "\nm"));
    assert.deepEqual(hit.locate(lines("axmyc")), { first: 1, last: 3 });
  });

  it("stays inside a document that has lost its lines", () => {
    assert.deepEqual(tracker().locate(lines("m")), { first: 0, last: 0 });
  });
});
