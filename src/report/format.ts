/** Figures as the report and the views show them. */

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export function formatDuration(ms: number): string {
  if (ms < 9.95) return `${Number(ms.toFixed(1))} ms`;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return twoUnits(seconds, "min", "s");
  return twoUnits(Math.round(seconds / 60), "h", "min");
}

function twoUnits(amount: number, large: string, small: string): string {
  const rest = amount % 60;
  return `${Math.floor(amount / 60)} ${large}${rest > 0 ? ` ${rest} ${small}` : ""}`;
}

/** Such as `950`, `12.3K` or `1.2M`. */
export function formatCount(count: number): string {
  return compact.format(count);
}

export function formatCost(dollars: number): string {
  return dollars > 0 && dollars < 0.005 ? "<$0.01" : `$${dollars.toFixed(2)}`;
}
