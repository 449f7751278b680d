// A formatter that needs no install: two spaces for a tab, no space at a line's end, and one final newline.
import { readFileSync, writeFileSync } from "node:fs";

const file = process.argv[2];
const text = readFileSync(file, "utf8");
const lines = text.trimEnd().split("\n");
const tidy = `${lines.map((line) => line.replaceAll("\t", "  ").trimEnd()).join("\n")}\n`;
if (tidy !== text) writeFileSync(file, tidy);
