import assert from "node:assert/strict";
import { test } from "node:test";
import { parseReceipt } from "../src/parser/receipt.js";

await test("a receipt has a shop and items", () => {
  assert.deepEqual(parseReceipt("Corner Shop\nRye bread 3.20"), {
    shop: "Corner Shop",
    items: [{ name: "Rye bread", cents: 320 }],
  });
});
