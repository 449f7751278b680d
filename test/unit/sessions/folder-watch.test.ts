import assert from "node:assert/strict";
import { describe, it } from "mocha";
import { FolderWatch } from "../../../src/sessions/folder-watch.ts";

describe("a folder watch", () => {
  it("goes on after a scan that failed", async () => {
    let scans = 0;
    const scan = async () => {
      if (++scans === 1) throw new Error("Unreadable.");
    };
    const watch = new FolderWatch({ folders: () => [], scan, restMs: 1, pollMs: 60_000 });
    await assert.rejects(watch.refresh(), /Unreadable/);
    await watch.refresh();
    watch.close();
    assert.equal(scans, 2);
  });
});
