import manifest from "../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** Negative when `a` is the older of two dotted versions, positive when it is the newer. */
export function compareVersions(a: string, b: string): number {
  const [left, right] = [a.split("."), b.split(".")];
  for (const [index, part] of left.entries()) {
    const difference = parseInt(part) - parseInt(right[index] ?? "0");
    if (difference) return difference;
  }
  return 0;
}
