export function addTo<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  remembered(map, key, (): V[] => []).push(value);
}

/** The map's value for a key, which is made on first use. */
export function remembered<K, V>(
  map: Pick<Map<K, V>, "get"> & { set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}
