import { toCents } from "../money/cents.js";

const ITEM = /^(.+?)\s+(\d+\.\d\d)$/;

/** Reads a receipt: the shop's name, then one item a line. */
export function parseReceipt(text) {
  const [shop, ...lines] = text.trim().split("\n");
  return { shop, items: lines.map(parseItem) };
}

function parseItem(line) {
  const match = ITEM.exec(line);
  if (!match) throw new Error(`Not an item: ${line}`);
  const [, name, price] = match;
  return { name, cents: toCents(price) };
}
