import assert from "node:assert/strict";
import * as fc from "fast-check";
import { describe, it } from "mocha";
import { SortedList } from "../../../src/window/sorted-list.ts";

describe("a sorted list", () => {
  it("reads as a full sort would, whatever was added and removed between readings", async () => {
    const ascending = (a: { n: number }, b: { n: number }) => a.n - b.n;
    const property = fc.property(fc.array(fc.array(fc.nat(20))), (batches) => {
      const list = new SortedList(ascending);
      const held = new Map<number, { n: number }>();
      for (const batch of batches) {
        for (const n of batch) {
          const item = held.get(n);
          if (item) list.remove(item);
          else list.add(held.set(n, { n }).get(n));
          if (item) held.delete(n);
        }
        assert.deepEqual(list.items, [...held.values()].sort(ascending));
      }
    });
    await fc.assert(property, { seed: 1 });
  });
});
