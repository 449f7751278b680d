/**
 * Lists of names, as the tables write them: spaces part the entries, and `|` the spellings of one entry. They are
 * searched as text, since a process asks for only a few of the names that it would take to index them.
 */
import { remembered } from "../maps.ts";

/** The entry of the list that has this spelling, with the mark that may follow it. */
export function entryIn(list: string, name: string): string | undefined {
  if (name === "" || name.includes(" ") || name.includes("|")) return undefined;
  for (let at = list.indexOf(name); at >= 0; at = list.indexOf(name, at + 1)) {
    if (!" |".includes(list.charAt(at - 1)) || !" |=<>+?@:".includes(list.charAt(at + name.length))) continue;
    const end = list.indexOf(" ", at);
    return list.slice(list.lastIndexOf(" ", at) + 1, end < 0 ? list.length : end);
  }
  return undefined;
}

export function isListed(list: string, name: string): boolean {
  return entryIn(list, name) !== undefined;
}

/** Makes a search remember what it has found in each list or table. What it misses is endless, and is not kept. */
export function remembering<List, Found>(
  search: (list: List, name: string) => Found | undefined,
): (list: List, name: string) => Found | undefined {
  const lists = new Map<List, Map<string, Found>>();
  return (list, name) => {
    const known = lists.get(list)?.get(name);
    if (known !== undefined) return known;
    const found = search(list, name);
    if (found !== undefined) remembered(lists, list, () => new Map()).set(name, found);
    return found;
  };
}

const BETWEEN_KEYS = " || ";
const joinedKeys = new WeakMap<object, string>();

/** The key that lists a name, and the name's first spelling there. */
export const keyIn = remembering((table: object, name: string) => {
  const keys = remembered(
    joinedKeys,
    table,
    () => BETWEEN_KEYS + Object.keys(table).join(BETWEEN_KEYS) + BETWEEN_KEYS,
  );
  const entry = entryIn(keys, name);
  if (entry === undefined) return undefined;
  const at = keys.indexOf(` ${entry} `) + 1;
  const start = keys.lastIndexOf(BETWEEN_KEYS, at) + BETWEEN_KEYS.length;
  return { key: keys.slice(start, keys.indexOf(BETWEEN_KEYS, at)), spelling: entry.split("|")[0] ?? name };
});

/** Looks into a table whose keys are lists. */
export function lookUp<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  const found = keyIn(table, name);
  return found && table[found.key];
}
