import { type Frame, runKey, type Value } from "./frames.ts";
import { type Node, parentOf } from "./syntax.ts";

/** Lets the tracer follow one row of a table at a time, so that the fields of different rows are not mixed. */
export class Tables {
  #row: Value | undefined;
  #seen: { table: Value[]; records: Value[] } | undefined;

  /** The rows of the first table that `read` looks into, or the records that it picks from, wherever they are made. */
  rowsRead(read: () => void): Value[] {
    this.#seen = { table: [], records: [] };
    read();
    const { table, records } = this.#seen;
    this.#seen = undefined;
    return records.length > table.length ? records : table;
  }

  /** Calls `read` as if the row's table had no other. */
  withRow<T>(row: Value | undefined, read: () => T): T {
    this.#row = row;
    const result = read();
    this.#row = undefined;
    return result;
  }

  /** Those of a list's items, or of an object's properties, that are to be followed. */
  rows(nodes: (Node | null)[], frame: Frame | undefined): Value[] {
    const [first] = nodes;
    if (this.#row && first && parentOf(this.#row.node) === parentOf(first)) return [this.#row];
    const rows = nodes.flatMap((node) => (node ? { node, frame } : []));
    if (this.#seen?.table.length === 0) this.#seen.table = rows;
    return rows;
  }

  /** Those of the possible owners of a field that are to be followed. */
  among(owners: Value[]): Value[] {
    if (this.#seen?.records.length === 0) {
      const records = owners.filter(({ node }) => node.type === "ObjectExpression");
      if (records.length > 1) this.#seen.records = records;
    }
    const row = this.#row;
    const own = row && owners.find((owner) => owner.node === row.node && runKey(owner) === runKey(row));
    return own ? [own] : owners;
  }
}
