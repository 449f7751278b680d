export function quantile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.min(Math.floor(values.length * share), values.length - 1)];
}

export function median(values: number[]) {
  return quantile(values, 0.5);
}

/** Prints Markdown, as docs/benchmark.md holds it. The first row is the header. */
export function printTable([header, ...rows]: string[][]) {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  const lines = [header, widths.map((width) => "-".repeat(width)), ...rows];
  for (const line of lines)
    console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
  console.log();
}
