/**
 * Lists of names, as the tables write them: spaces part the entries, and `|` the spellings of one entry. They are
 * searched as text, since a process asks for only a few of the names that it would take to index them.
 */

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

const BETWEEN_KEYS = " || ";
const joinedKeys = new WeakMap<object, string>();

/** Looks into a table whose keys are lists. */
export function lookUp<T>(table: Readonly<Record<string, T>>, name: string): T | undefined {
  const keys = keysOf(table);
  const entry = entryIn(keys, name);
  if (entry === undefined) return undefined;
  const at = keys.indexOf(` ${entry} `) + 1;
  const start = keys.lastIndexOf(BETWEEN_KEYS, at) + BETWEEN_KEYS.length;
  return table[keys.slice(start, keys.indexOf(BETWEEN_KEYS, at))];
}

/** The first spelling of a name that a table's keys list. */
export function firstSpelling(table: object, name: string): string {
  return entryIn(keysOf(table), name)?.split("|")[0] ?? name;
}

function keysOf(table: object): string {
  let keys = joinedKeys.get(table);
  if (keys === undefined) {
    keys = BETWEEN_KEYS + Object.keys(table).join(BETWEEN_KEYS) + BETWEEN_KEYS;
    joinedKeys.set(table, keys);
  }
  return keys;
}
