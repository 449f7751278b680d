/** "12.50" is 1250. Amounts are whole cents, so sums are exact. */
export function toCents(amount) {
  return Math.round(Number(amount) * 100);
}

export function total(items) {
  return items.reduce((sum, item) => sum + item.cents, 0);
}
