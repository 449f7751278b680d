import assert from "node:assert/strict";
import { test } from "node:test";
import { toCents, total } from "../src/money/cents.js";

await test("amounts add up exactly", () => {
  assert.equal(total([{ cents: toCents("0.10") }, { cents: toCents("19.99") }]), 2009);
});
