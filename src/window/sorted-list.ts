/** A long list that mostly changes near its front. A reading sorts only as far back as the changes since the last reach. */
export class SortedList<T> {
  readonly #compare: (a: T, b: T) => number;
  readonly #added = new Set<T>();
  readonly #removed = new Set<T>();
  #items: readonly T[] = [];

  constructor(compare: (a: T, b: T) => number) {
    this.#compare = compare;
  }

  get items(): readonly T[] {
    const changed = [...this.#added, ...this.#removed];
    if (changed.length === 0) return this.#items;
    const furthest = changed.reduce((a, b) => (this.#compare(a, b) > 0 ? a : b));
    const beyond = this.#items.findIndex((item) => this.#compare(item, furthest) > 0);
    const reach = beyond < 0 ? this.#items.length : beyond;
    const kept = this.#items.slice(0, reach).filter((item) => !this.#removed.has(item));
    this.#items = [...this.#added, ...kept].sort(this.#compare).concat(this.#items.slice(reach));
    this.#added.clear();
    this.#removed.clear();
    return this.#items;
  }

  add(item: T): void {
    this.#added.add(item);
  }

  remove(item: T): void {
    if (!this.#added.delete(item)) this.#removed.add(item);
  }
}
